"""Finds the words of mail that we sent inside a reply, however its program has wrapped or marked them.

Texts are compared clause by clause, and by their letters alone. Spaces, punctuation and list numbers change
on the way, and mail filters rewrite links.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from urllib.parse import urlsplit

from django.conf import settings

from tickets.mail.wording import LETTERS, LINK, LINKS, all_languages, footer_line

Span = tuple[int, int]

ADDED_BY_PROGRAMS = r"\[[\w-]+\.[\w.-]+\]|\[(?:cid|image):[^\]\n]{0,200}\]"
LIST_NUMBER = r"^[> \t]{0,40}\d{1,3}[.)][ \t]+(?=\S)"
WORD = re.compile(rf"{LINK}|{ADDED_BY_PROGRAMS}|{LIST_NUMBER}|(?P<word>{LETTERS})", re.MULTILINE)
END_OF_CLAUSE = re.compile(r"[\n。？！，、：；|]|[.?!:,;]\S*\s|://")
BEFORE_CLAUSE = re.compile(r"(?:^[> \t*_•·◦#|o-]*(?:\d{1,3}[.)]\s+)?)?[(\[“„«¿¡\"'*_`]*\Z", re.MULTILINE)
ENDS_HERE = re.compile(r"[ \t]*(?:[^\w \t]|\Z)")
KEY_LETTERS = 4
SHORTEST_DISTINCT = 12  # in bytes of UTF-8, since one Chinese character says as much as three letters


def find_footers(text: str) -> list[Span]:
    """Finds our footer, even in a copy of a mail that we no longer have.

    A customer may write “That solved it:” and a link too, so a footer needs a line that is surely ours.
    """
    host, groups = urlsplit(settings.SITE_URL).hostname or "", list[list[re.Match[str]]]()
    for line in footer_line(all_languages()).finditer(text):
        if groups and not text[groups[-1][-1].end() : line.start()].strip("> \t\n*_"):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [
        (group[0].start(), group[-1].end())
        for group in groups
        if any(line["distinct"] or host in line[0] for line in group)
    ]


def footer_languages(text: str) -> set[str]:
    footers = "\n".join(text[start:end] for start, end in find_footers(text))
    return {language for language in all_languages() if footer_line((language,)).search(footers)}


def letters_of(text: str) -> str:
    return "".join(word.casefold() for word in WORD.findall(text))


@dataclass
class Copy:
    """Clauses of our mail that stand in order, with perhaps a customer's words between them."""

    is_marked: bool  # by “>”
    starts_as_a_mail: bool
    spans: list[Span] = field(default_factory=list)
    last_clause: str = ""
    seen: set[str] = field(default_factory=set)
    out_of_order: dict[str, Span] = field(default_factory=dict)

    def add(self, clause: str, span: Span, *, is_in_order: bool) -> None:
        """A clause that comes again in its proper place was first the customer's, picked from our list."""
        if picked := self.out_of_order.pop(clause, None):
            self.spans.remove(picked)
        if self.spans and not is_in_order:
            self.out_of_order[clause] = span
        self.spans.append(span)
        self.seen.add(clause)
        self.last_clause = clause


class SentMails:
    def __init__(self, texts: Iterable[str]) -> None:
        self.first_clauses: set[str] = set()
        self.next_clauses: dict[str, set[str]] = defaultdict(set)
        self.distinct_clauses: dict[str, set[str]] = defaultdict(set)  # by their first letters
        self.endings: dict[str, str] = {}  # what follows each clause: its punctuation, and any link
        for text in texts:
            clauses = list(_clauses(without_footers(text)))
            self.first_clauses.update(clause for clause, _ in clauses[:1])
            self.endings.update(clauses)
            for (clause, _), (following, _) in pairwise(clauses):
                self.next_clauses[clause].add(following)
        for clause in filter(_is_distinct, self.endings):
            self.distinct_clauses[clause[:KEY_LETTERS]].add(clause)

    def copies_in(self, text: str, *, borders: list[int]) -> list[Copy]:
        """`borders` are the places, in order, at which one quoted mail ends and another may start."""
        reply, copies, end = _Reply(text), list[Copy](), -1
        for place in reply.word_starts:
            if place < end:
                continue
            goes_on = copies and reply.may_go_on(copies[-1], place, borders, is_adjacent=place == end)
            copy = copies[-1] if goes_on else None
            clause = self._next_clause(reply, place, copy) if copy else ""
            is_in_order = bool(clause)
            if not is_in_order:
                clause, copy = self._other_clause(reply, place, copy)
            if not clause:
                continue
            if not copy:
                copy = Copy(reply.is_marked(place), starts_as_a_mail=clause in self.first_clauses)
                copies.append(copy)
            end, before = place + len(clause), self.endings.get(copy.last_clause, "")
            span = reply.span(place, end, before=before, ending=self.endings[clause])
            copy.add(clause, span, is_in_order=is_in_order)
        return copies

    def _next_clause(self, reply: "_Reply", place: int, copy: Copy) -> str:
        """A short clause, such as “No,”, must not be an answer under the quote, or the start of “no idea”."""
        clause = reply.longest(self.next_clauses[copy.last_clause], place)
        end = place + len(clause)
        if not clause or _is_distinct(clause) or self._goes_on(reply, clause, end):
            return clause
        is_under_the_quote = copy.is_marked and not reply.is_marked(place)
        return clause if reply.ends_at(end) and not is_under_the_quote else ""

    def _other_clause(self, reply: "_Reply", place: int, copy: Copy | None) -> tuple[str, Copy | None]:
        """Finds the start of a mail, or a clause after deleted ones, and the copy that it continues."""
        starts_line = reply.starts_line(place)
        if clause := reply.longest(self.first_clauses, place):
            end = place + len(clause)
            goes_on = self._goes_on(reply, clause, end)
            if (starts_line and reply.ends_at(end)) or (
                goes_on and (starts_line or not reply.starts_line(end))
            ):
                return clause, None
        if starts_line or (copy and reply.follows_punctuation(place)):
            candidates = self.distinct_clauses.get(reply.letters[place : place + KEY_LETTERS], ())
            clause = reply.longest(candidates, place)
            # One that this copy has had already is the customer's, who picks it from a list of ours.
            is_picked = copy and clause in copy.seen and clause not in copy.out_of_order
            if clause and reply.ends_at(place + len(clause)) and not is_picked:
                return clause, copy if copy and copy.is_marked == reply.is_marked(place) else None
        return "", None

    def _goes_on(self, reply: "_Reply", clause: str, end: int) -> bool:
        return bool(reply.longest(self.next_clauses[clause], end))


