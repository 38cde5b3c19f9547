"""Separates what a reply says from the earlier mail that it quotes. Every word ends up in one of them.

Shapes of quotes are endless, and customers paste the same shapes. So a text is folded because the desk has it
already, and what stands between such texts is the customer's.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, islice

from tickets.mail.attributions import Attribution, Line, find_attributions, lines_of
from tickets.mail.our_words import (
    ADDED_BY_PROGRAMS,
    SentMails,
    Span,
    find_footers,
    letters_of,
    without_footers,
)
from tickets.mail.wording import LINK

MOST_QUOTES = 200
SHORTEST_EXCERPT = 20  # in letters
NOT_TYPED = re.compile(rf"<{LINK}>|{ADDED_BY_PROGRAMS}")
MARKS = re.compile(r"^(?: {0,3}>)+ ?", re.MULTILINE)
INITIALS = re.compile(r"^[ \t]*\w{1,20}>(?=[ >]*\Z)", re.MULTILINE)
TICKED = re.compile(
    r"^[> \t*•-]*(?:\d+[.)] )?(?P<option>[\[(]? ?(?P<tick>[xX✓✔✅☑☒])\ufe0f? ?[\])]? .*)", re.MULTILINE
)


@dataclass(frozen=True)
class EarlierMessages:
    """The texts that a reply may quote."""

    sent: list[str]
    received: list[str]
    own_addresses: set[str]
    customer_address: str


class Kind(IntEnum):
    SAID = 0
    QUOTED = 1  # words that an answer may follow
    FRAME = 2  # attributions, footers and older mail


def fold(text: str, earlier: EarlierMessages, *, is_forward: bool = False) -> tuple[str, str]:
    """Returns the text to show, and the text to fold away."""
    reply = _Folding(_with_usual_marks(text))
    reply.fold_our_mails(SentMails(earlier.sent))
    reply.forget_other_writers(earlier)
    reply.fold_excerpts([letters_of(without_footers(each)) for each in earlier.sent + earlier.received])
    reply.fold_nested_quotes()
    reply.fold_attributions()
    reply.fold_our_headers(earlier.own_addresses)
    reply.show_ticked_lines()
    if not is_forward:
        reply.fold_unknown_quotes(earlier.own_addresses)
    return reply.shown(), reply.folded()


class _Folding:
    def __init__(self, text: str) -> None:
        self.text, self.lines = text, lines_of(text)
        self.kinds = bytearray(len(text))  # a Kind for each character
        self.footers = find_footers(text)
        self.attributions = list(islice(find_attributions(text, self.lines), MOST_QUOTES))
        self.marked_runs = list(islice(_marked_runs(self.lines), MOST_QUOTES))
        self.our_mails: list[Span] = []  # each with its footer, and any answers typed into it
        for footer in self.footers:
            self._fold(footer, Kind.FRAME)

    def fold_our_mails(self, sent: SentMails) -> None:
        """Without marks, a sentence of ours alone is no quote: the customer may be saying it back."""
        headings = [each.start for each in self.attributions]
        borders = sorted([*headings, *(start for start, _ in self.footers)])
        footer_starts = {start for start, _ in self.footers}
        for copy in sent.copies_in(without_footers(self.text), borders=borders):
            start, end = copy.spans[0][0], copy.spans[-1][1]
            next_border = borders[bisect_left(borders, end) :][:1]
            has_footer = bool(footer_starts.intersection(next_border))
            if (
                copy.is_marked
                or (copy.starts_as_a_mail and len(copy.spans) > 1)
                or has_footer
                or any(each.end == start for each in self.attributions)
            ):
                self.our_mails.append((start, next_border[0] if has_footer else end))
                for span in copy.spans:
                    self._fold(span, Kind.QUOTED)

    def forget_other_writers(self, earlier: EarlierMessages) -> None:
        """What names someone else as the writer is the customer's: pasted headers, a log or a sentence."""
        known = {"", earlier.customer_address, *earlier.own_addresses}
        self.attributions = [each for each in self.attributions if each.writer in known]

    def fold_excerpts(self, known: list[str]) -> None:
        """Folds quotes that start with part of an earlier message: the customer's, or ours cut short."""
        starts = {each.end for each in self.attributions} | {run[0].start for run in self.marked_runs}
        for start in sorted(starts):
            is_marked = bool(MARKS.match(self.text, start))
            end = self._excerpt_end(start, known, may_be_trimmed=is_marked)
            self._fold((start, end), Kind.QUOTED if is_marked else Kind.FRAME)

    def fold_nested_quotes(self) -> None:
        """Answers are typed into the outermost quote. What lies deeper came with it.

        But not inside a mail of ours, where people mark their answers with “>>”.
        """
        for run in self.marked_runs:
            if self._has_folded((run[0].start, run[-1].end)):
                outermost = min(line.depth for line in run if line.words)
                for line in run:
                    if line.depth > outermost and not self._is_in_our_mail(line, depth=outermost):
                        self._fold((line.start, line.end), Kind.FRAME)

    def fold_unknown_quotes(self, own_addresses: set[str]) -> None:
        """Folds quotes whose words the desk does not know, but which their place gives away.

        If nothing is said above such a quote, the customer's words may be anywhere in it, so it stays.
        """
        first_said = (start for kind, start, _ in self._pieces() if kind == Kind.SAID)
        said_at = next(first_said, len(self.text))
        for span in [*self._unstored_mails(), *self._older_quotes(), *self._older_chains(own_addresses)]:
            if _says_something(_unsigned(self.text[said_at : span[0]])):
                self._fold(span, Kind.FRAME)

    def _unstored_mails(self) -> Iterator[Span]:
        """Finds text from an attribution to our footer. Our mail's first line may be one more attribution."""
        for footer_start, _ in self.footers[:MOST_QUOTES]:
            above = [each for each in self.attributions if each.end <= footer_start][-2:]
            if above and not self._has_folded((above[-1].start, footer_start)):
                yield above[0 if above[0].end >= above[-1].start else -1].start, footer_start

    def _older_quotes(self) -> Iterator[Span]:
        """Finds an attributed, marked quote at the mail's end."""
        for run in self.marked_runs[-1:]:
            is_known = any(self._has_folded((line.start, line.end)) for line in run if line.depth == 1)
            if not is_known and not _says_something(_unsigned(self.text[run[-1].end :])):
                above = (each for each in self.attributions if each.start <= run[0].start <= each.end)
                yield from ((each.start, run[-1].end) for each in above)

    def _older_chains(self, own_addresses: set[str]) -> Iterator[Span]:
        """Finds what follows our unmarked mail, if headers there show that it was to or from the desk."""
        if self.footers and not self.marked_runs:
            end = self.footers[-1][1]
            for header in (each for each in self.attributions if each.is_header and each.start >= end):
                if self._names(header, own_addresses) and not self._is_folded_at(header.end):
                    yield end, len(self.text)

    def fold_attributions(self) -> None:
        for each in self.attributions:
            # Where no empty line parts them, the quote may start inside what looked like its attribution.
            end = self._next_folded(each.start, each.end)
            if end < each.end or self._is_folded_at(end):
                self._fold((each.start, end), Kind.FRAME)

    def fold_our_headers(self, own_addresses: set[str]) -> None:
        """Folds the headers of our mail, even if words stand between them and it. The words stay."""
        for start, _ in self.our_mails[:MOST_QUOTES]:
            for above in [each for each in self.attributions if each.end <= start][-1:]:
                if above.is_header and self._names(above, own_addresses):
                    self._fold((above.start, above.end), Kind.FRAME)

    def show_ticked_lines(self) -> None:
        """A tick says nothing without the option of ours that follows it."""
        for line in TICKED.finditer(self.text):
            if self.kinds[line.start("tick")] == Kind.SAID and self._has_folded(line.span("option")):
                self._fold(line.span("option"), Kind.SAID)

    def shown(self) -> str:
        """Returns what the customer said, with each answer under the quoted line that it follows."""
        blocks, question = list[str](), ""
        for kind, start, end in self._pieces():
            if kind != Kind.SAID:
                last_line = self.text[start:end].rstrip("> \n").rpartition("\n")[2]
                question = MARKS.sub("", last_line).strip() if kind == Kind.QUOTED else ""
                continue
            # After the one quote of a reply that was written above it comes a signature, not an answer.
            is_signature = len(blocks) == 1 and end == len(self.text)
            if question and not is_signature:
                blocks.append(f"> {question}")
            blocks.append(self._tidied(start, end))
        return "\n\n".join(blocks)

    def folded(self) -> str:
        """Returns the quote with any answers inside it, so that each can be read beside its question."""
        spans = [(start, end) for kind, start, end in self._pieces() if kind != Kind.SAID]
        return self.text[spans[0][0] : spans[-1][1]].strip() if spans else ""

    def _pieces(self) -> Iterator[tuple[Kind, int, int]]:
        """Splits the text into runs of one kind. Marks and spaces between quoted clauses count as quoted."""
        runs: list[tuple[Kind, int, int]] = []
        for found in re.finditer(rb"\x00+|\x01+|\x02+", self.kinds):
            kind, (start, end) = Kind(found[0][0]), found.span()
            is_empty = kind == Kind.SAID and not self._is_typed(start, end)
            if runs and (is_empty or kind == runs[-1][0]):
                runs[-1] = runs[-1][0], runs[-1][1], end
            elif not is_empty:
                runs.append((kind, start, end))
        return iter(runs)

    def _is_typed(self, start: int, end: int) -> bool:
        """Outside a quote even “?” is a reply. Inside one, such a sign is what is left of our layout."""
        piece = self.text[start:end]
        is_outside = start == 0 or (end == len(self.text) and "\n\n" in piece)
        return _says_something(piece) or (is_outside and bool(piece.strip("> \t\n-_*|")))

    def _tidied(self, start: int, end: int) -> str:
        """Words typed into a quote lose its marks. A quote that the desk does not know keeps them."""
        beside = [self._line_at(start), self._line_at(end)]
        is_inside = any(line.depth == 1 and self._has_folded((line.start, line.end)) for line in beside)
        piece = self.text[start:end]
        if is_inside and start:
            piece = MARKS.sub("", piece)
        lines = piece.split("\n")
        written = [number for number, line in enumerate(lines) if line.strip("> \t")]
        piece = "\n".join(lines[written[0] : written[-1] + 1]).rstrip()
        return piece.lstrip() if written[0] == 0 else piece

    def _excerpt_end(self, start: int, known: list[str], *, may_be_trimmed: bool) -> int:
        """The end of the last line up to which the text from `start` repeats one message."""
        limit, end, length = self._next_folded(start, len(self.text)), start, 0
        places = [(message, 0) for message in known]  # where the letters so far end in each message
        for line in re.compile(".+").finditer(self.text, start, limit):
            if not (letters := letters_of(line[0])):
                continue
            if length or not may_be_trimmed:
                places = [(message, at) for message, at in places if message.startswith(letters, at)]
            else:
                places = [(message, at) for message in known if (at := message.find(letters)) >= 0]
            places = [(message, at + len(letters)) for message, at in places]
            length += len(letters)
            if not places:
                break
            if length >= SHORTEST_EXCERPT or any(len(message) == length for message, _ in places):
                end = line.end()
        return end

    def _line_at(self, offset: int) -> Line:
        return self.lines[bisect_right(self.lines, offset, key=lambda line: line.start) - 1]

    def _is_in_our_mail(self, line: Line, *, depth: int) -> bool:
        """Whether the line is inside a mail of ours that is quoted at this depth."""
        number = bisect_right(self.our_mails, line.start, key=lambda mail: mail[0])
        start, end = self.our_mails[number - 1] if number else (0, 0)
        return line.start < end and self._line_at(start).depth == depth

    def _names(self, header: Attribution, addresses: set[str]) -> bool:
        return any(address in self.text[header.start : header.end].lower() for address in addresses)

    def _fold(self, span: Span, kind: Kind) -> None:
        self.kinds[span[0] : span[1]] = bytes([kind]) * (span[1] - span[0])

    def _next_folded(self, start: int, end: int) -> int:
        found = re.compile(rb"[^\x00]").search(self.kinds, start, end)
        return found.start() if found else end

    def _has_folded(self, span: Span) -> bool:
        return self._next_folded(*span) < span[1]

    def _is_folded_at(self, start: int) -> bool:
        """Whether the next words are folded."""
        end = self._next_folded(start, len(self.text))
        return end < len(self.text) and not _says_something(self.text[start:end])


def _with_usual_marks(text: str) -> str:
    """Some programs quote with initials, as in “SS> ”. Only our footer tells those from a pasted prompt."""
    for start, _ in find_footers(text)[:1]:
        if initials := INITIALS.search(text, text.rfind("\n", 0, start) + 1, start):
            return re.sub(rf"(?m)^{re.escape(initials[0])}", ">", text)
    return text


def _marked_runs(lines: list[Line]) -> Iterator[list[Line]]:
    written = (line for line in lines if line.words)
    return (list(run) for is_marked, run in groupby(written, lambda line: line.depth > 0) if is_marked)


def _says_something(text: str) -> bool:
    """Whether the text holds words, a link or a symbol, such as a tick."""
    return any(each.isalnum() or unicodedata.category(each) == "So" for each in NOT_TYPED.sub("", text))


def _unsigned(text: str) -> str:
    return re.split(r"^-- ?$", text, maxsplit=1, flags=re.MULTILINE)[0]
