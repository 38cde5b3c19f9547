"""Reads an import's files into rows that say what confirming it would do."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

from knowledge import images
from knowledge.importing import changes, choices, matching
from knowledge.importing.changes import Change
from knowledge.importing.merging import Merge
from knowledge.models import Audience, Import, ImportRow
from knowledge.readers import Entry, read_articles
from knowledge.readers.images import Gatherer
from knowledge.readers.layouts import Layout, Layouts
from support import limits
from support.database import release_database
from support.file_errors import BadFile, ErrorReport
from support.folders import IMAGES
from support.leases import Lease

BATCH = 500
MOST_ERRORS, MOST_NOTES = 10_000, 50
INHERITS = "It may be an edition or a translation of a hidden article."


class _FullReport(ErrorReport):
    """A preview lists each refused row, where a command stops at the first few."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[tuple[str, str]] = []

    def _keep(self, error: BadFile) -> None:
        self.errors.append(error.cause)
        if len(self.listed) < MOST_ERRORS:
            self.listed.append((str(error.place), error.cause))


def layouts_of(job: Import) -> Layouts:
    return {label: Layout(**layout) for label, layout in job.layouts.items()}


def prepare(job: Import, lease: Lease) -> None:
    report, layouts, pictures = _FullReport(), layouts_of(job), Gatherer()
    with tempfile.TemporaryDirectory() as folder:
        report.rename(f"{folder}/", "")
        paths = _fetch(job, Path(folder))
        entries = read_articles(paths, report, layouts, root=Path(folder), pictures=pictures)
    images.store(job.product, pictures.contents)

    def shown(text: object) -> str:
        return limits.UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", report.shown(text))

    names = choices.row_names([(shown(entry.place), entry.fields["title"]) for entry in entries])
    matched = matching.match(entries, job.product, report, chosen=choices.matches_chosen(job, names))
    entries = list(matched.values())
    names += choices.row_names(
        [(entry.key, "") for position, entry in matched.items() if position >= len(names)]
    )
    refused = (
        ImportRow(job=job, outcome=ImportRow.Outcome.REFUSED, place=shown(place), detail=shown(cause))
        for place, cause in report.listed
    )
    planned = changes.compare(entries, job.product, job.defaults)
    read = (
        choices.restore(_row(job, change, shown(change.entry.place), names[position]))
        for position, change in zip(matched, planned, strict=True)
    )
    rows = chain(refused, read)
    with lease.atomic():
        job.rows.all().delete()  # of an earlier reading
    while batch := list(islice(rows, BATCH)):
        with lease.atomic():
            ImportRow.objects.bulk_create(batch)

    for layout in layouts.values():
        layout.names, layout.samples = list(map(shown, layout.names)), list(map(shown, layout.samples))
    lease.release(
        due_at=None,
        status=Import.Status.READY,
        version=job.version + 1,
        layouts={label: asdict(layout) for label, layout in layouts.items()},
        notes=[shown(note) for note in islice(_notes(job, entries, report), MOST_NOTES)],
    )


def _fetch(job: Import, folder: Path) -> list[Path]:
    """Copies each upload under its own name, which gives its format, its images and perhaps its title."""
    paths, times_seen = [], Counter[str]()
    for file in list(job.files.order_by("pk")):
        release_database()
        times_seen[file.name] += 1
        # Browsers send no folder names, so a second index.md gets a folder of ours.
        copies = times_seen[file.name]
        paths.append(path := folder / (f"({copies})" if copies > 1 else "") / file.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with file.content.open() as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
    # Images belong to the articles beside them. Alone, they are refused as files that cannot be read.
    return [path for path in paths if path.suffix.lower() not in IMAGES] or paths


def _notes(job: Import, entries: list[Entry], report: _FullReport) -> Iterator[str]:
    if unlisted := len(report.errors) - len(report.listed):
        yield f"{unlisted:,} more rows are refused than are counted and listed here."
    if names := [entry.fields["category"] for entry in changes.new_categories(entries, job.product)]:
        yield f"New categories, which customers can choose from: {', '.join(names)}."
    yield from report.warnings


def _row(job: Import, change: Change, place: str, name: str) -> ImportRow:
    entry, merge = change.entry, change.merge
    row = ImportRow(job=job, place=place, name=name, key=entry.key, title=merge.fields["title"])
    row.has_updates, row.is_edited, row.is_hidden = change.is_needed, bool(merge.edited), bool(merge.hidden)
    if entry.lookalike:
        row.lookalike = entry.lookalike
        row.match = ImportRow.Match.SAME if change.old else ImportRow.Match.SEPARATE
    if change.old is None:
        row.outcome, row.detail = ImportRow.Outcome.ADDED, _describe_new(merge)
    else:
        differs = row.has_updates or row.is_edited or row.is_hidden
        row.outcome = ImportRow.Outcome.CHANGED if differs else ImportRow.Outcome.UNCHANGED
        row.seen_at, before = change.old.updated_at, change.old.as_fields()
        row.detail = " ".join(_describe(name, before[name], merge.fields[name]) for name in merge.taken)
    if row.outcome != ImportRow.Outcome.UNCHANGED or change.changes_records:
        row.fields, row.is_pending = entry.fields, True
    return row


def _describe_new(merge: Merge) -> str:
    fields = merge.fields
    text = " ".join((fields["body"][:500] or fields["examples"][0]).split())
    audience = "Staff only" if fields["audience"] == Audience.STAFF else "Public"
    state = INHERITS if merge.hidden else f"{audience}, {fields['status']}."
    return f"{state} {text[:140]}{'…' if len(text) > 140 else ''}"


def _describe(name: str, before: object, after: object) -> str:
    label = name.replace("_", " ")
    if not after:
        return f"Clears the {label}."
    if name in ("body", "examples"):
        return f"Changes the {label}."
    if not before:
        return f"Sets the {label} to “{after}”."
    return f"Changes the {label} from “{before}” to “{after}”."