class _Reply:
    """A text's letters, and where each stands in it. A `place` counts letters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offsets: list[int] = []
        self.word_starts: list[int] = []
        letters = []
        for found in WORD.finditer(text):
            if word := (found["word"] or "").casefold():
                self.word_starts.append(len(self.offsets))
                self.offsets += [min(found.start() + index, found.end() - 1) for index in range(len(word))]
                letters.append(word)
        self.letters = "".join(letters)
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def longest(self, clauses: Iterable[str], place: int) -> str:
        return max((each for each in clauses if self.letters.startswith(each, place)), key=len, default="")

    def is_marked(self, place: int) -> bool:
        start = self._line_start(place)
        return self.text[start : start + 4].lstrip(" ").startswith(">")

    def starts_line(self, place: int) -> bool:
        return place == 0 or self.offsets[place - 1] < self._line_start(place)

    def follows_punctuation(self, place: int) -> bool:
        return bool(END_OF_CLAUSE.search(self.text, self.offsets[place - 1], self.offsets[place]))

    def ends_at(self, end: int) -> bool:
        return bool(ENDS_HERE.match(self.text, self.offsets[end - 1] + 1))

    def may_go_on(self, copy: Copy, place: int, borders: list[int], *, is_adjacent: bool) -> bool:
        last, here, is_marked = copy.spans[-1][1], self.offsets[place], self.is_marked(place)
        if copy.is_marked and not is_marked:
            # Some programs wrap a quoted line and leave the rest of it without a mark.
            return here - last < 4 and self.text.count("\n", last, here) < 2
        if is_adjacent:  # our own mail may hold quotes and headers
            return True
        return copy.is_marked == is_marked and bisect_left(borders, last) == bisect_left(borders, here)

    def span(self, place: int, end: int, *, before: str, ending: str) -> Span:
        """Locates a clause with its bullet, punctuation and link, given what we sent around it."""
        first, last = self.offsets[place], self.offsets[end - 1] + 1
        earliest = max(first - 40, self._line_start(place))
        bullet = BEFORE_CLAUSE.search(self.text, earliest, first)
        signs = re.sub(r"\w", "", before.rpartition("\n")[2]) if "\n" in before else ""
        start = earliest + len(self.text[earliest:first].rstrip(signs))
        for piece in re.finditer(rf"(?P<link>[(<]?{LINK})|\d+[.)] |(?<!\n)[^\w\s]", ending):
            shape = LINKS if piece["link"] else rf"[ *_]*{re.escape(piece[0])}"
            if found := re.compile(shape).match(self.text, last):
                last = found.end()
        return min(bullet.start(), start) if bullet else start, last

    def _line_start(self, place: int) -> int:
        return self.line_starts[bisect_left(self.line_starts, self.offsets[place] + 1) - 1]


def without_footers(text: str) -> str:
    """Blanks each footer out, so that every other character keeps its place."""
    pieces, end = [], 0
    for footer in find_footers(text):
        pieces += [text[end : footer[0]], re.sub(".", " ", text[footer[0] : footer[1]])]
        end = footer[1]
    return "".join([*pieces, text[end:]])


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Yields the letters of each clause, and what stands between it and the next."""
    words, letters = [found for found in WORD.finditer(text) if found["word"]], ""
    for word, following in zip_longest(words, words[1:]):
        letters += word[0].casefold()
        between = text[word.end() : following.start() if following else None]
        if not following or END_OF_CLAUSE.search(between):
            yield letters, between
            letters = ""


def _is_distinct(clause: str) -> bool:
    return len(clause.encode()) >= SHORTEST_DISTINCT
