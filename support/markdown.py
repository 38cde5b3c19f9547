"""Markdown from customers, staff, articles and the model, as HTML that is safe in any page."""

import re

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# No raw HTML, and no images: a remote one would tell its host who read the ticket.
_parser, _typed_parser = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable(["image", *rules])
    for rules in ([], ["escape", "lheading", "reference"])
)


def render(text: str, *, as_typed: bool = False) -> SafeString:
    """`as_typed` is for customers, whose backslashes are in paths and whose “--” starts a signature."""
    html = nh3.clean(
        (_typed_parser if as_typed else _parser).render(text),
        url_schemes={"http", "https", "mailto"},
        link_rel="nofollow noopener noreferrer",
    )
    return mark_safe(html)


def escape(text: str) -> str:
    """Plain text that reads the same inside a line of Markdown."""
    return re.sub(r"([\\`*_\[\]<>&])", r"\\\1", text)
