"""The Markdown of messages, in which a character is a mark only where it can hardly be anything else.

Support messages are full of paths, globs, sums and pasted output, from which CommonMark would drop
characters. Here backslashes, underscores, entities and angle brackets are always text.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from support import typed

BARE_LINK = "linkify"  # the markup of a link that was written as a bare address

# What must stand at the start of a line for each rule to apply.
_BLOCKS: dict[str, tuple[RuleFuncBlockType, str]] = {
    # Not a row of tildes, nor backticks before a sentence.
    "fence": (rules_block.fence, r"(?m)(`{3,}|~~~) ?[\w+#.-]* *$"),
    # Not ">= 5" or ">>> import os".
    "blockquote": (rules_block.blockquote, r">(\s|$)"),
    "hr": (rules_block.hr, r"(?m)-{3,} *$"),
    # Not a diff's "+ line", nor cron's "* * * * *" or "* 5 * * *".
    "list": (rules_block.list_block, r"[-*][ \t]+(?![-*+]\s|[\d*,/-]{1,20} \* \*)\S|\d+[.)]\s"),
    # A single "#" is more often a comment, a prompt or "number", unless it looks like a title.
    "heading": (rules_block.heading, r"#{2,6} +\S|# [^a-z\s].*\n(\n|[-*] |1\. )"),
}

_STARS = re.compile(r"\*+")
# Spaces, quotes and dashes; and Chinese, Japanese and Korean, which put no space between words.
_GAP = r"\s\"'¿¡«»\u2010-\u2027\u2e80-\uffef"
# Where one star, and where two or three, open and close emphasis. Two are seldom anything else.
_OPENS_ITALIC = re.compile(rf"(?<![^{_GAP}(\[])\*(?![\s.,;)/\\])")
_CLOSES_ITALIC = re.compile(rf"(?<![\s(/\\])\*(?:$|[{_GAP})\]]|[.,;:!?]+(?![\w/\\]))")
_OPENS_BOLD = re.compile(rf"(?<![^{_GAP}(\[])\*{{2,3}}(?![\s*,;)])|(?<=[/:>-])\*{{2,3}}(?=\w)")
_CLOSES_BOLD = re.compile(r"(?a)(?<![\s(/\\])\*{2,3}(?![\w*(])")
_ESCAPED_EMPHASIS = re.compile(r"(?<!\S)((?:\\\*){1,3})\w[^\\\n]*(?<!\s)\1")
_TILDES = re.compile("~+")
_LINK_TARGET = re.compile(r"(?i)\]\( ?<?(https?://|mailto:|/)")


def plugin(parser: MarkdownIt) -> None:
    parser.disable(["entity", "autolink", "lheading", "reference"])
    # `alt` names the blocks that a rule may interrupt.
    for name, (rule, pattern) in _BLOCKS.items():
        parser.block.ruler.at(name, _only_at(re.compile(pattern), rule), {"alt": ["paragraph", "blockquote"]})
    # A table ends at whatever may interrupt a quotation.
    parser.block.ruler.after("table", "long_row", _is_long_row, {"alt": ["blockquote"]})
    parser.inline.ruler.at("newline", _newline)
    parser.inline.ruler.at("escape", _escaped_emphasis)
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.inline.ruler.at("strikethrough", _strikethrough)
    parser.inline.ruler.at("link", _link)
    parser.core.ruler.after("block", "typed_numbers", _keep_typed_numbers)
    parser.core.ruler.push("bare_links", _link_bare_addresses)


def _only_at(pattern: re.Pattern[str], rule: RuleFuncBlockType) -> RuleFuncBlockType:
    def narrowed(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        position = state.bMarks[start] + state.tShift[start]
        return bool(pattern.match(state.src, position)) and rule(state, start, end, silent)

    return narrowed


def _is_long_row(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends a table before a row that has too many cells, which the table would drop."""
    if not silent or state.parentType != "table":
        return False
    columns = 0
    for token in reversed(state.tokens):
        if token.type == "tr_open":
            break
        columns += token.type == "inline"
    return len(escapedSplit(getLine(state, start).strip().removeprefix("|").removesuffix("|"))) > columns


