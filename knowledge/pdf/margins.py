"""Drops running headers, footers and page numbers."""

import re
from dataclasses import dataclass

from knowledge.pdf.geometry import Box, Line, Word, lines_of

TOP, BOTTOM = 0.085, 0.13  # the margins, as shares of the page's height
EDGE = 0.045  # No body text stands this far out.
PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page )?(\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d{1,4})?[-–— ]*", re.IGNORECASE
)
PAGE_WORD = re.compile(r"\b(?:page|pagina|página|seite|p\.) ?\d|\d ?[/|·–—-]", re.IGNORECASE)
LAST_PAGE_NUMBER = re.compile(r"(?: [|·–—-])? page \d+(?: ?(?:/|of) ?\d+)?$", re.IGNORECASE)
FIGURE = re.compile(r"\d{1,9}")
# A phone number, mail address, version or price, which the document may state nowhere else.
FACT = re.compile(r"\d{3}[ -]\d{3}|\w@\w|\d\.\d|[$€£] ?\d|\d ?(?:[$€£%]|[A-Z]{3}\b)")


@dataclass
class Page:
    number: int
    box: Box
    words: list[Word]
    dividers: list[Box]
    icons: list[Box]

    def __post_init__(self) -> None:
        lines = lines_of(self.words)
        self.margin_lines = self._outer(lines, TOP) + self._outer(lines[::-1], BOTTOM)
        self.body_text = " ".join(line.text for line in lines if line not in self.margin_lines).casefold()

    def _outer(self, inwards: list[Line], margin: float) -> list[Line]:
        """Up to three lines at one end of the page that stand apart from its body."""
        sizes = sorted(word.style.size for word in self.words)
        outer: list[Line] = []
        for index, line in enumerate(inwards[:3]):
            depth = (line.y if margin == TOP else self.box.height - line.y) / self.box.height
            is_heading = line.size > (1.05 if line.is_bold else 1.3) * sizes[len(sizes) // 2]
            if depth > margin or line.words[0].blocks or (is_heading and depth > EDGE):
                break
            gaps = [-inwards[i].shared_height(inwards[i + 1]) for i in range(index, len(inwards) - 1)[:2]]
            # The first row of a table is as far from the second as that is from the third.
            is_row = len(gaps) > 1 and len(inwards[index + 1].phrases()) > 1 and gaps[0] < gaps[1] + line.size
            if depth < EDGE or not gaps or (gaps[0] > line.size and not is_row):
                outer = inwards[: index + 1]
                if depth >= EDGE:
                    break
        return outer


def split_margins(page: Page, neighbours: list[Page]) -> tuple[list[Word], list[Line]]:
    """The words of the body, and those parts of the headers and footers that are worth keeping once."""
    running = [line for line in page.margin_lines if _is_running(line, page, neighbours)]
    phrases = [p for line in running for p in line.phrases() if not PAGE_NUMBER.fullmatch(p.text)]
    dropped = {word for line in running for word in line.words}
    if not (body := [word for word in page.words if word not in dropped]):
        # What is left of an empty page is its number. Anything else that stands alone is its text.
        return [w for line in running if not PAGE_NUMBER.fullmatch(line.text) for w in line.words], []
    worth_keeping = []
    for phrase in phrases:
        if not _is_running(phrase, page, neighbours):
            # It may be all that names the page's product, unless it repeats a heading.
            title = phrase.text.casefold().partition(" ")[2] or phrase.text.casefold()
            if not any(title in each.body_text for each in (page, *neighbours)):
                body += phrase.words
        elif _says_something(phrase := _without_page_number(phrase)) and _is_fixed(phrase, neighbours):
            worth_keeping.append(phrase)
    return body, worth_keeping


def _without_page_number(phrase: Line) -> Line:
    found = LAST_PAGE_NUMBER.search(phrase.text)
    return Line.of(phrase.words[: -len(found[0].split())]) if found else phrase


def _says_something(phrase: Line) -> bool:
    is_statement = len(phrase.words) > 2 and sum(word.text.isalpha() for word in phrase.words) > 1
    return is_statement or bool(FACT.search(phrase.text)) or any(word.link for word in phrase.words)


def _is_fixed(phrase: Line, neighbours: list[Page]) -> bool:
    return any(phrase.text in line.text for other in neighbours for line in other.margin_lines)


def _is_running(line: Line, page: Page, neighbours: list[Page]) -> bool:
    if (found := PAGE_NUMBER.fullmatch(line.text)) and (found[1] == str(page.number) or found[1].isalpha()):
        return True
    # A header may name its chapter beside the page number, so that only the number recurs.
    return any(
        _recurs(one.text, other.text, page.number - neighbour.number, is_whole=one is line)
        for neighbour in neighbours
        for twin in neighbour.margin_lines
        if abs(twin.y - line.y) < 3 or abs(neighbour.box.height - twin.y - page.box.height + line.y) < 3
        for one in (line, *line.phrases())
        for other in (twin, *twin.phrases())
    )


def _recurs(text: str, other: str, pages_apart: int, *, is_whole: bool) -> bool:
    """Whether the two are the same but for a page number."""
    if FIGURE.sub("0", text) != FIGURE.sub("0", other):
        return False
    figures = zip(FIGURE.findall(text), FIGURE.findall(other), strict=True)
    steps = [step for one, two in figures if (step := int(one) - int(two))]
    is_numbered = text[0].isdigit() or text[-1].isdigit() or PAGE_WORD.search(text) is not None
    return (steps == [pages_apart] and is_numbered) or (is_whole and not steps)
