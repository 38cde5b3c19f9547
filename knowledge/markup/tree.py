"""Parses HTML as a browser does, within limits, and edits the result."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from bs4 import BeautifulSoup, NavigableString, PageElement, ParserRejectedMarkup, Tag
from selectolax.lexbor import LexborHTMLParser

from support.errors import Refused

MOST_TAGS = 200_000  # each takes about a kilobyte to hold
# A parser's work and output grow with the tags that are left open, times all the tags.
MOST_STEPS, MOST_REOPENED = 200_000_000, 500_000
DEEPEST = 250
TOO_DEEP = "The HTML is nested too deeply to read."

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *HEADINGS,
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "center", "address", "form"),
    *("figure", "figcaption", "fieldset", "legend", "details", "summary", "dialog", "blockquote", "pre"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th"),
}
VOID = {"br", "hr", "img", "input", "meta", "link", "col", "wbr", "source", "area", "base"}
ELEMENTS = {
    *(BLOCKS | VOID),
    *("a", "b", "i", "u", "s", "em", "strong", "span", "font", "small", "mark", "ins", "del", "strike"),
    *("sup", "sub", "kbd", "code", "abbr", "button", "label", "colgroup", "svg", "path", "use", "title"),
    *("style", "script", "template", "picture", "nav", "noscript", "iframe", "video", "audio", "select"),
    *("option", "textarea", "tt", "big", "q", "cite", "var", "samp", "nobr"),
}
SELF_ENDING = {"p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "tfoot", "option"}
# One of these that is left open is opened again in each later paragraph.
FORMATTING = {"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
TAG_NAME = re.compile(r"<(/?)([a-z][\w:-]*)", re.IGNORECASE)
# XHTML allows these. An HTML parser would take the rest of the page for their content.
SELF_CLOSED = re.compile(r"<(title|style|script|iframe|textarea|a|span|i)(\s[^<>]*)?(?<=[\s\"'a-z])/>", re.I)


class UnreadableHtml(Refused):
    pass


def parse(html: str) -> LexborHTMLParser:
    tags = html.count("<")
    if tags > MOST_TAGS:
        raise UnreadableHtml(f"The HTML has more than {MOST_TAGS:,} tags. Split it.")
    _check_open_tags(html, tags)
    return LexborHTMLParser(SELF_CLOSED.sub(_opened_and_closed, html))


def as_soup(page: LexborHTMLParser) -> BeautifulSoup:
    """The same tree for markdownify. Every tag is closed by now, so that any parser reads it alike."""
    try:
        soup = BeautifulSoup(page.html or "", "html.parser")
    except ParserRejectedMarkup as error:
        raise UnreadableHtml("The HTML is too damaged to read.") from error
    depths = {id(soup): 0}
    for tag in soup.find_all():
        depths[id(tag)] = depths[id(tag.parent)] + 1
        if depths[id(tag)] > DEEPEST:
            raise UnreadableHtml(TOO_DEEP)
    return soup


def remove(unwanted: Iterable[PageElement]) -> None:
    """Removes the nodes all at once, because taking out one child searches through all its siblings."""
    nodes = list(unwanted)
    gone = {id(node) for node in nodes}
    for parent in {id(node.parent): node.parent for node in nodes if node.parent}.values():
        kept = [child for child in parent.contents if id(child) not in gone]
        parent.clear()
        for is_text, run in groupby(kept, lambda child: type(child) is NavigableString):
            children = list(run)
            parent.extend(["".join(map(str, children))] if is_text else children)


def attribute(tag: Tag, *names: str) -> str:
    """The value of the first of these attributes that has one."""
    for name in names:
        if value := " ".join(filter(None, tag.get_attribute_list(name))).strip():
            return value
    return ""


def words_of(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _opened_and_closed(tag: re.Match[str]) -> str:
    is_part_of_a_value = re.search(r"=[^\s\"'=]*$", (tag[2] or "")[-2000:])  # as in <a href=/help/>
    return tag[0] if is_part_of_a_value else f"<{tag[1]}{tag[2] or ''}></{tag[1]}>"


def _check_open_tags(html: str, tags: int) -> None:
    unclosed: Counter[str] = Counter()
    depth = formatting = 0
    for found in TAG_NAME.finditer(html):
        name, step = found[2].lower(), -1 if found[1] else 1
        if name in VOID or name in SELF_ENDING or unclosed[name] + step < 0:
            continue
        unclosed[name] += step
        depth += step
        formatting += step if name in FORMATTING and name != "a" else 0
        if depth * tags > MOST_STEPS or (formatting > 20 and formatting * tags > MOST_REOPENED):
            raise UnreadableHtml(TOO_DEEP)
