"""Markdown as HTML that is safe in any page, or as plain text.

Articles are CommonMark. Messages from staff and the model are in a dialect that loses no typed character.
A text that would cost more than its length warrants is shown as typed. Customers' text is never Markdown:
see `support.typed`.
"""

import re
from collections import Counter
from html import unescape
from urllib.parse import unquote

import nh3
from django.utils.html import strip_tags
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from markdown_it import MarkdownIt

from support import typed
from support.markdown import bounds, dialect, pictures, plain

_MARK_OR_ADDRESS = re.compile(r"(?i)[*`\[\]@]|~~|://|www\.")
_OPENS_BLOCK = re.compile(r"[-|:]+|>|#+|\d+[.)]")
# Control characters, and those that reverse the text after them.
_UNSEEN = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def _parser() -> MarkdownIt:
    # No raw HTML, and no images: a remote one would tell its host who read the ticket.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    return parser.enable(["table", "strikethrough"]).disable("image")


_articles = _parser().use(pictures.plugin).use(bounds.plugin)
_messages = _parser().use(dialect.plugin).use(bounds.plugin)


def render(text: str) -> SafeString:
    return _render(_messages, text)


def render_article(text: str) -> SafeString:
    return _render(_articles, text)


def render_article_page(text: str, *, folder: str) -> SafeString:
    """`folder` is the address that its pictures are relative to. The widget shows a page at another one."""
    html = render_article(text).replace(
        f'<img src="{pictures.FOLDER}/', f'<img src="{folder}{pictures.FOLDER}/'
    )
    # What scrolls sideways must be within the keyboard's reach.
    return mark_safe(re.sub("<(pre|table)>", r'<\1 tabindex="0">', _with_anchors(html)))


def to_plain_text(text: str) -> str:
    """Returns a message without its marks. Links keep their addresses, and lists and tables their shape."""
    tokens = bounds.parse(_messages, text)
    return text if tokens is None else plain.write(tokens)


def link_targets(text: str) -> set[str]:
    """Where the text's Markdown links lead, whether it is shown as a message or as an article."""
    if "[" not in text and "<" not in text:  # Every link starts with one, and most texts have none.
        return set()
    return {
        str(token.attrs["href"])
        for parser in (_messages, _articles)
        for block in bounds.parse(parser, text) or ()
        for token in block.children or ()
        if token.type == "link_open" and token.markup != dialect.BARE_LINK
    }


def escape(text: str) -> str:
    """Makes plain text read the same inside a line of a message. If it holds a mark, it becomes code."""
    return _as_code(text) if re.search(r"[*`]|\]\(", text) else text


def inert(value: str) -> str:
    """Makes a service's or a model's value one line of a message, in which nothing is a mark or a link.

    Only a word that could be one becomes code, so amounts, dates, phone numbers and names stay as they are.
    """
    words = _UNSEEN.sub(" ", value).split()
    return " ".join(
        _as_code(word)
        if _MARK_OR_ADDRESS.search(word) or (not place and _OPENS_BLOCK.fullmatch(word))
        else word
        for place, word in enumerate(words)
    )


def _with_anchors(html: str) -> str:
    """Lets `[text](#a-heading)` lead to its heading. The prefix keeps clear of the page's own ids."""
    seen: Counter[str] = Counter()

    def anchor(words: str) -> str:
        return f"section-{slugify(unescape(words), allow_unicode=True)}"

    def with_id(heading: re.Match[str]) -> str:
        name = anchor(strip_tags(heading[2]))
        number = f"-{seen[name]}" if seen[name] else ""
        seen[name] += 1
        return f'<{heading[1]} id="{name}{number}">{heading[2]}</{heading[1]}>'

    html = re.sub(r"(?s)<(h[1-6])>(.*?)</\1>", with_id, html)
    return re.sub(r'<a href="#([^"]+)"', lambda link: f'<a href="#{anchor(unquote(link[1]))}"', html)


def _as_code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{ticks}{space}{text}{space}{ticks}"


def _render(parser: MarkdownIt, text: str) -> SafeString:
    tokens = bounds.parse(parser, text)
    if tokens is None:
        return typed.render(text)
    html = parser.renderer.render(tokens, parser.options, {})
    return mark_safe(nh3.clean(html, url_schemes={"http", "https", "mailto"}, link_rel=typed.LINK_REL))
