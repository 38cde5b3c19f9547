"""Collects what a set of texts gives support to."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable

from agents.grounding.figures.figure import Figure, Meaning
from agents.grounding.figures.identifiers import number
from agents.grounding.figures.mentions import NEARBY, WORD, Mention
from agents.grounding.figures.numerals import normalize
from agents.grounding.figures.quantities import SYMBOL, amounts_of, label
from agents.grounding.figures.scanner import figures_in
from agents.grounding.figures.vocabulary import Unit, unit_named
from agents.grounding.links import split_links

STRUCK_OUT = re.compile(r"(?<!~)~~(?=[^\s~])[^~\n]{1,500}~~")
SMALL = 100  # A whole number below this stands in many texts by chance.

_FIX_PACK = re.compile(r"(?i)(?<![\d.])(\d+\.\d+)(\.\d+)?,? (?:fix ?pac?k|fp) ?(\d+)$")
_WORD = re.compile(rf"{SYMBOL}|[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+")
# In "10 euros a month" or "each day", the word is not the unit of any number nearby.
_RATE = re.compile(r"(?i)(?:\b(?:an?|per|each|every|the|this|next|same|pro) |/ ?)$")


class Sources:
    def __init__(self, texts: Iterable[str]) -> None:
        self.mentions: list[Mention] = []
        self.words: set[str] = set()
        self._labels: set[str] = set()
        self._places: dict[Meaning, list[Mention]] = defaultdict(list)
        self._struck_out: set[Meaning] = set()
        for text in texts:
            self.words.update(WORD.findall(STRUCK_OUT.sub("~", text)))
            prose, links = split_links(text)
            self._read(normalize(prose))
            # A link may hold a port or a document's number. Its short numbers mean nothing.
            for figure in figures_in(" , ".join(links)):
                for meaning in figure.gives if len(figure.text) >= 3 else ():
                    self._places[meaning].append(Mention(figure))

    @property
    def figures(self) -> list[Figure]:
        return [mention.figure for mention in self.mentions]

    def places_of(self, figure: Figure) -> list[Mention]:
        return [place for meaning in figure.needs for place in self._places.get(meaning, [])]

    def support(self, figure: Figure) -> bool:
        places = self.places_of(figure)
        if figure.value is None or figure.value >= SMALL or figure.value % 1:
            return bool(places)
        # Where a source speaks of "3 seats", a 5 that it says of something else is no support for "5 seats".
        words = {word.strip() for word in figure.labels & self._labels if "#" not in word}
        if not words or any(kind in ("code", "version") for kind, _ in figure.needs & self._places.keys()):
            return bool(places)
        return any(word in place.sentence.casefold() for place in places for word in words)

    def has_rival(self, figure: Figure) -> bool:
        return bool(figure.labels & self._labels if figure.is_wordlike else self.mentions)

    def struck_out(self, figure: Figure) -> bool:
        return bool(figure.needs & self._struck_out)

    def _read(self, text: str) -> None:
        for struck in STRUCK_OUT.findall(text):
            self._struck_out.update(*(figure.gives for figure in figures_in(struck)))
        prose, header = [], ""
        for line in STRUCK_OUT.sub("~", text).split("\n"):
            if line.count("|") < 2 and not (header and "|" in line):
                prose.append(line)
                header = ""
            else:
                header = header or line
                self._read_row(line, header)
        self._read_prose("\n".join(prose))

    def _read_row(self, row: str, header: str) -> None:
        """A cell's unit and label may be at the top of its column, or at the start of its row."""
        cells, headings = (line.strip().removeprefix("|").split("|") for line in (row, header))
        for column, cell in enumerate(cells):
            heading = f"{headings[column][:NEARBY] if column < len(headings) else ''}, {cells[0][:NEARBY]}"
            text = f"; {cell}"  # A number that starts a cell is not a step of a list.
            for figure in figures_in(text):
                if figure.value is not None and not figure.labels:
                    figure.labels = {label(word) for word in _WORD.findall(heading) if len(word) > 3}
                self._add(Mention.of(figure, text, heading), _loose_units(heading, []).values())

    def _read_prose(self, text: str) -> None:
        """A number may have its unit close by: "The timeout is in seconds. The default is 30."."""
        figures = list(figures_in(text))
        units = _loose_units(text, figures)
        places = list(units)
        for figure in figures:
            start, end = max(0, figure.start - NEARBY), figure.end + NEARBY
            nearby = places[bisect(places, start - 1) : bisect(places, end)]
            # A unit on the number's own line is the likelier one.
            on_line = [at for at in nearby if "\n" not in text[min(at, figure.start) : max(at, figure.start)]]
            self._add(Mention.of(figure, text), [units[at] for at in on_line or nearby])

    def _add(self, mention: Mention, units: Iterable[Unit]) -> None:
        figure = mention.figure
        if figure.value is not None and not (figure.is_count or figure.is_wordlike):
            for unit in units:
                figure.gives |= set(amounts_of(figure.value, unit).items())
        figure.gives |= _as_one_version(mention)
        self.mentions.append(mention)
        self._labels |= figure.labels
        for meaning in figure.gives:
            self._places[meaning].append(mention)


def _as_one_version(mention: Mention) -> set[Meaning]:
    """Version "8.0 Fix Pack 9" is also written 8.0.0.9."""
    found = _FIX_PACK.search(mention.before[-30:] + mention.figure.text)
    return {number(f"{found[1]}{found[2] or '.0'}.{found[3]}")} if found else set()


def _loose_units(text: str, figures: list[Figure]) -> dict[int, Unit]:
    """Returns the units that belong to no figure, by their place."""
    ends = {figure.end for figure in figures} | {figure.start for figure in figures}
    return {
        word.start(): unit
        for word in _WORD.finditer(text)
        if not ends & {word.start(), word.end()}
        and (unit := unit_named(word[0]))
        and word[0].casefold() not in ("second", "min", "h")
        and not _RATE.search(text[max(0, word.start() - 8) : word.start()])
    }
