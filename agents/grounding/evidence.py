"""The one check on a text that a model wrote for a customer: its links and its figures need a source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.text import Truncator

from agents.grounding.conversation import PromptMessage
from agents.grounding.figures import lookups
from agents.grounding.figures.arithmetic import Arithmetic, is_rounded
from agents.grounding.figures.figure import Figure
from agents.grounding.figures.mentions import Mention
from agents.grounding.figures.mixups import Mixups
from agents.grounding.figures.numerals import normalize
from agents.grounding.figures.scanner import figures_in
from agents.grounding.figures.sources import STRUCK_OUT, Sources
from agents.grounding.links import foreign_links, split_links
from agents.reasoners.prompt_text import LONGEST_TEXT
from knowledge.retrieval import Hit
from tickets.models import Party

MOST_ERRORS = 8  # The limit applies to each kind of error.
SHORTEST_KEY = 5  # A shorter one, such as 14, is too like any other figure.
NO_SOURCE = "is in no source, and is no sum of the figures beside it"
MISPLACED = "is given for something else. On this point the source says"
_YESTERDAY = re.compile(r"(?i)\b(?:yesterday|gestern|hier|ayer)\b")
_FORMERLY = re.compile(
    r"(?i)\b(?:was|were|previously|formerly|used to (?:be|cost)|instead of|(?:down|reduced) from|no longer"
    r"|(?:old|former|previous) price(?: of| was)?|statt) $"
)


@dataclass(frozen=True)
class Evidence:
    """What a text may draw on. A link must appear in `articles` or `trusted`, and a figure in any field."""

    articles: Sequence[Hit] = ()
    quotes: Sequence[str] = ()  # These are the cited sentences of those articles.
    trusted: Sequence[str] = ()  # A runbook's steps are trusted, for example.
    conversation: Sequence[PromptMessage] = ()  # The AI's own messages among them are no source.
    given: Sequence[str] = ()  # People wrote these too: a subject, a file, the product's name.
    lookups: Sequence[Any] = ()  # These are tools' results, as JSON.

    def faults(self, *texts: str) -> list[str]:
        """Returns the grounding errors, which tell the model what to repair and staff what went wrong."""
        links = foreign_links("\n\n".join(texts), self._cited_texts)[:MOST_ERRORS]
        # Each text may be sent without the others, so it has to show its own working.
        figures = {figure: why for text in texts for figure, why in self._figure_errors(text).items()}
        return [f"The link {shorten(link)} is in no cited article." for link in links] + [
            f"The figure “{shorten(figure)}” {why}." for figure, why in list(figures.items())[:MOST_ERRORS]
        ]

    def unsupported_figures(self, text: str) -> list[str]:
        return list(self._figure_errors(text))

    @staticmethod
    def figures_from(text: str, article: Hit) -> list[str]:
        """Returns the text's figures that this article supports."""
        figures = [figure for figure in _read(text)[1] if not figure.is_wordlike]
        sources = _read_once(*_texts_of(article) if figures else [])
        return [figure.text for figure in figures if sources.support(figure)]

    def looked_up_a_figure_of(self, text: str) -> bool:
        figures = [figure for figure in _read(text)[1] if not figure.is_wordlike]
        return any(
            self._personal.support(each) or is_rounded(each, self._personal.figures) for each in figures
        )

    def _figure_errors(self, text: str) -> dict[str, str]:
        """Maps each figure that cannot be sent to what is wrong with it."""
        text, figures = _read(self._without_keys(text))
        if not figures:
            return {}
        mentions = [Mention.of(figure, text) for figure in figures]
        mixups = Mixups(mentions, self._cited, self._quoted)
        shown, doubtful = [], []
        for mention in mentions:
            figure = mention.figure
            if self._is_copied_whole(mention):
                shown.append(figure)
            elif not self._is_in_a_source(figure):
                if not (self._cited.struck_out(figure) and _is_called_former(figure, text)):
                    doubtful.append((figure, NO_SOURCE))
            elif (rival := mixups.rival_of(mention)) and not self._personal.support(figure):
                there = shorten(" ".join(rival.sentence.split()).strip("; "))
                doubtful.append((figure, f"{MISPLACED} “{there}”"))
            else:
                shown.append(figure)
        errors: dict[str, str] = {}
        for figure, why in doubtful:
            is_a_part = why == NO_SOURCE and any(_is_part_of(figure, each) for each in shown)
            if is_a_part or (len(errors) <= MOST_ERRORS and self._is_worked_out(figure, shown, text)):
                shown.append(figure)
            else:
                errors[figure.text] = why
        return errors

    def _without_keys(self, text: str) -> str:
        """A reply may name an article as the model was shown it, but "refund-60-days" supports no period."""
        for key in (key for hit in self.articles for key in (hit.key, hit.problem_type)):
            if len(key) >= SHORTEST_KEY and re.search(r"\d", key):
                text = re.sub(rf"(?i)(?<![\w/]){re.escape(key)}(?!\w)", " ; ", text)
        return text

    def _is_copied_whole(self, mention: Mention) -> bool:
        """The figure is a piece of a file name, a code or a range that a source has letter for letter."""
        is_a_piece = not mention.figure.amounts and mention.word != mention.figure.text
        return is_a_piece and mention.word in self._cited.words

    def _is_in_a_source(self, figure: Figure) -> bool:
        if self._cited.support(figure):  # Then the conversation, which may be long, is never read.
            return True
        may_be_no_figure = figure.is_wordlike or figure.is_lone_digit
        if may_be_no_figure and not (self._cited.has_rival(figure) or self._personal.has_rival(figure)):
            return True
        return self._personal.support(figure) or self._calendar.support(figure)

    def _is_worked_out(self, figure: Figure, shown: list[Figure], text: str) -> bool:
        nearest = sorted(shown, key=lambda each: abs(each.start - figure.start))
        wording = text[max(0, figure.start - 100) : figure.end + 30]
        arithmetic = Arithmetic(wording, nearest, self._personal.figures, self._quoted.figures, self._days)
        return arithmetic.gives(figure)

    @cached_property
    def _cited_texts(self) -> list[str]:
        return [*(text for hit in self.articles for text in _texts_of(hit)), *self.trusted]

    @cached_property
    def _cited(self) -> Sources:
        return _read_once(*self._cited_texts)

    @cached_property
    def _quoted(self) -> Sources:
        return _read_once(*self.quotes)

    @cached_property
    def _personal(self) -> Sources:
        results = (line for result in reversed(self.lookups) for line in lookups.as_lines(result))
        texts = [*reversed(list(_peoples_words(self.conversation))), *results, *self.given]
        # The model was not shown the middle of a long text.
        most = LONGEST_TEXT
        return Sources(text if len(text) <= 2 * most else f"{text[:most]}\n{text[-most:]}" for text in texts)

    @cached_property
    def _calendar(self) -> Sources:
        """A date that a source gives with no year may be given one near today."""
        undated = {day for each in self._cited.figures + self._personal.figures for day in each.days}
        years = [self._days[0].year + step for step in (-1, 0, 1)]
        dated = [f"{year}-{month}-{day}" for given, month, day in undated if not given for year in years]
        return Sources([*map(str, self._days), *dated])

    @cached_property
    def _days(self) -> list[date]:
        """Returns today, and then the days of the messages, newest first."""
        moments = [timezone.now(), *(message.at for message in reversed(self.conversation) if message.at)]
        zone = timezone.get_default_timezone()
        days = list(dict.fromkeys(timezone.localdate(each, zone) for each in moments))
        if any(map(_YESTERDAY.search, _peoples_words(self.conversation))):
            days += [day - timedelta(days=1) for day in days]
        return days


