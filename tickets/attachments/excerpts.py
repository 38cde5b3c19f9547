"""Cuts a long text down to its start, its error lines and its end."""

import re

CUT = "\n[excerpt: text left out here]\n"
MOST_ERRORS = 8
FLOOD_LINES = 20_000
LAST_OF_A_FLOOD = 1_000_000  # characters

# FATAL, "failed to", ValueError and ERR_QUOTA, but not "0 errors" or "error=null".
_ERROR = re.compile(
    rb"(?:fatal|panic|critical|exception|traceback|denied|refused|fail(?:ed|ure)|error|err(?<![a-z]err))"
    rb"(?![a-z])(?!\"?[:=] ?(?:0|null|none|false)\b)"
)
_GRAVE = re.compile(r"(?i)fatal|panic|critical")
# Times, counts and ids do not make an error another one, but a code such as E-204 or "status 507" does.
_VARYING = re.compile(
    r"(?P<code>[A-Z]-?\d{2,6}\b(?!:\d)|0x[\dA-Fa-f]{8}\b|(?i:error|errno|code|status)\W{1,3}\d{1,5}\b(?![-:]\d))"
    r"|\b[\da-f-]{8,}\b|\d+"
)

Span = tuple[int, int]


def excerpt(text: str, *, characters: int, start_share: float) -> str:
    """The result, with its marks, fits in `characters`. The start and end get what the errors leave."""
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
    """Finds each distinct error once. If there are too many, it keeps the gravest, first and last."""
    distinct: dict[str, Span] = {}
    lowered = text.encode("ascii", "replace").lower()  # the same offsets, and far quicker to search
    end = seen = 0
    while found := _ERROR.search(lowered, end):
        earliest = max(end, found.start() - reach // 2)
        start = text.rfind("\n", earliest, found.start()) + 1 or earliest
        latest = max(start + 2 * reach, found.end())
        end = text.find("\n", found.end(), latest)
        end = end if end > 0 else min(latest, len(text))
        distinct.setdefault(_VARYING.sub(r"\g<code>", text[start:end]), (start, end))
        if (seen := seen + 1) == FLOOD_LINES:
            end = max(end, len(text) - LAST_OF_A_FLOOD)
    spans = list(distinct.values())
    grave = [span for span in spans if _GRAVE.search(text, *span)]
    by_worth = dict.fromkeys([*grave[-3:], *spans[:2], *reversed(spans)])
    return sorted(list(by_worth)[:MOST_ERRORS])
