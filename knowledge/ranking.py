"""Ranks articles for a query, with no database. docs/knowledge.md explains the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
from django.utils.functional import cached_property

from knowledge.code_index import CodeIndex, Verdict
from knowledge.excerpts import Excerpts
from knowledge.held_codes import Held, held_by
from knowledge.outline import Outline
from knowledge.passages import spans_of, split_body
from knowledge.scoring import Bag, Floats, Meanings, Terms, bag_of
from knowledge.terms import fragments_of, stems_of, without_grammar
from knowledge.translations import edition_for, group_editions, main_language

TERMS_SHARE = 0.15  # of a hybrid score; meaning has the rest
# What one whole word in common scores. A best match that is weaker than this is not scaled up to 1.
ONE_STEM, ONE_WORD_OF_FRAGMENTS = 0.4, 2.0

# An article with no rival is as likely right as wrong at these scores.
EVEN_HYBRID, EVEN_BM25 = 0.38, 0.25
# The odds rise by a factor of e for each such step in score, and in lead over a rival.
SCORE_STEP, LEAD_STEP = 0.08, 0.05
DOUBT = 0.5  # what is left of the confidence in an article that has another code than the query


@dataclass(frozen=True)
class Bags:
    fragments: Bag  # of the title and examples
    stems: Bag  # of the whole article
    passages: list[Bag]  # each with its headings and its table's header


@dataclass(frozen=True)
class Document:
    key: str
    title: str
    problem_type: str
    feature: str
    body: str  # the title, if the article has none
    examples: tuple[str, ...]
    version: str = ""  # as `Article.version` was
    locale: str = ""
    source: str = ""
    source_id: str = ""

    @cached_property
    def passages(self) -> list[str]:
        return split_body(self.body) or [self.body]

    @cached_property
    def bags(self) -> Bags:
        heading = "\n".join([self.title, *self.examples])
        passages = [stems_of(passage) for passage in self.passages]
        stems = bag_of(chain(stems_of(heading), *passages))
        outline, spans = Outline(self.body), spans_of(self.body, self.passages)
        contexts = (stems_of(outline.context(start, title=self.title)) for start, _ in spans)
        in_context = [bag_of(context + passage) for context, passage in zip(contexts, passages, strict=True)]
        return Bags(bag_of(fragments_of(heading)), stems, in_context)

    @cached_property
    def codes(self) -> Held:
        return held_by(self.title, self.examples, self.passages)

    @cached_property
    def excerpts(self) -> Excerpts:
        """Excerpts are prepared when the article is first found, which most articles never are."""
        return Excerpts(self.title, self.body, self.passages)

    @property
    def texts(self) -> list[str]:
        """What is embedded: a text for each passage, then the title alone, then the examples."""
        passages = [text if text == self.title else f"{self.title}\n{text}" for text in self.passages]
        return [*passages, *([] if self.title in passages else [self.title]), *self.examples]


@dataclass(frozen=True)
class Hit:
    key: str
    title: str
    problem_type: str
    feature: str
    # Each of these texts begins with the headings and the table header that it stands under.
    passage: str  # what matches best: `rows`, or else `verbatim`; the title if there is no body
    passages: tuple[str, ...]  # the whole body, or as much around `passage` as fits and any other named rows
    is_excerpt: bool  # some of the body is left out
    score: float
    confidence: float  # 0 to 1, that this article is the right one
    verbatim: str = ""  # the slice of the body that matches best
    rows: tuple[str, ...] = ()  # the table rows that the query names
    by_code: bool = False  # the query's error code or model number put it ahead
    version: str = ""
    original_type: str = ""  # the problem type of the edition that this one translates

    @property
    def problem_types(self) -> set[str]:
        """A policy that names a translation or its original holds for the translation."""
        return {self.problem_type, *([self.key, self.original_type] if self.original_type else [])}


class Ranker:
    """A ranker never changes once it is built, so any number of threads may use it."""

    def __init__(
        self,
        documents: Sequence[Document],
        vectors: Sequence[Floats] | None = None,
        *,
        codes_lead: bool = True,
    ) -> None:
        """`vectors` has, for each document, a row for each of its texts. Without it BM25 ranks alone."""
        self._documents = documents
        self._rows = {document.key: row for row, document in enumerate(documents)}
        self._meanings = Meanings(vectors) if vectors else None

        # An article is ranked once, by the best score of its editions, so that they are no rivals.
        self._articles = group_editions(documents)
        self.language = main_language(self._articles)
        self._places = {each.key: place for place, group in enumerate(self._articles) for each in group}
        self._rows_by_article = np.array([self._rows[each.key] for each in chain(*self._articles)])
        self._article_starts = np.cumsum([0, *map(len, self._articles[:-1])])
        self._codes = CodeIndex([editions[0].codes for editions in self._articles] if codes_lead else [])

        bags = [document.bags for document in documents]
        self._fragments = Terms([each.fragments for each in bags])
        self._stems = Terms([each.stems for each in bags])
        self._passages = Terms([passage for each in bags for passage in each.passages])
        self._passage_starts = [0, *accumulate(len(each.passages) for each in bags)]
        # Which of the embedded texts are passages.
        self._is_passage = np.array(
            [place < len(each.passages) for each in documents for place in range(len(each.texts))]
        )

    def rank(
        self,
        query: str,
        vector: Floats | None = None,
        *,
        language: str = "",
        limit: int = 5,
        keep: Sequence[str] = (),
    ) -> list[Hit]:
        stems = without_grammar(set(stems_of(query)))
        by_stems = self._stems.scores(stems)
        by_fragments = self._fragments.scores(without_grammar(set(fragments_of(query))))
        by_terms = (_scaled(by_stems, ONE_STEM) + _scaled(by_fragments, ONE_WORD_OF_FRAGMENTS)) / 2
        by_passage = TERMS_SHARE * _scaled(self._passages.scores(stems), ONE_STEM)

        if self._meanings and vector is not None:
            by_meaning, cosines = self._meanings.scores(vector)
            scores = (1 - TERMS_SHARE) * by_meaning + TERMS_SHARE * by_terms
            by_passage += (1 - TERMS_SHARE) * cosines[self._is_passage]
            even, least = EVEN_HYBRID, -math.inf
        else:
            # Scaling hid how much of the query the best article matches, which confidence needs.
            scores = by_terms * min(1.0, float(by_stems.max()) / math.sqrt(len(stems) or 1))
            even, least = EVEN_BM25, 0

        by_article = np.maximum.reduceat(scores[self._rows_by_article], self._article_starts)
        verdict = self._codes.weigh(query, stems, by_article, even=even)
        confidences = _confidences(verdict.scores, even=even) * np.where(verdict.doubted, DOUBT, 1)
        best = np.argsort(-verdict.scores, kind="stable")[:limit].tolist()
        keys = [self._edition(place, language, scores) for place in best if verdict.scores[place] > least]
        kept = {key for key in keep if key in self._rows}.difference(keys)
        keys += sorted(kept, key=lambda key: (-verdict.scores[self._places[key]], self._rows[key]))
        return [self._hit(key, stems, by_passage, verdict, confidences) for key in keys]

    def _edition(self, place: int, language: str, scores: Floats) -> str:
        """Returns the key of the reader's edition. If their language is unknown, the best match shows it."""
        if language:
            return edition_for(self._articles[place], language).key
        return max((each.key for each in self._articles[place]), key=lambda key: scores[self._rows[key]])

    def _hit(
        self, key: str, stems: set[str], by_passage: Floats, verdict: Verdict, confidences: Floats
    ) -> Hit:
        row, place = self._rows[key], self._places[key]
        document, original = self._documents[row], self._articles[place][0]
        scores = by_passage[self._passage_starts[row] : self._passage_starts[row + 1]]
        codes = {code: found for code in verdict.keys if (found := document.codes.passages_with(code))}
        excerpt = document.excerpts.choose(scores, stems, codes)
        return Hit(
            key=document.key,
            title=document.title,
            problem_type=document.problem_type,
            original_type="" if document is original else original.problem_type,
            feature=document.feature,
            passage=excerpt.passage,
            passages=excerpt.parts,
            is_excerpt=excerpt.is_partial,
            score=round(float(verdict.scores[place]), 4),
            confidence=round(float(confidences[place]), 4),
            verbatim=excerpt.verbatim,
            rows=excerpt.rows,
            by_code=bool(verdict.leaders[place]),
            version=document.version,
        )


def _scaled(scores: Floats, floor: float) -> Floats:
    return scores / max(float(scores.max()), floor)


def _confidences(scores: Floats, *, even: float) -> Floats:
    """The chance that an article matches well enough, times its share of the lead among all of them."""
    lead = np.exp((scores - scores.max()) / LEAD_STEP)
    return lead / lead.sum() / (1 + np.exp((even - scores) / SCORE_STEP))
