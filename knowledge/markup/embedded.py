"""Reads the HTML that stands in Markdown. A tag that is only spoken of, as in “use <p>”, stays as text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from bs4 import NavigableString

from knowledge.markup import html
from knowledge.markup.converter import Converter
from knowledge.markup.html import Seen
from knowledge.markup.remarks import Shelf
from knowledge.markup.tree import BLOCKS, ELEMENTS, MOST_TAGS, SELF_ENDING, VOID, UnreadableHtml

TAG = re.compile(r"""<(/?)([a-zA-Z][\w-]*)((?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?/?)>""")
XML_WITH_AN_HTML_NAME = re.compile(
    r"(?i)<(address|template|section|header|form)>[^\s<]++</\1>"
    r"|<table\b[^<>]*+>[^<]*+<(?!t[rdh]|tbody|tfoot|caption|col(group)?\b)"
)
NEXT_TAG = re.compile(r"\s*<")
# These change what their words mean, wherever they stand.
TELLING = {"s", "del", "strike", "sup", "sub", "kbd", "template", "details"}
HIDING_STYLE = r"display\s*:\s*['\"]?none|visibility\s*:\s*['\"]?hidden"
HIDES = re.compile(rf"(?i)\shidden\b|\bd-none\b|{HIDING_STYLE}")
# In XML, hidden="true" is only a setting.
HIDES_ANY_TAG = re.compile(rf"(?i)^\s+hidden\s*$|class(name)?=[^=]*\b(hidden|d-none)\b|{HIDING_STYLE}")
INTRODUCES_A_SNIPPET = re.compile(r"(?i)\b(paste|snippet|html|markup|(this|following) (code|tag))\b.*:\s*\Z")
HAS_A_LOOK = re.compile(r"(?i)\s(style|class|className|id|onclick)\s*=|\shidden\b|\shref=.?(https?|mailto):")
# Their text is laid out by HTML's rules. In any other element it is still Markdown.
FLOWING = {"td", "th", "_cell", "p", "li", "dt", "dd", "summary", "caption", "_inline", "ul", "ol"}


@dataclass
class _Tag:
    found: re.Match[str]
    name: str
    closer: "_Tag | None" = None
    holds_hidden_text: bool = False


class _MarkdownKeeper(Converter):
    def process_text(self, el: NavigableString, parent_tags: Any = None) -> str:
        is_markdown = parent_tags.isdisjoint(FLOWING) or re.search(r"\S[ \t]*\n[ \t]*\n", el)
        return str(el) if is_markdown else super().process_text(el, parent_tags)

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return text


def rewrite(text: str, shelf: Shelf) -> Seen:
    if text.count("<") > MOST_TAGS:
        raise UnreadableHtml(f"The HTML has more than {MOST_TAGS:,} tags. Split it.")
    text = "\n".join(map(_without_breaks, text.split("\n")))
    text = re.sub("&lt;", lambda found: shelf.keep_whole(found[0]), text)  # or it would become a tag
    parts, position = [], 0
    for start, end, source in _elements(text):
        parts += [_as_text(text[position:start], shelf), source]
        position = end
    if not parts:
        return Seen(text)
    source = "".join(["<body>", *parts, _as_text(text[position:], shelf)])
    seen = html.write(html.open_page(source), _MarkdownKeeper(size=len(text)), first_level=4)
    return Seen(re.sub(r"\n([ \t]*\n){2,}", "\n\n", seen.text), seen.left_out)


def _without_breaks(line: str) -> str:
    """A row of a Markdown table has no other way to break a line, and must stay one line."""
    if "<" not in line or not line.lstrip().startswith("|"):
        return line
    return re.sub(r"(?i)([.,:;!?]?) ?(?:<br ?/?> ?)+", lambda found: f"{found[1] or ';'} ", line)


def _as_text(markdown: str, shelf: Shelf) -> str:
    # An entity is for the Markdown renderer to read.
    return re.sub(r"[<&]", lambda found: shelf.keep_whole(found[0]), markdown)


def _elements(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each outermost element that is meant as HTML starts and ends, and its source."""
    tags, position = _pair(text), 0
    for tag in tags:
        start, end = tag.found.start(), (tag.closer or tag).found.end()
        if tag.found[1] or start < position:
            continue
        opens_line = not text[max(start - 40, 0) : start].rpartition("\n")[2].strip()
        is_picture = tag.name == "img" and "src" in tag.found[3].lower()
        if _is_sample(tag, text):
            position = end
        elif is_picture or (tag.closer and _is_meant(tag, opens_line)):
            position = end
            yield start, end, _source(text[start:end])
        elif tag.name == "br" and re.match(r"[ \t]*\n", text[end : end + 9]):
            position = end
            yield start, end, ""
        elif _hides(tag) and tag.name not in VOID and not tag.found[3].endswith("/"):
            # It was left open. A browser would hide all the rest; within a sentence, the paragraph will do.
            end = -1 if opens_line else text.find("\n\n", start)
            position = len(text) if end < 0 else end
            yield start, position, f"<span hidden>{escape(text[start:position])}</span>"


def _hides(tag: _Tag) -> bool:
    attributes = tag.found[3]
    if not (tag.closer or "=" in attributes):  # as in the placeholder <path to the hidden folder>
        return tag.name in ELEMENTS and attributes.strip().lower() == "hidden"
    return bool((HIDES if tag.name in ELEMENTS else HIDES_ANY_TAG).search(attributes))


def _is_sample(tag: _Tag, text: str) -> bool:
    """Whether the element is XML, whose <table> is not HTML's, or a snippet to paste. Neither hides text."""
    start, end = tag.found.span()
    if tag.holds_hidden_text:
        return False
    if XML_WITH_AN_HTML_NAME.match(text, start):
        return True
    if tag.name in (*TELLING, "table", "img"):
        return False
    if tag.closer and tag.name not in (*ELEMENTS, "html", "body"):
        return _is_xml(tag.found[2]) and bool(NEXT_TAG.match(text, end))
    return bool(INTRODUCES_A_SNIPPET.search(text, max(start - 100, 0), start))


def _is_xml(name: str) -> bool:
    """MDX's components start with a capital, and a page's own elements have a hyphen."""
    return name.lower() not in ELEMENTS and name[0].islower() and "-" not in name


def _is_meant(tag: _Tag, opens_line: bool) -> bool:
    if tag.name not in ELEMENTS or tag.name == "script":
        return _hides(tag)
    if tag.closer and tag.closer.found.start() == tag.found.end() and tag.name != "i":
        return False  # An empty one is a snippet to paste.
    is_block = tag.name in BLOCKS or tag.name == "style"
    return tag.name in TELLING or (is_block and opens_line) or bool(HAS_A_LOOK.search(tag.found[3]))


def _pair(text: str) -> list[_Tag]:
    tags = [_Tag(found, found[2].lower()) for found in TAG.finditer(text)]
    unclosed: dict[str, list[_Tag]] = {}
    for tag in tags:
        if not tag.found[1] and tag.name not in VOID and not tag.found[3].endswith("/"):
            unclosed.setdefault(tag.name, []).append(tag)
        elif tag.found[1] and unclosed.get(tag.name):
            unclosed[tag.name].pop().closer = tag
    hiding = [tag.found.start() for tag in tags if tag.name == "style" or _hides(tag)]
    for tag in tags:
        end = (tag.closer or tag).found.end()
        tag.holds_hidden_text = bisect_left(hiding, tag.found.start()) < bisect_left(hiding, end)
    return tags


def _source(element: str) -> str:
    """The element as plain HTML, without JSX's spellings, its indent, or what only looks like a tag."""
    closed = {found[2].lower() for found in TAG.finditer(element) if found[1]}
    hiding = {tag.name for tag in _pair(element) if _hides(tag)}
    parts, position, indent = [], 0, 0
    for found in TAG.finditer(element):
        if found[2].lower() not in hiding and _is_text(found, is_closed=found[2].lower() in closed):
            continue
        between = re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", element[position : found.start()])
        parts += [between.replace("<", "&lt;"), _without_jsx(found[0])]
        position = found.end()
        if found[2].lower() in ("pre", "code"):
            indent = 0
        elif first_line := re.compile(r"(?:[ \t]*\n)+([ \t]*)").match(element, position):
            indent = len(first_line[1])
    return "".join(parts)


def _is_text(tag: re.Match[str], *, is_closed: bool) -> bool:
    """Whether a tag within HTML is a piece of XML, or a placeholder such as <path>."""
    name = tag[2].lower()
    if is_closed:
        return _is_xml(tag[2])
    return name not in ELEMENTS or not (tag[3] or name in (*SELF_ENDING, "br", "hr", "wbr", "col"))


def _without_jsx(tag: str) -> str:
    def as_css(style: re.Match[str]) -> str:
        names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", style[1])
        return 'style="{}"'.format(re.sub(r"['\"]", "", names).replace(",", ";"))

    return re.sub(r"style=\{\{([^{}]*)\}\}", as_css, tag).replace(" className=", " class=")
