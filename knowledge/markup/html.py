"""HTML as the Markdown of what a person sees in a browser."""

import re
from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag

from knowledge.markup import panels, styles, tree, unseen
from knowledge.markup.converter import Converter
from knowledge.markup.css import LinkedSheets
from knowledge.markup.tree import UnreadableHtml, attribute

NOT_CONTENT = (
    "script, style, template, noscript, noframes, noembed, iframe, datalist, canvas, xml, "
    ".linenos, .headerlink, .hash-link"
)
NAVIGATION = "nav, [role=navigation]"
FURNITURE = "body > :is(header, footer, aside), [role=banner], [role=contentinfo]"


@dataclass(frozen=True)
class Seen:
    text: str
    left_out: bool = False  # whether it had hidden text


@dataclass(frozen=True)
class Page:
    title: str
    body: Seen
    url: str
    language: str


def read_fragment(html: str, base_url: str = "") -> Seen:
    """An article's body alone. Its links and pictures are relative to `base_url`."""
    return write(open_page(html), Converter(size=len(html), base_url=base_url, images_url=base_url))


def read_page(html: str, linked: LinkedSheets | None = None) -> Page:
    """A whole page, without what the site puts around its article."""
    page = open_page(html, linked)
    url = _web_address(page, "link[rel=canonical i]") or _web_address(page, "meta[property='og:url']")
    base = _web_address(page, "base[href]", relative_to=url)
    articles = [each for each in page.find_all("article") if not unseen.is_hidden(each)]
    content = articles[0] if len(articles) == 1 else _first_seen(page, "main, [role=main]") or page
    heading = _first_seen(content, "h1") or _first_seen(page, "h1") or page.select_one("title:not(svg *)")
    left_out = bool(heading and unseen.remove_unseen(heading))
    title = Converter(size=0).plain(heading) if heading else ""
    tree.remove([*page.select(FURNITURE), *filter(None, [heading])])
    # A picture's relative path is kept, since the file may have been saved beside the page.
    body = write(content, Converter(size=len(html), base_url=base or url, images_url=base))
    language = attribute(page.html, "lang", "xml:lang") if page.html else ""
    return Page(title, Seen(body.text, body.left_out or left_out), url, language)


def open_page(html: str, linked: LinkedSheets | None = None) -> BeautifulSoup:
    """Parses a page, opens its panels, and notes on each element how it looks."""
    parsed = tree.parse(html)
    try:
        styles.mark_looks(parsed, linked)
    except RecursionError:
        raise UnreadableHtml(tree.TOO_DEEP) from None
    for node in reversed(parsed.css(NOT_CONTENT)):
        node.decompose()
    page = tree.as_soup(parsed)
    panels.unfold(page)
    tree.remove(page.select(NAVIGATION))  # only now, since tabs may stand in it
    return page


def write(content: Tag, converter: Converter, first_level: int = 2) -> Seen:
    tree.remove(content.select("head, title:not(svg *)"))
    left_out = unseen.remove_unseen(content)
    panels.mark_ends(content)
    panels.name_labels(content, first_level)
    try:
        return Seen(converter.write(content).strip(), left_out)
    except RecursionError:
        raise UnreadableHtml(tree.TOO_DEEP) from None


def _first_seen(tag: Tag, selector: str) -> Tag | None:
    return next((each for each in tag.select(selector) if not unseen.is_hidden(each)), None)


def _web_address(page: BeautifulSoup, selector: str, relative_to: str = "") -> str:
    tag = page.select_one(selector)
    try:
        address = urljoin(relative_to, attribute(tag, "href", "content")) if tag else ""
    except ValueError:
        return ""
    return address if re.match(r"(?i)https?://", address) else ""
