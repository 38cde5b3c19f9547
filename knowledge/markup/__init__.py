"""HTML and Markdown as the article that a person sees. docs/importing.md has the rules."""

import re

from knowledge.markup import components, embedded, remarks
from knowledge.markup.html import Seen
from knowledge.markup.tree import UnreadableHtml

__all__ = ["Seen", "UnreadableHtml", "as_seen", "read_markdown"]

# Most bodies have none of these, and are not scanned.
MAY_DIFFER = re.compile(r"<[!a-zA-Z]|\{|%%|\]:|===|!!!|\?\?\?|from ['\"]@")


def read_markdown(text: str) -> Seen:
    """Removes comments and hidden text, and turns HTML and tabs into Markdown. Code stays as it is."""
    if not MAY_DIFFER.search(text):
        return Seen(text)
    shelf = remarks.Shelf()
    text, had_comments = remarks.remove_comments(text.replace("\r\n", "\n"), shelf)
    seen = embedded.rewrite(components.rewrite(text), shelf)
    return Seen(shelf.restore(seen.text), had_comments or seen.left_out)


def as_seen(body: str) -> str:
    """A stored body as customers and the AI get it. Admin keeps the author's own text."""
    try:
        return read_markdown(body).text
    except UnreadableHtml:  # There is no telling what its HTML hides.
        return read_markdown(body.partition("<")[0]).text
