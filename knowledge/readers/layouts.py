"""How a table's columns are read: guessed from their names, unless an admin has chosen."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from knowledge.readers import columns
from knowledge.readers.columns import IGNORED
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

ROW_NUMBER = re.compile(r"\d{0,5}")


@dataclass
class Layout:
    """How one table was read, for an admin to see and correct."""

    names: list[str]
    uses: list[str]
    samples: list[str] = field(default_factory=list)
    has_header: bool | None = None  # None in JSON, where every value has a name
    is_chosen: bool = False
    is_part: bool = False  # of a paged export that lacks pages
    takes_part: bool = False  # The admin wants it all the same.

    @property
    def doubt(self) -> str | None:
        """About a column that may be meant to hide articles."""
        if self.is_chosen:
            return None
        described = zip(self.names, self.uses, self.samples, strict=True)
        for name in (name for name, use, sample in described if sample and not use):
            if columns.is_about_readers(name):
                return (
                    f"“{name}” seems to say who may see an article, but cannot be read. "
                    "Say that in a column named “audience”, and remove or ignore this one."
                )
        return columns.misspelling_in(self.names, self.uses)

    @property
    def fault(self) -> str | None:
        return columns.fault_in(self.names, self.uses) or self.doubt

    @property
    def is_left_out(self) -> bool:
        return self.is_chosen and not any(self.uses)


Layouts = dict[str, Layout]  # by file and sheet


def label_of(place: Place, report: ErrorReport) -> str:
    return report.shown(Place(place.file, sheet=place.sheet))


def chosen_for(place: Place, layouts: Layouts, report: ErrorReport) -> Layout | None:
    layout = layouts.get(label_of(place, report))
    return layout if layout and layout.is_chosen else None


def lay_out(
    names: list[str], rows: Sequence[Row], chosen: Layout | None, hidden: Collection[str] = ()
) -> Layout:
    samples = [
        next((str(row[name])[:80] for row in rows if row.get(name) not in (None, "", [])), "")
        for name in names
    ]
    if chosen and len(chosen.uses) == len(names):
        return replace(chosen, names=names, samples=samples)
    # An id that is more than a row's number becomes the key, in preference to a slug.
    ids = [name for name in names if columns.plain_name(name) == "id"]
    has_ids = not all(ROW_NUMBER.fullmatch(str(row.get(name) or "").strip()) for name in ids for row in rows)
    unread = [
        name
        for name in names
        if (has_ids and columns.plain_name(name) == "slug")
        or (name in hidden and columns.guess([name])[0] in columns.SHOWN)
    ]
    return Layout(names, columns.guess([IGNORED if name in unread else name for name in names]), samples)


def check(layout: Layout, place: Place, report: ErrorReport, *, is_export: bool) -> None:
    """An export has dozens of fields that nobody expects to be read."""
    if fault := layout.fault:
        raise BadFile(place, fault)
    described = zip(layout.names, layout.uses, layout.samples, strict=True)
    ignored = [name for name, use, sample in described if sample and not use]
    if ignored and not (layout.is_chosen or is_export):
        verb = (
            "is not a field of an article, and is"
            if len(ignored) == 1
            else "are not fields of an article, and are"
        )
        report.warn(place, f"{columns.quoted(ignored)} {verb} ignored.")
