"""Markdown from customers, staff, articles and the model, as HTML that is safe in any page."""

import re

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# No raw HTML, and no images: a remote one would tell its host who read the ticket.
_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


def render(text: str) -> SafeString:
    html = nh3.clean(
        _parser.render(text),
        url_schemes={"http", "https", "mailto"},
        link_rel="nofollow noopener noreferrer",
    )
    return mark_safe(html)


def escape(text: str) -> str:
    """Plain text that reads the same inside a line of Markdown."""
    return re.sub(r"([\\`*_\[\]<>&])", r"\\\1", text)
