"""Puts first the articles that hold a query's codes, which neither meaning nor BM25 tells apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.codes import Code, Kind, codes_of
from knowledge.held_codes import Held, Holders, Place, family_key
from knowledge.scoring import Floats

# A model number in more articles than this is a topic, and says little of which one is meant.
MOST_HOLDERS = 3
MOST_SAID = 2  # a query with more error codes and model numbers holds a log
LONGEST_BY_CHANCE = 6  # digits of a number that may equal an error code and mean something else
LEAD = 0.2  # of the first article with the code over the first without
SURE = 0.3  # how far the first article with the code is above an even chance, at least
# A version counts for an article that reaches this share of the best score anyway.
RELATED = 0.75
SIBLING = 0.75  # what is left of the score of an article that is about another code
MENTION = 0.02  # added for a code that decides nothing

Rows = NDArray[np.int32]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Verdict:
    scores: Floats
    doubted: Mask  # the article has another code where the query has its own
    leaders: Mask  # an error code or a model number put the article first
    keys: set[str]  # the codes that the query shares with any article


class CodeIndex:
    def __init__(self, articles: Sequence[Held]) -> None:
        self._articles = articles
        self._holders = Holders(articles)
        topics = Counter(held.topic for held in articles)
        self._is_in_series = np.array([topics[held.topic] > 1 for held in articles], dtype=bool)

    def weigh(self, query: str, stems: set[str], scores: Floats, *, even: float) -> Verdict:
        """`even` is the score at which an article is as likely right as wrong."""
        codes = self._asked(query) if self._articles else []
        siblings, doubted = self._others(codes, len(scores))
        weighed = np.where(siblings, scores * SIBLING, scores)
        leaders = {kind: np.zeros(len(scores), dtype=bool) for kind in Kind}
        said = list({code.key: code for code in codes if code.kind > Kind.NAME}.values())
        keys, sharers = set(), np.zeros(len(scores), dtype=bool)
        for code in codes:
            if key := next((key for key in _spellings(code) if key in self._holders), None):
                rows, places, kinds = self._holders[key]
                place = Place(places.max())
                best = rows[places == place]
                kind = _kind(code, Kind(kinds.max()), place, holders=len(best), said=said)
                leaders[kind][best if kind > Kind.NAME else self._named(code, best, place, len(rows))] = True
                if code.family == "v" and self._has_other_version(int(scores.argmax()), code):
                    leaders[Kind.NAME][best] = True
                sharers[rows] |= kind > Kind.NAME and len(rows) <= MOST_HOLDERS
                if key not in keys and (kind > Kind.NAME or code.family == "v"):
                    weighed[rows] += MENTION / len(rows) ** 0.5
                keys.add(key)
        scores = np.minimum(weighed, 1)

        decisive = leaders[Kind.ERROR] if leaders[Kind.ERROR].any() else leaders[Kind.MODEL]
        named = leaders[Kind.NAME]
        if (sharers & ~decisive).any():
            scores = _lead(scores, sharers | decisive, least=0)
        if decisive.any():
            scores, named = _lead(scores, decisive, least=even + SURE), named & decisive
        for row in np.flatnonzero(named & (scores < RELATED * scores.max())).tolist():
            topic = self._articles[row].topic
            # The end of a long ticket adds little to a score, but it may repeat the title.
            named[row] = len(stems.intersection(topic)) > max(1, len(topic) / 2)
        if named.any():
            scores = _lead(scores, named, least=0)
        return Verdict(scores, doubted & ~decisive, decisive, keys)

    def _asked(self, query: str) -> list[Code]:
        """If an article has “F8 E1”, the query does not ask about the others that have F8."""
        codes = dict.fromkeys(codes_of(query))
        halves = {half for code in codes if code.halves and code.key in self._holders for half in code.halves}
        return [
            code
            for code in codes
            if code.key not in halves and (not code.halves or code.key in self._holders)
        ]

    def _named(self, code: Code, best: Rows, place: Place, holders: int) -> Rows:
        """The articles that a name picks: the only one on a version, or one of a series with like titles."""
        if holders == 1 and place == Place.TITLE and len(code.family) == 1:
            return best
        return best[self._is_in_series[best] & code.key[-1].isdigit()]

    def _has_other_version(self, row: int, code: Code) -> bool:
        """Whether the article names a single version, which is not this one."""
        return self._articles[row].versions == 1 and all(
            row not in self._holders[key][0] for key in _spellings(code)
        )

    def _others(self, codes: list[Code], size: int) -> tuple[Mask, Mask]:
        """The articles that are about a code like the query's, and those that it leaves in doubt."""
        siblings, doubted = np.zeros(size, dtype=bool), np.zeros(size, dtype=bool)
        families = defaultdict(list)
        for code in codes:
            families[code.family].append(code)
        for family in filter(None, families):
            rows, places, _ = self._holders[family_key(family)]
            if not len(rows):
                continue
            holds = np.zeros(size, dtype=bool)
            for key in {key for code in families[family] for key in _spellings(code)}:
                holds[self._holders[key][0]] = True
            others = ~holds[rows]
            is_telling = any(code.kind > Kind.NAME for code in families[family])
            siblings[rows[others & (places == Place.TITLE)]] = True
            doubted[rows[others & ((places == Place.TITLE) | is_telling)]] = True
        return siblings, doubted


def _spellings(code: Code) -> list[str]:
    """The keys to look up, nearest first. 4.2.1 is filed under `v4.2*` too, and KS-4011 under `4011*`."""
    if _may_be_anything(code) and code.kind == Kind.NAME:
        return [code.key]
    return [code.key, f"{code.key}*", *(key for key in code.wider if not key.isdigit())]


def _may_be_anything(code: Code) -> bool:
    return code.key.isdigit() and len(code.key) <= LONGEST_BY_CHANCE


def _kind(asked: Code, held: Kind, place: Place, *, holders: int, said: list[Code]) -> Kind:
    """What a shared code is worth. `said` are the query's error codes and model numbers."""
    # Every program has an error 1, and a log shares many codes with others by chance.
    if asked.key.isdigit() and len(asked.key) < 3:
        has_longer = any(code.kind == Kind.ERROR and len(code.key) > 2 for code in said)
        if has_longer or (place == Place.TEXT and len(asked.key) == 1):
            return Kind.NAME
    if len(said) > MOST_SAID and place == Place.TEXT and holders > 1:
        return Kind.NAME
    # Beside “error KS-4011”, KS-4012 is one too.
    if asked.kind == Kind.MODEL and any(
        code.kind == Kind.ERROR and code.family == asked.family for code in said
    ):
        return Kind.ERROR
    kind = asked.kind if _may_be_anything(asked) else max(asked.kind, held)
    return Kind.NAME if kind == Kind.MODEL and holders > MOST_HOLDERS else kind


def _lead(scores: Floats, leaders: Mask, *, least: float) -> Floats:
    """Moves the leaders ahead of the other articles, and keeps the order within each group."""
    top = max(float(scores.max()), least)
    behind = scores[leaders].max() - scores
    rival, room = float(scores[~leaders].max(initial=0)), max(top - LEAD, top / 2)
    rest = scores * room / rival if rival > room else scores
    # However far behind its fellows a leader is, it stays ahead of the rest.
    span = max(top - min(rival, room), 1e-6)
    return np.where(leaders, top - 0.99 * span * np.tanh(behind / span), rest)
