"""How a preview's rows differ from the stored articles. It is worked out only for the page being shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from knowledge.importing import choices
from knowledge.importing.changes import Change
from knowledge.models import Article, Import, ImportRow, edits

CONTEXT = 120  # characters of unchanged text on each side of a change
LONGEST_PIECE, MOST_PIECES = 3000, 300
MOST_COMPARED = 2000  # lines or words on a side; comparing takes time that grows with their square

Piece = tuple[str, str]  # "same", "removed" or "added", and its text


@dataclass(frozen=True)
class Difference:
    label: str
    pieces: list[Piece]
    is_edited: bool
    is_taken: bool


def shown_rows(
    job: Import, rows: Sequence[ImportRow]
) -> list[tuple[ImportRow, list[Difference], Article | None]]:
    """Each row with its differences, and the article that it resembles."""
    if job.status != Import.Status.READY:
        return [(row, [], None) for row in rows]
    changed = [row for row in rows if row.outcome == ImportRow.Outcome.CHANGED]
    changes = dict(zip(changed, choices.changes_of(job, changed), strict=True))
    lookalikes = job.product.articles.filter(key__in=[row.lookalike for row in rows if row.lookalike])
    by_key = {article.key: article for article in lookalikes.defer("body")}
    return [
        (row, _differences(changes[row]) if row in changes else [], by_key.get(row.lookalike)) for row in rows
    ]


def compare_texts(before: str, after: str) -> list[Piece]:
    pieces: list[Piece] = []
    for kind, old, new in _runs(before.splitlines(keepends=True), after.splitlines(keepends=True)):
        by_word = _runs(_words(old), _words(new)) if kind == "replace" else [(kind, old, new)]
        for inner, removed, added in by_word:
            if inner != "equal":
                pieces += [("removed", removed), ("added", added)]
            elif pieces and pieces[-1][0] == "same":
                pieces[-1] = ("same", pieces[-1][1] + removed)
            else:
                pieces.append(("same", removed))
    shown = [
        (kind, _shortened(text, CONTEXT if kind == "same" else LONGEST_PIECE))
        for kind, text in pieces
        if text
    ]
    if len(shown) > MOST_PIECES:
        return [*shown[:MOST_PIECES], ("same", "\n[More changes follow.]")]
    return shown


def _differences(change: Change) -> list[Difference]:
    if change.old is None:  # it was deleted after the preview
        return []
    merge, before = change.merge, change.old.as_fields()
    return [
        Difference(
            label=name.replace("_", " ").capitalize(),
            pieces=_pieces(name, before[name], change.entry.fields[name]),
            is_edited=name in merge.edited,
            is_taken=name in merge.taken,
        )
        for name in edits.EDITABLE
        if name in (*merge.taken, *merge.edited, *merge.hidden)
    ]


def _pieces(name: str, before: Any, after: Any) -> list[Piece]:
    if name == "examples":
        before, after = "\n".join(before), "\n".join(after)
    if name in ("body", "examples"):
        return compare_texts(before, after)
    return [("removed", before or "(empty)"), ("same", " → "), ("added", after or "(empty)")]


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[str, str, str]]:
    """As difflib's opcodes, but with their text. Past a size, the changes are shown as one."""
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    yield "equal", head, head
    if max(len(old), len(new)) > MOST_COMPARED:
        yield "replace", "".join(old), "".join(new)
    else:
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            yield kind, "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
    yield "equal", tail, tail


def _alike(old: list[str], new: list[str]) -> int:
    unlike = (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(unlike, min(len(old), len(new)))


def _words(text: str) -> list[str]:
    return re.findall(r"\S+\s*|\s+", text)


def _shortened(text: str, kept: int) -> str:
    return text if len(text) <= 2 * kept + 20 else f"{text[:kept]} […] {text[-kept:]}"
