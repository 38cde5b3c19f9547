"""What an admin can choose for the rows of a preview, and how that outlasts another reading of the files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.db.models import Q, QuerySet

from knowledge.importing import changes
from knowledge.importing.merging import Choice
from knowledge.models import Article, Audience, Import, ImportRow, edits
from knowledge.readers import Entry
from support.file_errors import Place

_DIFFERS = Q(outcome__in=[ImportRow.Outcome.ADDED, ImportRow.Outcome.CHANGED])
# Each choice's rows, and the field that it sets. None of them toggles, so a second press changes nothing.
CHOICES: dict[str, tuple[Q, str, bool | str]] = {
    "skip": (_DIFFERS, "is_skipped", True),
    "include": (_DIFFERS, "is_skipped", False),
    "overwrite": (Q(is_edited=True), "overwrites", True),
    "keep_edit": (Q(is_edited=True), "overwrites", False),
    "publish": (Q(is_hidden=True), "publishes", True),
    "keep_hidden": (Q(is_hidden=True), "publishes", False),
    "same": (~Q(match=""), "match", ImportRow.Match.SAME),
    "separate": (~Q(match=""), "match", ImportRow.Match.SEPARATE),
}


def changes_of(job: Import, rows: Sequence[ImportRow]) -> list[changes.Change]:
    """What these rows do, as chosen, to the articles as they are now."""
    entries = [Entry(row.key, row.fields, Place(Path(row.place))) for row in rows]
    chosen = [Choice(overwrites=row.overwrites, publishes=row.publishes) for row in rows]
    return list(changes.compare(entries, job.product, job.defaults, chosen))


def articles_to_hide(job: Import) -> QuerySet[Article]:
    """The articles that customers can see now, and could not once the import is confirmed."""
    hidden = [Article.Status.DRAFT, Article.Status.OUTDATED]
    hides = Q(fields__audience=Audience.STAFF) | Q(fields__status__in=hidden)
    rows = job.rows.filter(hides, outcome=ImportRow.Outcome.CHANGED, is_skipped=False)
    return job.product.articles.retrievable().filter(key__in=rows.values("key"))


def row_names(rows: Sequence[tuple[str, str]]) -> list[str]:
    """Names each row by its place and title. The title counts only where rows share a line, as in JSON."""
    places, seen, names = Counter(place for place, _ in rows), Counter[tuple[str, str]](), []
    for place, title in rows:
        seen[place, title] += 1
        names.append(edits.digest([place, title, seen[place, title]] if places[place] > 1 else place))
    return names


def remember(job: Import, matches: Mapping[ImportRow, str] | None = None) -> dict[str, Any]:
    """The admin's choices by row name, including those for rows that the present columns do not give."""
    kept = dict(job.choices)
    for row in job.rows.filter(_DIFFERS).defer("fields", "detail").iterator():
        chosen = {name: True for name in ("is_skipped", "overwrites", "publishes") if getattr(row, name)}
        match = kept.pop(row.name, {}).get("match")
        if chosen or match:
            kept[row.name] = chosen | {"article": _article_seen(row), "match": match}
    for row, choice in (matches or {}).items():
        kept[row.name] = kept.get(row.name, {}) | {"match": [row.lookalike, choice]}
    return kept


def matches_chosen(job: Import, names: Sequence[str]) -> dict[int, tuple[str, str]]:
    matches = (job.choices.get(name, {}).get("match") for name in names)
    return {position: (match[0], match[1]) for position, match in enumerate(matches) if match}


def restore(row: ImportRow) -> ImportRow:
    chosen = row.job.choices.get(row.name, {})
    row.is_skipped = "is_skipped" in chosen and row.outcome != ImportRow.Outcome.UNCHANGED
    # The admin allowed replacing or publishing only for that article, as it stood then.
    if chosen and chosen.get("article") == _article_seen(row):
        row.overwrites = row.is_edited and "overwrites" in chosen
        row.publishes = row.is_hidden and "publishes" in chosen
    return row


def _article_seen(row: ImportRow) -> str:
    return edits.digest([row.key, row.seen_at and row.seen_at.timestamp()])
