"""How a table's columns are read: guessed from their names, unless an admin has chosen."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from knowledge.readers import columns
from knowledge.readers.columns import IGNORED
from support.file_errors import ErrorReport, Place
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
    def described(self) -> list[tuple[str, str, str]]:
        return list(zip(self.names, self.samples, self.uses, strict=True))

    @property
    def unread(self) -> list[str]:
        """The names of the columns that have values and are ignored."""
        return [name for name, sample, use in self.described if sample and not use]

    @property
    def summary(self) -> str:
        read = [
            name if name in (use, columns.LABELS[use].lower()) else f"{name} → {columns.LABELS[use].lower()}"
            for name, _, use in self.described
            if use
        ]
        ignored = self.uses.count(IGNORED)
        return "; ".join([*read, f"{ignored} ignored"] if ignored else read)

    @property
    def error(self) -> str | None:
        """Why the table is refused. A guess is refused too if it may miss a column that hides articles."""
        error = columns.error_in(self.names, self.uses)
        if error or self.is_chosen:
            return error
        if name := next(filter(columns.is_about_readers, self.unread), None):
            return (
                f"“{name}” seems to say who may see an article, but cannot be read. "
                "Say that in a column named “audience”, and remove or ignore this one."
            )
        return columns.misspelling_in(self.names, self.uses)

    @property
    def needs_choice(self) -> bool:
        return bool(self.error) and not self.is_left_out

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
