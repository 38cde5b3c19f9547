"""A Markdown or text file as one article."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from knowledge.readers import front_matter
from knowledge.readers.html import seen_in_markdown
from knowledge.readers.pages import page_row, title_from_name
from support import files
from support.file_errors import ErrorReport, Place
from support.markdown import bounds
from support.rows import Row

# The JavaScript at the top of an MDX file. Each statement ends at a blank line.
SCRIPT = re.compile(r"\A\s*(?:(?:import|export) (?:.+\n?)++\s*+)+")
HEADING_ID = re.compile(r" \{:? ?#[\w-]+ ?\}$")
# A short line that stands alone and does not end as a sentence or a greeting does.
TEXT_HEADING = re.compile(r"\s*(\S.{0,119})(?<![.,:;\s])[ \t]*\n(?:[-=]{3,}|[ \t]*)\n(?=\s*\S)")

_markdown = MarkdownIt("commonmark").disable("inline").use(bounds.plugin)


def read_markdown(path: Path, report: ErrorReport) -> Row:
    front, text = front_matter.split(files.read_text(path), path)
    row = Row(Place(path, 1)) if front is None else front_matter.as_fields(front, report)
    if path.suffix.lower() == ".mdx":
        text = SCRIPT.sub("", text)
    if not row.text("title").strip():
        # A heading that is commented out is no title.
        heading, text = _split_heading(seen_in_markdown(text, row.place, report))
        row.set("title", HEADING_ID.sub("", heading) or title_from_name(path))
    if text.strip() or "body" not in row:
        row.put("body", text)
    return row


def read_text(path: Path, report: ErrorReport) -> Row:
    text = files.read_text(path)
    if front_matter.YAML.match(text) or front_matter.TOML.match(text):  # which may say that it is for staff
        return read_markdown(path, report)
    text = seen_in_markdown(text, Place(path), report)
    if heading := TEXT_HEADING.match(text):
        return page_row(path, heading[1].removeprefix("# "), text[heading.end() :])
    return page_row(path, "", text)


def _split_heading(text: str) -> tuple[str, str]:
    """The first heading, and the text without it if that is where the text starts."""
    tokens = bounds.parse(_markdown, text.replace("\N{NO-BREAK SPACE}", " ")) or []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            rest = text.split("\n")[token.map[1] :] if index == 0 and token.map else [text]
            return tokens[index + 1].content, "\n".join(rest)
    return "", text
