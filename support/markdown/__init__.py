"""Markdown as HTML that is safe in any page, or as plain text.

Articles are CommonMark. Messages from staff and the model are in a dialect that loses no typed character.
A text that would cost more than its length warrants is shown as typed. Customers' text is never Markdown:
see `support.typed`.
"""

import re

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from support import typed
from support.markdown import bounds, dialect, pictures, plain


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
    if not re.search(r"[*`]|\]\(", text):
        return text
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{ticks}{space}{text}{space}{ticks}"


def _render(parser: MarkdownIt, text: str) -> SafeString:
    tokens = bounds.parse(parser, text)
    if tokens is None:
        return typed.render(text)
    html = parser.renderer.render(tokens, parser.options, {})
    return mark_safe(nh3.clean(html, url_schemes={"http", "https", "mailto"}, link_rel=typed.LINK_REL))
