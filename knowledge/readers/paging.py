"""Whether the pages of an API's list are all there, going by what each page says of the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from support.file_errors import Place
from support.rows import Row

PAGE_IN_URL = re.compile(r"[?&]page=(\d{1,6})(?!\d)")
NUMBER_IN_NAME = re.compile(r"(\D*)(\d{1,3})(\D*)")
MOST_PAGES = 100_000


@dataclass(eq=False)
class Page:
    place: Place
    kind: str  # the name of its list
    number: int | None
    last: int | None
    total: int | None
    has_next: bool
    has_previous: bool
    address: str  # of the whole list, which tells one language's from another's
    source: str = ""
    holds_pages: bool = False
    items: list[str] = field(default_factory=list)  # what tells each article from the others


def page_of(envelope: Row, kind: str) -> Page | None:
    """Reads what the wrapper says of its page, in Zendesk's way, Intercom's, or one like them."""
    said: dict[str, Any] = dict(envelope)
    for name in ("meta", "links", "pages", "pagination", "paging"):
        if isinstance(said.get(name), Row):
            said |= said.pop(name).tidied()

    def first(*names: str) -> Any:
        return next((said[name] for name in names if said.get(name)), None)

    def number(*names: str) -> int | None:
        written = str(first(*names))
        return int(written) if re.fullmatch(r"\d{1,9}", written, re.ASCII) else None

    after, before = first("next_page", "next", "next_cursor"), first("previous_page", "previous", "prev")
    has_next = bool(said.get("has_more", after)) and not said.get("end_of_stream")
    if after and not has_next and "first" not in said:
        before = None  # Some lists link both ways from every page.
    neighbours = [
        int(found[1]) + step
        for link, step in ((after, -1), (before, 1))
        if (found := PAGE_IN_URL.search(str(link)))
    ]
    page = Page(
        envelope.place,
        kind,
        number=number("page", "current_page") or next(iter(neighbours), None),
        last=number("page_count", "total_pages"),
        total=number("total_count", "total", "count"),
        has_next=has_next,
        has_previous=bool(before),
        address=_address(first("first") or after or before),
    )
    return page if said.keys() & {"has_more", "next_page"} or after or page.last or page.total else None


def incomplete(pages: Iterable[Page]) -> Iterator[tuple[list[Page], str]]:
    """The pages of each list that lacks some, and what it lacks."""
    lists = [[page for page in pages if not page.holds_pages]]
    for attribute in ("kind", "source", "address", "last"):
        lists = [part for pages_of_list in lists for part in _split(pages_of_list, attribute)]
    for given in filter(None, lists):
        distinct = list({(page.number, *page.items): page for page in given}.values())
        count = len({item for page in distinct for item in page.items})
        total = max(page.total or 0 for page in distinct)
        of_total = f" of its {total:,}" if total > count else ""
        has = f"It has {count:,}{of_total} article{'' if count == 1 and not of_total else 's'}"
        if missing := _missing_numbers(distinct) or _missing_ends(distinct) or _missing_files(distinct):
            yield given, f"{has}, and {missing}."
        elif of_total and not all(page.number and page.last for page in distinct):
            yield given, f"{has}, so pages are missing."


def _address(link: object) -> str:
    return link.partition("?")[0].removesuffix(".json") if isinstance(link, str) and "/" in link else ""


def _split(pages: list[Page], attribute: str) -> list[list[Page]]:
    """Groups pages by an attribute, but only if all state it: the last may be empty, and link to no other."""
    parts = defaultdict(list)
    for page in pages:
        parts[getattr(page, attribute)].append(page)
    return list(parts.values()) if all(parts) else [pages]


def _missing_numbers(pages: Sequence[Page]) -> str:
    if not all(page.number for page in pages):
        return ""
    # Two lists that cannot be told apart have each number twice.
    copies = Counter(page.number or 0 for page in pages)
    stated = max(page.last or 0 for page in pages)
    last = min(stated or max(copies), MOST_PAGES)
    lists = max(copies.values()) if stated else 1
    missing = [number for number in range(1, last + 1) if copies[number] < lists]
    return _are_missing(missing, f" of {stated:,}" if stated else "")


def _missing_ends(pages: Sequence[Page]) -> str:
    if all(page.has_next for page in pages):
        return "the pages that follow are missing"
    return "the first page is missing" if all(page.has_previous for page in pages) else ""


def _missing_files(pages: Sequence[Page]) -> str:
    """A cursor does not say which page it leads to, so only the files' names can show a gap."""
    names = [found for page in pages if (found := NUMBER_IN_NAME.fullmatch(page.place.file.name))]
    numbers = {int(name[2]) for name in names}
    is_series = len(numbers) == len(pages) and len({name.group(1, 3) for name in names}) == 1
    if not is_series or min(numbers) > 1 or any(page.number or page.total for page in pages):
        return ""
    missing = _are_missing([number for number in range(1, max(numbers)) if number not in numbers])
    return missing and f"by the files' names {missing}"


def _are_missing(numbers: Sequence[int], of: str = "") -> str:
    if len(numbers) < 2:
        return f"page {numbers[0]}{of} is missing" if numbers else ""
    listed = ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
    return f"pages {listed}{of} are missing"
