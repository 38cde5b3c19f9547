"""Reads the HTML that stands in Markdown. A tag that is only spoken of, as in “use <p>”, stays as text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from bs4 import NavigableString

from knowledge.markup import html
from knowledge.markup.converter import Converter
from knowledge.markup.html import Seen
from knowledge.markup.remarks import Shelf
from knowledge.markup.tree import BLOCKS, MOST_TAGS, VOID, UnreadableHtml

TAG = re.compile(r"""<(/?)([a-zA-Z][\w-]*)((?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?/?)>""")
# These change what their words mean, wherever they stand.
TELLING = {"s", "del", "strike", "sup", "sub", "kbd", "template", "details"}
KNOWN = {
    *(BLOCKS | VOID | TELLING),
    *("a", "b", "i", "u", "em", "strong", "span", "font", "small", "mark", "ins", "code", "abbr", "button"),
    *("label", "colgroup", "svg", "path", "use", "title", "style", "script", "picture", "nav"),
}
HIDES = re.compile(r"(?i)\shidden\b|display\s*:\s*['\"]?none|visibility\s*:\s*['\"]?hidden|\bd-none\b")
HAS_A_LOOK = re.compile(r"(?i)\s(style|class|className|id|onclick)\s*=|\shidden\b|\shref=.?(https?|mailto):")
# Their text is laid out by HTML's rules. In any other element it is still Markdown.
FLOWING = {"td", "th", "_cell", "p", "li", "dt", "dd", "summary", "caption", "_inline", "ul", "ol"}


@dataclass
class _Tag:
    found: re.Match[str]
    name: str
    closer: "_Tag | None" = None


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
        start = tag.found.start()
        if tag.found[1] or start < position:
            continue
        opens_line = not text[max(start - 40, 0) : start].rpartition("\n")[2].strip()
        if tag.closer and _is_meant(tag, opens_line):
            position = tag.closer.found.end()
        elif tag.name == "img" and "src" in tag.found[3].lower():
            position = tag.found.end()
        elif tag.name == "br" and re.match(r"[ \t]*\n", text[tag.found.end() : tag.found.end() + 9]):
            position = tag.found.end()
            yield start, position, ""
            continue
        elif HIDES.search(tag.found[3]) and tag.name not in VOID and not tag.found[3].endswith("/"):
            # It was left open. A browser would hide all the rest; within a sentence, the paragraph will do.
            end = -1 if opens_line else text.find("\n\n", start)
            position = len(text) if end < 0 else end
            yield start, position, f"<span hidden>{escape(text[start:position])}</span>"
            continue
        else:
            continue
        yield start, position, _source(text[start:position])


def _is_meant(tag: _Tag, opens_line: bool) -> bool:
    if tag.name not in KNOWN or tag.name == "script":
        return bool(HIDES.search(tag.found[3]))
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
    return tags


def _source(element: str) -> str:
    """As plain HTML: without JSX's spellings, its indent, or what only looks like a tag."""
    closed = Counter(found[2].lower() for found in TAG.finditer(element) if found[1])
    parts, position, indent = [], 0, 0
    for found in TAG.finditer(element):
        if found[2].lower() not in KNOWN and not closed[found[2].lower()]:
            continue
        between = element[position : found.start()]
        parts += [
            re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", between).replace("<", "&lt;"),
            _without_jsx(found[0]),
        ]
        position = found.end()
        if found[2].lower() in ("pre", "code"):
            indent = 0
        elif first_line := re.compile(r"(?:[ \t]*\n)+([ \t]*)").match(element, position):
            indent = len(first_line[1])
    return "".join(parts)


def _without_jsx(tag: str) -> str:
    def as_css(style: re.Match[str]) -> str:
        names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", style[1])
        return 'style="{}"'.format(re.sub(r"['\"]", "", names).replace(",", ";"))

    return re.sub(r"style=\{\{([^{}]*)\}\}", as_css, tag).replace(" className=", " class=")