def _keep_typed_numbers(state: StateCore) -> None:
    """A browser numbers a list 1., 2., 3. Lines with any other numbers become paragraphs that keep them."""
    open_lists: list[list[Token]] = []
    for token in state.tokens:
        if token.type in ("ordered_list_open", "bullet_list_open"):
            open_lists.append([token])
        elif token.type in ("list_item_open", "list_item_close"):
            open_lists[-1].append(token)
        elif token.type == "bullet_list_close":
            open_lists.pop()
        elif token.type == "ordered_list_close":
            parts = [*open_lists.pop(), token]
            numbers = [part.info + part.markup for part in parts if part.type == "list_item_open"]
            if numbers != [f"{place}." for place in range(1, len(numbers) + 1)]:
                for part in parts:
                    part.hidden = True
    state.tokens[:] = _without_hidden_lists(state.tokens)


def _without_hidden_lists(tokens: list[Token]) -> Iterator[Token]:
    for place, token in enumerate(tokens):
        if not (token.hidden and token.tag in ("ol", "li")):
            yield token
        elif token.type == "list_item_open":
            number = token.info + token.markup
            if tokens[place + 1].type == "paragraph_open":
                opening, words, closing = tokens[place + 1 : place + 4]
                opening.hidden = closing.hidden = False
                words.content = f"{number} {words.content}"
            else:
                yield Token("paragraph_open", "p", 1, block=True)
                yield Token("inline", "", 0, content=number, children=[], block=True)
                yield Token("paragraph_close", "p", -1, block=True)


def _newline(state: StateInline, silent: bool) -> bool:
    """Unlike CommonMark's rule, it keeps the next line's indent."""
    if state.src[state.pos] != "\n":
        return False
    if not silent:
        state.push("softbreak", "br", 0)
    state.pos += 1
    return True


def _escaped_emphasis(state: StateInline, silent: bool) -> bool:
    r"""The one place where a backslash is a mark: \*these stars are shown\*."""
    found = _ESCAPED_EMPHASIS.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.append_pending(found[0].replace("\\", ""))
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Stars around whole words. Those in `5*3*2`, `*.tmp` and `**/build/**` are text."""
    stars = _STARS.match(state.src, state.pos, state.posMax)
    if silent or not stars:
        return False
    count = len(stars[0])
    patterns = (_OPENS_ITALIC, _CLOSES_ITALIC) if count == 1 else (_OPENS_BOLD, _CLOSES_BOLD)
    opens, closes = (bool(pattern.match(state.src, state.pos)) for pattern in patterns)
    if count > 3 or not (opens or closes):
        state.append_pending(stars[0])
        state.pos = stars.end()
        return True
    rules_inline.emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[-count:]:
        delimiter.open, delimiter.close = opens, closes
    return True


def _strikethrough(state: StateInline, silent: bool) -> bool:
    """Two tildes around whole words. Those in `a~~b`, `~~/bin` and a compiler's `^~~~~` are text."""
    tildes = _TILDES.match(state.src, state.pos, state.posMax)
    if silent or not tildes:
        return False
    before, after = state.src[max(state.pos - 1, 0) : state.pos], state.src[tildes.end() : tildes.end() + 1]
    opens = not (before.isalnum() or after.isspace()) and before != "^" and after not in ("", "/")
    closes = not (after.isalnum() or before.isspace()) and before not in ("", "^")
    if len(tildes[0]) != 2 or not (opens or closes):
        state.append_pending(tildes[0])
        state.pos = tildes.end()
        return True
    rules_inline.strikethrough.tokenize(state, silent)
    state.delimiters[-1].open, state.delimiters[-1].close = opens, closes
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """A link has a label and leads to the web or to mail. `handlers[0](event)` is text."""
    if state.src[state.pos] != "[":
        return False
    label_end = state.md.helpers.parseLinkLabel(state, state.pos, True)
    has_both_parts = label_end > state.pos + 1 and _LINK_TARGET.match(state.src, label_end)
    return bool(has_both_parts) and rules_inline.link(state, silent)


def _link_bare_addresses(state: StateCore) -> None:
    for block in state.tokens:
        if block.children:
            block.children = list(_with_links(block.children))


def _with_links(tokens: list[Token]) -> Iterator[Token]:
    is_in_link = False
    for token in tokens:
        if token.tag == "a":
            is_in_link = token.nesting == 1
        if token.type != "text" or is_in_link:
            yield token
            continue
        for part, target in typed.split_at_links(token.content):
            words = Token("text", "", 0, content=part)
            if target:
                yield Token("link_open", "a", 1, attrs={"href": target}, markup=BARE_LINK)
                yield words
                yield Token("link_close", "a", -1, markup=BARE_LINK)
            else:
                yield words
