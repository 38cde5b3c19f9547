"""Parsed Markdown as plain text."""

from textwrap import indent
from urllib.parse import unquote

from django.conf import settings
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from support.markdown.dialect import BARE_LINK


def write(tokens: list[Token]) -> str:
    return _join(SyntaxTreeNode(tokens), "\n\n")


def _join(node: SyntaxTreeNode, separator: str = "") -> str:
    return separator.join(map(_text, node.children))


def _text(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "fence" | "code_block":
            return node.content.rstrip("\n")
        case "softbreak":
            return "\n"
        case "hr":
            return "---"
        case "s":  # Without its marks, an old price would read as the price.
            return f"~~{_join(node)}~~"
        case "link":
            return _link(node)
        case "blockquote":
            return indent(_join(node, "\n\n"), "> ", lambda line: True)
        case "bullet_list" | "ordered_list" | "table" | "thead" | "tbody":
            return _join(node, "\n")
        case "list_item":
            marker = f"{node.info}. " if node.info else "- "
            return marker + indent(_join(node, "\n"), " " * len(marker)).lstrip(" ")
        case "tr":
            return _join(node, " | ")
        case _:
            return _join(node)


def _link(node: SyntaxTreeNode) -> str:
    label, address = _join(node), str(node.attrs["href"]).removeprefix("mailto:")
    if node.markup == BARE_LINK or unquote(label) == unquote(address):
        return label
    is_on_this_site = address.startswith("/") and not address.startswith("//")
    return f"{label} ({settings.SITE_URL if is_on_this_site else ''}{address})"
