"""A Markdown or text file as one article."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from knowledge.readers.columns import FIELDS
from knowledge.readers.hiding import SWITCHES
from knowledge.readers.pages import page_row, title_from_name
from support import files
from support.markdown import bounds
from support.problems import BadFile, Place, Problems
from support.rows import Row

FRONT_MATTER = re.compile(r"(\s*^---[ \t]*\n.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
BROKEN_FRONT_MATTER = re.compile(rf"\s*(\+\+\+|[-–—]+\s*\n[\w -]+:|({'|'.join(FIELDS)}):)")
# A short line that stands alone and does not end as a sentence or a greeting does.
TEXT_HEADING = re.compile(r"\s*(\S.{0,119})(?<![.,:;\s])[ \t]*\n(?:[-=]{3,}|[ \t]*)\n(?=\s*\S)")

_markdown = MarkdownIt("commonmark").disable("inline").use(bounds.plugin)


def read_markdown(path: Path, problems: Problems) -> Row:
    text = files.read_text(path)
    if front := FRONT_MATTER.match(text):
        row = files.parse_yaml_fields(front[1], path)
        text = text[front.end() :]
    elif BROKEN_FRONT_MATTER.match(text):
        raise BadFile(Place(path, 1), "Front matter must be YAML between two lines of ---.")
    else:
        row = Row(Place(path, 1))
    _check_names(row, problems)
    if not row.text("title").strip():
        heading, text = _split_heading(text)
        row["title"], row.lines["title"] = heading or title_from_name(path), None
    if text.strip() or "body" not in row:
        row.put("body", text)
    return row


def read_text(path: Path, problems: Problems) -> Row:
    text = files.read_text(path)
    if FRONT_MATTER.match(text):  # which may say that it is for staff
        return read_markdown(path, problems)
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


def _check_names(row: Row, problems: Problems) -> None:
    for name in row:
        if name in FIELDS:
            continue
        place = row.place_of(name)
        # Other tools' ways to hide a page. Ignoring one would publish the article.
        hides = name.removeprefix("is_").removesuffix("_only") in (*SWITCHES, "visibility")
        if meant := row.meant_by(name, FIELDS):
            raise BadFile(place, f"“{name}” is not a field. Did you mean “{meant}”?")
        if hides and not (row.text("audience") or row.text("status")):
            raise BadFile(place, f"“{name}” is not a field. Say who may see this with audience or status.")
        problems.warn(place, f"“{name}” is not a field of an article, and is ignored.")
