"""Cuts a long text down to its start, its error lines and its end."""

import re

CUT = "\n[excerpt: text left out here]\n"
MOST_ERRORS = 8

# FATAL, "failed to", ValueError and ERR_QUOTA, but not "0 errors" or "error=null".
_ERROR = re.compile(
    r"(?i)(?:fatal|panic|critical|exception|traceback|denied|refused|fail(?:ed|ure)|(?<!\b0 )error|\berr)"
    r"(?![a-z])(?!\"?[:=] ?(?:0|null|none|false)\b)"
)
_GRAVE = re.compile(r"(?i)fatal|panic|critical")
_VARYING = re.compile(r"\b[\da-f-]{8,}\b|(?<![A-Z\d])(?<![A-Z]-)\d+")  # times and ids, but not E-204

Span = tuple[int, int]


def excerpt(text: str, *, characters: int, start_share: float) -> str:
    """At most that long, marks included. Room that the error lines leave goes to the start and the end."""
    if len(text) <= characters:
        return text
    errors = _error_spans(text, reach=characters // (6 * MOST_ERRORS))
    room = max(0, characters - sum(end - start + len(CUT) for start, end in errors) - len(CUT))
    head = int(room * start_share)
    tail = len(text) - (room - head)
    # At the end of a line, where one is near.
    head = max(text.rfind("\n", head * 3 // 4, head), 0) or head
    tail = text.find("\n", tail, tail + room // 8) + 1 or tail

    pieces, reached = [], 0
    for start, end in sorted([(0, head), *errors, (tail, len(text))]):
        pieces.append(CUT if start > reached + 1 else text[reached:start])
        pieces.append(text[max(start, reached) : end])
        reached = max(reached, end)
    return "".join(pieces)


def error_lines(text: str) -> list[str]:
    return [text[start:end] for start, end in _error_spans(text, reach=200)]


def _error_spans(text: str, *, reach: int) -> list[Span]:
    """Each error once, however often it is repeated. Of too many: the gravest, the first and the last."""
    distinct: dict[str, Span] = {}
    end = 0
    while found := _ERROR.search(text, end):
        earliest = max(end, found.start() - reach // 2)
        start = text.rfind("\n", earliest, found.start()) + 1 or earliest
        latest = max(start + 2 * reach, found.end())
        end = text.find("\n", found.end(), latest)
        end = end if end > 0 else min(latest, len(text))
        distinct.setdefault(_VARYING.sub("", text[start:end]), (start, end))
    spans = list(distinct.values())
    grave = [span for span in spans if _GRAVE.search(text, *span)]
    by_worth = dict.fromkeys([*grave[-3:], *spans[:2], *reversed(spans)])
    return sorted(list(by_worth)[:MOST_ERRORS])
