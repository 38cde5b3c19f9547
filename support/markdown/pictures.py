"""An article shows only the pictures that we store. A remote one would tell its host who is reading."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

FOLDER = "images"
# The address is relative, so it holds both beside an article's page and beside its file in a product folder.
STORED = re.compile(rf"{FOLDER}/([0-9a-f]{{32}}\.(?:png|jpeg|gif|webp))")
REMOTE = re.compile(r"(?i)(https?:)?//")


def plugin(parser: MarkdownIt) -> None:
    parser.enable("image")
    parser.core.ruler.push("stored_pictures", _replace_other_pictures)


def _replace_other_pictures(state: StateCore) -> None:
    for block in state.tokens:
        if block.children:
            block.children = list(_replaced(block.children))


def _replaced(tokens: list[Token]) -> Iterator[Token]:
    """A remote picture becomes a link to it, and a missing one becomes its description."""
    is_in_link = False
    for token in tokens:
        if token.tag == "a":
            is_in_link = token.nesting == 1
        address = str(token.attrs.get("src", ""))
        if token.type != "image" or STORED.fullmatch(address):
            yield token
        elif REMOTE.match(address) and not is_in_link:
            yield Token("link_open", "a", 1, attrs={"href": address})
            words = _("Picture: %(words)s") % {"words": token.content} if token.content else _("Picture")
            yield Token("text", "", 0, content=words)
            yield Token("link_close", "a", -1)
        else:
            yield Token("text", "", 0, content=token.content)
