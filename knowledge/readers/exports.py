"""An export may be spread over several files, so its articles wait until all of them have been read."""

from collections.abc import Iterator
from pathlib import Path

from knowledge.models.articles import normalize_locale
from knowledge.readers import hiding, paging
from knowledge.readers.documents import Contents
from knowledge.readers.helpdesks import Listed
from knowledge.readers.layouts import Layouts, label_of
from knowledge.readers.paging import Page
from support.file_errors import ErrorReport
from support.models import Category
from support.rows import Row

ONLY_PART = "This is only part of a paged export."
WAYS_ON = (
    "Import all its pages together. To import these alone, tick that under Columns in Admin's preview, "
    "or save the list of articles without the fields around it."
)
NO_ORIGINAL = (
    "A translation does not say who may see it, and its article is not in this import, so it is staff only. "
    "Import the articles with their translations."
)
CATEGORY_CHARACTERS = Category._meta.get_field("name").max_length


class Exports:
    def __init__(self, report: ErrorReport, layouts: Layouts) -> None:
        self.report, self.layouts = report, layouts
        self.files: set[Path] = set()  # that belong to an export, even with no articles of their own
        self.held: list[tuple[Listed, str]] = []  # each article, with the path of its file
        self._pages: list[Page] = []
        self._sections: dict[str, Row] = {}

    def note(self, path: Path, contents: Contents) -> None:
        self._pages += [page for page in contents.pages if page.items or not contents.sections]
        for section in contents.sections:
            is_original = section.get("locale") == section.get("source_locale")
            if is_original or str(section.get("id")) not in self._sections:
                self._sections[str(section.get("id"))] = section
        if contents.sections or (contents.pages and len(self._pages) > 1):
            self.files.add(path)

    def release(self) -> Iterator[tuple[Row, str]]:
        """Each article once, with the path of its file. Originals come before translations."""
        refused = self._refuse_parts()
        for row, path in list(self._distinct()):
            if row.page in refused:
                continue
            if row.desk and not (row.text("body").strip() or row.get("examples")):
                self.report.warn(row.place, f"“{row.text('title')}” has no text, and is skipped.")
            else:
                yield row, path

    def _distinct(self) -> Iterator[tuple[Listed, str]]:
        """The default language is among the translations, and pages may overlap."""
        originals: dict[tuple[object, ...], Listed] = {}
        seen: dict[tuple[object, ...], Listed] = {}
        for row, path in sorted(self.held, key=lambda held: held[0].is_translation):
            self._file_under_section(row)
            source_id = str(row.get("source_id") or "")
            # A translation's address may lack the host by which its article is known.
            names = [(str(row.get("source")), source_id), (row.desk, source_id)] if source_id else []
            if row.is_translation:
                self._follow(row, next((originals[name] for name in names if name in originals), None))
            else:
                originals |= {name: row for name in names if name not in originals}
            identity = (str(row.get("source")), source_id, normalize_locale(str(row.get("locale", ""))))
            first = seen.setdefault(identity, row) if source_id else row
            if row.is_translation and _says_the_same(row, unmarked := seen.get((*identity[:2], ""))):
                first = unmarked or first
            hiding.hide_like(first, row)
            if first is row or not (row.is_translation or _says_the_same(row, first)):
                yield row, path

    def _refuse_parts(self) -> set[Page]:
        refused: set[Page] = set()
        for pages, lack in paging.incomplete(self._pages):
            labels = {label_of(page.place, self.report) for page in pages}
            layouts = [self.layouts[label] for label in sorted(labels) if label in self.layouts]
            chosen = [layout for layout in layouts if layout.takes_part]
            for layout in layouts:
                layout.is_part = layout is (chosen or layouts)[0]
            if chosen:
                self.report.warn(pages[0].place, f"{ONLY_PART} {lack}")
            else:
                self.report.add(pages[0].place, f"{ONLY_PART} {lack} {WAYS_ON}")
                refused.update(pages)
        return refused

    def _file_under_section(self, row: Listed) -> None:
        if row.section_id and (section := self._sections.get(row.section_id)):
            if name := str(section.get("name") or "").strip():
                row.set("category", row.get("category") or name[:CATEGORY_CHARACTERS])
            if section.get("user_segment_id"):
                hiding.hide(row, "audience", "staff")

    def _follow(self, translation: Listed, original: Listed | None) -> None:
        if original:
            hiding.hide_like(translation, original)
            for name in ("source", "category"):
                if original.get(name):
                    translation.set(name, original[name])
        elif translation.needs_original:
            hiding.hide(translation, "audience", "staff")
            self.report.warn(translation.place, NO_ORIGINAL)


def _says_the_same(row: Row, other: Row | None) -> bool:
    return other is not None and all(row.get(name) == other.get(name) for name in ("title", "body"))
