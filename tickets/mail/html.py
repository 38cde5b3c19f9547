"""An HTML mail as the plain text that its sender saw. None of its markup or remote images survives."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from django.core.files.base import ContentFile
from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.url import parse_data_uri

from support.errors import Refused
from tickets.mail.tables import Cell, as_lines, holds_data

MOST_TAGS = 50_000
DEEPEST_INDENT = 8  # of quotes and of lists
LONGEST_LABEL = 2000
UNSEEN = {"head", "script", "style", "template", "title", "xml", "iframe", "svg"}
PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "hr", "dl"}
BLOCKS = {
    *("div", "center", "address", "article", "aside", "footer", "header", "main", "nav", "section", "form"),
    *("fieldset", "legend", "details", "summary", "figure", "figcaption", "ul", "ol", "li", "dt", "dd"),
    *("table", "caption", "tr", "td", "th"),
}
HIDDEN = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)
KEEPS_SPACES = re.compile(r"white-space\s*:\s*(pre|break-spaces)", re.IGNORECASE)
NO_MARGIN = re.compile(r"margin(-bottom)?\s*:\s*0(?![.\d])[a-z]*\s*(;|$)", re.IGNORECASE)
NO_BORDER = re.compile(r"border\s*:\s*(medium )?none\s*(;|$)(?!.{0,200}border-)", re.IGNORECASE)
# XHTML allows these. An HTML parser would take the rest of the mail for their content.
SELF_CLOSED = re.compile(r"<(title|style|script|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)
# A parser opens these again in each later paragraph if they are left open, so that a small mail could make
# millions of elements. Under other names they are plain inline elements.
FORMATTING = re.compile(r"(</?)(?=(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])", re.I)
SPACES = str.maketrans("\n\t\f\r", "    ")


@dataclass(frozen=True)
class HtmlText:
    text: str
    images: list[ContentFile]  # those pasted in as data: URIs
    has_data_table: bool


class TooManyTags(Refused):
    pass


def read_html(html: str) -> HtmlText:
    if html.count("<") > MOST_TAGS:
        raise TooManyTags(f"The mail's HTML has too many tags; the limit is {MOST_TAGS:,}.")
    if not re.search("</title", html, re.IGNORECASE):  # left open, it would hide the whole mail
        html = re.sub("<title", "<span", html, flags=re.IGNORECASE)
    document = LexborHTMLParser(FORMATTING.sub(r"\1x-", SELF_CLOSED.sub("", html)))
    reader = _Reader()
    # A stack in place of recursion, because mail nests its tags thousands deep.
    stack = [reader.visit(document.root)] if document.root else []
    while stack:
        if (child := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(reader.visit(child))
    return HtmlText(reader.page.text(), _as_files(reader.image_uris), reader.has_data_table)


@dataclass
class _Page:
    """Lines of text, each with the number of quotes that it stands in."""

    lines: list[tuple[int, str]] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)  # the line that is being written
    marker: str = ""  # of a list item whose text has not started
    quote_depth: int = 0

    def write(self, text: str) -> None:
        text = text.translate(SPACES)
        while "  " in text:  # a regular expression would keep an object for each word
            text = text.replace("  ", " ")
        if not self.pending or self.pending[-1].endswith(" "):
            text = text.lstrip(" ")
        self.write_as_it_is(text)

    def write_as_it_is(self, text: str) -> None:
        if text:
            self.pending.append(self.marker + text)
            self.marker = ""

    def break_line(self) -> None:
        self.lines.append((self.quote_depth, "".join(self.pending).replace("\xa0", " ").rstrip()))
        self.pending = []

    def end_block(self, *, with_gap: bool = False) -> None:
        if self.pending:
            self.break_line()
        if with_gap:
            self.break_line()

    def text(self) -> str:
        self.end_block()
        written: list[str] = []
        has_gap, last_depth = False, 0
        for depth, line in self.lines:
            if line and has_gap and written:
                written.append(_quoted("", min(depth, last_depth)).rstrip())
            if line:
                written.append(_quoted(line, depth))
                last_depth = depth
            has_gap = not line
        return "\n".join(written)


class _Reader:
    """Each method that takes an element writes its start, yields its children, and writes its end."""

    def __init__(self) -> None:
        self.page = _Page()
        self.image_uris: list[str] = []
        self.has_data_table = False
        self.keeps_spaces = False
        self.lists: list[Iterator[int] | None] = []  # the numbers of each open list, if it has any
        self.tables: list[list[list[Cell]]] = []  # the rows of each open table
        self.tables_seen = 0

    def visit(self, node: LexborNode) -> Iterator[LexborNode]:
        if node.is_text_node:
            write = self.page.write_as_it_is if self.keeps_spaces else self.page.write
            write(node.text_content or "")
            return
        tag = node.tag or ""
        if not node.is_element_node or tag in UNSEEN or HIDDEN.search(style := _attribute(node, "style")):
            return
        # Word and many editors make a paragraph of each line, and take its margins away.
        is_tight = tag == "p" and ("Mso" in _attribute(node, "class") or bool(NO_MARGIN.search(style)))
        is_block, has_gap = tag in PARAGRAPHS or tag in BLOCKS, tag in PARAGRAPHS and not is_tight
        kept_spaces = self.keeps_spaces
        self.keeps_spaces = kept_spaces or tag in ("pre", "textarea") or bool(KEEPS_SPACES.search(style))
        if is_block:
            self.page.end_block(with_gap=has_gap)
        yield from self._content(tag, node)
        if is_block:
            self.page.end_block(with_gap=has_gap)
        self.keeps_spaces = kept_spaces

    def _content(self, tag: str, node: LexborNode) -> Iterator[LexborNode]:
        match tag:
            case "x-a":
                return self._link(node)
            case "blockquote":
                return self._quote(node)
            case "ul" | "ol":
                return self._list(node)
            case "table":
                return self._table(node)
            case "td" | "th" if self.tables and self.tables[-1]:
                return self._cell(node)
            case "tr" if self.tables:
                self.tables[-1].append([])
            case "li":
                self._mark_item(node)
            case "img":
                self._image(node)
            case "br":
                self.page.break_line()
            case "sup" if node.text(deep=False).lstrip("-−").isdigit():
                self.page.write("^")
        return _children(node)

    def _link(self, node: LexborNode) -> Iterator[LexborNode]:
        line, start = self.page.pending, len(self.page.pending)
        yield from _children(node)
        address = _attribute(node, "href").strip()
        label = "".join(piece[:LONGEST_LABEL] for piece in line[start : start + 5])
        if not re.fullmatch(r"(https?://|mailto:)\S+", address, re.IGNORECASE):
            return
        address = address.removeprefix("mailto:")
        if re.sub(r"^\w+://", "", address).rstrip("/").lower() not in label.lower():
            self.page.write(
                f" ({address})" if label.strip() or line is not self.page.pending else f" {address} "
            )

    def _quote(self, node: LexborNode) -> Iterator[LexborNode]:
        # Gmail and Apple Mail also indent with a blockquote, one that has no border.
        depth = 0 if NO_BORDER.search(_attribute(node, "style")) else 1
        self.page.quote_depth += depth
        yield from _children(node)
        self.page.end_block()
        self.page.quote_depth -= depth

    def _list(self, node: LexborNode) -> Iterator[LexborNode]:
        self.lists.append(count(_number(node, "start", default=1)) if node.tag == "ol" else None)
        yield from _children(node)
        self.lists.pop()
        self.page.marker = ""
        self.page.end_block(with_gap=not self.lists)

    def _mark_item(self, node: LexborNode) -> None:
        indent = "  " * min(len(self.lists) - 1, DEEPEST_INDENT)
        if self.lists and (numbers := self.lists[-1]):
            number = _number(node, "value", default=next(numbers))
            self.lists[-1] = count(number + 1)
            self.page.marker = f"{indent}{number}. "
        else:
            self.page.marker = f"{indent}- "

    def _image(self, node: LexborNode) -> None:
        if (source := _attribute(node, "src").strip())[:5].lower() == "data:":
            self.image_uris.append(source)
        if alternative := _attribute(node, "alt"):
            self.page.write(f" {alternative} ")

    def _table(self, node: LexborNode) -> Iterator[LexborNode]:
        """A table is written as a layout, cell under cell, and rewritten if it turns out to hold data."""
        self.tables_seen += 1
        number, lines = self.tables_seen, self.page.lines
        self.tables.append([])
        yield from _children(node)
        self.page.end_block()
        rows = [row for row in self.tables.pop() if row]
        if self.tables_seen > number or not rows:  # a table around another is a layout
            return
        if holds_data(rows):
            self.has_data_table = self.has_data_table or len(rows) > 1
            written = ["", *as_lines(rows), ""] if len(rows) > 1 else as_lines(rows)
            lines[rows[0][0].first_line :] = [(self.page.quote_depth, line) for line in written]

    def _cell(self, node: LexborNode) -> Iterator[LexborNode]:
        first_line, tables_before = len(self.page.lines), self.tables_seen
        yield from _children(node)
        self.page.end_block()
        own_lines = self.page.lines[first_line:] if self.tables_seen == tables_before else []
        cell = Cell(
            lines=[line.strip() for _, line in own_lines if line],
            first_line=first_line,
            is_header=node.tag == "th",
            columns=_number(node, "colspan", default=1),
            rows=_number(node, "rowspan", default=1),
        )
        self.tables[-1][-1].append(cell)


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return iter(node.iter(include_text=True))


def _attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""


def _number(node: LexborNode, name: str, *, default: int) -> int:
    written = _attribute(node, name).strip()
    return int(written) if re.fullmatch(r"[0-9]{1,9}", written) else default


def _quoted(text: str, depth: int) -> str:
    marks = "> " * min(depth, DEEPEST_INDENT)
    return marks + text.replace("\n", f"\n{marks}")


def _as_files(uris: list[str]) -> list[ContentFile]:
    images: list[ContentFile] = []
    for uri in dict.fromkeys(uris):
        with suppress(ValueError):
            image = parse_data_uri(uri)
            extension = mimetypes.guess_extension(image.media_type.lower()) or ""
            images.append(ContentFile(image.data, name=f"pasted-image-{len(images) + 1}{extension}"))
    return images
