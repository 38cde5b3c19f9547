"""A figure with the words around it, which say what it is a figure of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.utils.functional import cached_property

from agents.grounding.figures.figure import Figure
from knowledge.terms import stems_of

NEARBY = 200  # The distance is in characters.
# A word beside a figure weighs 1. Each word and each end of a sentence between them lowers that.
PAST_A_WORD, PAST_A_SENTENCE, LEAST_WEIGHT = 0.85, 0.4, 0.1

# Letters and digits that are joined into one name: ORA-00604, fix_2.2.1-28, 5.0.6-5.0.8.
WORD = re.compile(r"[^\W_]+(?:[._-][^\W_]+)*")
_END = r"(?<!\.[a-z])[.!?]\s"  # The stop in "p.m. " ends no sentence.
_SENTENCE_END = re.compile(rf"{_END}|\n\n")
_LABEL = re.compile(r"([^:.]{1,30}): [^.]{0,60}$")
_TOKEN = re.compile(rf"(?P<end>(?:{_END}|\n)\s*)|(?P<number>[vV]?\d+(?:[.,:]\d+)*)|[^\W\d_]+")


@dataclass
class Mention:
    figure: Figure
    before: str = ""
    after: str = ""
    heading: str = ""  # This names its column and its row, or starts a line such as "Basic: 5 GB".

    @classmethod
    def of(cls, figure: Figure, text: str, heading: str = "") -> "Mention":
        before = text[max(0, figure.start - NEARBY) : figure.start]
        if not heading and (label := _LABEL.match(before.rpartition("\n")[2])):
            heading = label[1]
        return cls(figure, before, text[figure.end : figure.end + NEARBY], heading)

    @cached_property
    def word(self) -> str:
        """Returns the whole name that the figure is a piece of, or else the figure itself."""
        start, end = len(self.before), len(self.before) + len(self.figure.text)
        words = WORD.finditer(f"{self.before}{self.figure.text}{self.after}")
        return next(
            (word[0] for word in words if word.start() <= start < end <= word.end()), self.figure.text
        )

    @property
    def sentence(self) -> str:
        before, after = _SENTENCE_END.split(self.before)[-1], _SENTENCE_END.split(self.after)[0]
        heading = "" if self.heading in before else self.heading
        return f"{heading} {before}{self.figure.text}{after}"

    @cached_property
    def kinds(self) -> set[str]:
        """Two figures could be mixed up if they share one: a dimension, or a shape such as "#.#.#"."""
        figure = self.figure
        kinds = {
            kind
            for kind, value in figure.gives
            if isinstance(value, Decimal) or kind in ("date", "time", "address")
        }
        if figure.value is not None:
            return kinds | {"#.#" if figure.value % 1 else "#"}
        return kinds or {re.sub(r"\d+", "#", figure.text.casefold().removeprefix("v"))}

    @cached_property
    def names(self) -> set[str]:
        return set(stems_of(self.heading))

    @cached_property
    def words(self) -> dict[str, float]:
        """Returns the stems and numbers around it, each with a weight that falls with its distance."""
        weights = dict.fromkeys(self.names, 1.0)
        before = list(_TOKEN.finditer(self.before))[::-1]
        # An earlier sentence may set the subject, but the next one is about something else.
        after = list(_TOKEN.finditer(_SENTENCE_END.split(self.after)[0]))
        for side, tokens in (("<", before), (">", after)):
            for word, weight in _fading(tokens):
                weights[word] = max(weight, weights.get(word, 0))
            if tokens and not tokens[0]["end"]:  # Even "from" and "to" say much, right beside a figure.
                weights[side + tokens[0][0].casefold()] = 0.5
        return weights

    @cached_property
    def lead_up(self) -> set[str]:
        return set(stems_of(self.before))

    @property
    def near_words(self) -> set[str]:
        return {word for word, weight in self.words.items() if weight > PAST_A_SENTENCE}

    @property
    def weight(self) -> float:
        return sum(self.words.values())

    def fit(self, other: "Mention") -> float:
        """Returns the weight of the words that the two share."""
        return sum(min(self.words[word], other.words[word]) for word in self.words.keys() & other.words)


def _fading(tokens: list[re.Match[str]]) -> Iterator[tuple[str, float]]:
    weight = 1.0
    for token in tokens:
        if token["end"]:
            weight *= PAST_A_SENTENCE
        else:
            for word in [token[0].lstrip("vV")] if token["number"] else stems_of(token[0]):
                yield word, weight
                weight *= PAST_A_WORD
        if weight < LEAST_WEIGHT:
            return
