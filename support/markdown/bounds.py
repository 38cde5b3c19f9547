"""Keeps the time and the output of a parse in proportion to the text.

Markdown can ask for far more than it spells out: a table pads its short rows, a reference link repeats its
address, and each quotation may scan all the lines below it. So a parse has a budget, and stops when it is
spent.
"""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# A text may take this many steps and one more for each character, and make as many blocks.
BASE_BUDGET = 500
LINK_CHARACTERS_A_STEP = 8


class _TooCostly(Exception):
    pass


def parse(parser: MarkdownIt, text: str) -> list[Token] | None:
    """The text's tokens, or None if it is over its budget. The parser must use `plugin`."""
    try:
        return parser.parse(text, {"budget": BASE_BUDGET + len(text), "steps": 0})
    except _TooCostly:
        return None


def plugin(parser: MarkdownIt) -> None:
    # `alt` also runs the rule wherever the parser looks ahead for the end of a block, or of a table.
    everywhere = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "block_bounds", _check_block, {"alt": everywhere})
    parser.inline.ruler.after("text", "inline_bounds", _check_mark)
    parser.core.ruler.push("output_bounds", _check_output)


def _check_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    _spend(state, 1)
    # At its nesting limit the parser would drop the rest of the text. A list takes two levels at once.
    if len(state.tokens) > state.env["budget"] or state.level + 2 >= state.md.options.maxNesting:
        raise _TooCostly
    return False


def _check_mark(state: StateInline, silent: bool) -> bool:
    # Only a link makes the parser look ahead, and its address may be scanned again for each bracket.
    if state.src[state.pos] == "[":
        _spend(state, 4)
    return False


def _check_output(state: StateCore) -> None:
    for block in state.tokens:
        for token in block.children or ():
            if token.level > state.md.options.maxNesting:
                raise _TooCostly
            if token.type == "link_open":
                characters = sum(len(str(value)) for value in token.attrs.values())
                _spend(state, characters // LINK_CHARACTERS_A_STEP)


def _spend(state: StateBlock | StateInline | StateCore, steps: int) -> None:
    state.env["steps"] += steps
    if state.env["steps"] > state.env["budget"]:
        raise _TooCostly
