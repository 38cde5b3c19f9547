"""Recognises a list that is only one page of a longer one, so that nothing takes it for the whole."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

Path = list[str | int]

# These names are compared in lower case, and without underscores.
_SAYS_MORE = {
    *("hasmore", "hasnext", "hasnextpage", "moreresults", "istruncated", "incompleteresults"),
    *("nextpage", "nextcursor", "nexttoken", "nextpagetoken", "nextlink", "nexturl", "nextoffset"),
    *("nextpageuri", "nextpageurl", "nextrecordsurl", "@odata.nextlink", "continuationtoken"),
}
_TOTALS = {"totalcount", "totalresults", "totalsize", "totalitems", "totalentries"}
_ABOUT_PAGES = {"meta", "links", "paging", "pagination", "pageinfo", "pages", "responsemetadata"}
_PAGE_SIZES = {"perpage", "pagesize", "maxresults", "offset", "startat"}
# The list may lie one level down, in an object with such a name.
_ENVELOPES = {"data", "result", "results", "response", "embedded"}


class Page(list[Any]):
    """The first items of a list. The service has more."""


def mark(value: Any, *, has_more: bool = False) -> Any:
    """Returns the value with each such list as a Page. `has_more` is what the answer's headers say."""
    if isinstance(value, list):
        return (Page if has_more else list)(mark(item) for item in value)
    if not isinstance(value, dict):
        return value
    has_more = has_more or _announces_more(value)
    return {
        name: mark(item, has_more=has_more and (isinstance(item, list) or _plain(name) in _ENVELOPES))
        for name, item in value.items()
    }


def paths(value: Any) -> list[Path]:
    """Says where the Pages are, since JSON cannot store that."""
    return list(_paths(value, []))


def restore(value: Any, pages: list[Path]) -> Any:
    """Undoes the storing of a value whose `paths` were these."""
    if not pages:
        return value
    below = defaultdict(list)
    for first, *rest in filter(None, pages):
        below[first].append(rest)

    if isinstance(value, dict):
        return {name: restore(item, below[name]) for name, item in value.items()}
    return (Page if [] in pages else list)(restore(item, below[place]) for place, item in enumerate(value))


def _announces_more(holder: dict[str, Any]) -> bool:
    longest = max(map(len, _lists_in(holder)), default=None)
    if longest is None:
        return False
    beside = [
        item for name, item in holder.items() if _plain(name) in _ABOUT_PAGES and isinstance(item, dict)
    ]
    is_sized = not _PAGE_SIZES.isdisjoint(map(_plain, holder))
    for part in [holder, *beside]:
        for name, item in ((_plain(name), item) for name, item in part.items()):
            # Among other fields, "next" may be a date and "total" a price.
            is_about_pages = part is not holder
            is_a_link = isinstance(item, str) and item.startswith(("http://", "https://", "/"))
            if item and (name in _SAYS_MORE or (name == "next" and (is_about_pages or is_a_link))):
                return True
            is_a_total = name in _TOTALS or (name == "total" and (is_about_pages or is_sized))
            if isinstance(item, int) and (
                (is_a_total and item > longest) or (name == "totalpages" and item > 1)
            ):
                return True
    return False


def _lists_in(holder: dict[str, Any]) -> Iterator[list[Any]]:
    for name, item in holder.items():
        if isinstance(item, list):
            yield item
        elif isinstance(item, dict) and _plain(name) in _ENVELOPES:
            yield from _lists_in(item)


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _paths(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, Page):
        yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                yield from _paths(item, [*path, key])