def shorten(text: str) -> str:
    return Truncator(text).chars(200)


@lru_cache(maxsize=64)
def _read_once(*texts: str) -> Sources:
    """A few articles answer most tickets, and each is looked at several times in a turn."""
    return Sources(texts)


def _read(text: str) -> tuple[str, list[Figure]]:
    """A link's digits are checked with the link."""
    prose = normalize(split_links(text)[0])
    return prose, list(figures_in(prose))


def _texts_of(article: Hit) -> list[str]:
    # In quotation marks, a title that starts with a number is not taken for a step of a list.
    return [f'"{article.title}"', *article.passages]


def _peoples_words(conversation: Sequence[PromptMessage]) -> Iterator[str]:
    ai_has_written = False
    for message in conversation:
        ai_has_written |= message.author == Party.AI
        if message.author in (Party.CUSTOMER, Party.STAFF) and not message.is_press:
            # A mailed reply quotes the AI's own words back.
            yield re.sub(r"(?m)^>.*", "", message.text) if ai_has_written else message.text


def _is_called_former(figure: Figure, text: str) -> bool:
    start = max(0, figure.start - 500)
    struck = STRUCK_OUT.finditer(text, start, figure.end + 500)
    is_struck_out = any(each.start() < figure.start < each.end() for each in struck)
    return is_struck_out or bool(_FORMERLY.search(text[start : figure.start]))


def _is_part_of(figure: Figure, version: Figure) -> bool:
    """Beside 8.5.5.11, a reply may speak of 8.5 or of fix pack 11."""
    whole, part = version.text.lstrip("vV"), figure.text.lstrip("vV")
    if not re.fullmatch(r"\d+(?:\.\d+){2,}", whole):
        return False
    if "fp#" in figure.labels:
        return whole.endswith(f".{part}")
    return whole.startswith(f"{part}.") and not figure.is_count
