"""Writes struck-out and raised text so that it is never read as the plain figure beside it."""

import re
from itertools import groupby

from bs4 import PageElement, Tag

from knowledge.markup.tree import BLOCKS

# Unicode sets these apart for a program's own use. They stand for ~~ until its neighbours are known.
START, END = "\ufdd0", "\ufdd1"
LONGEST_STRUCK = 300
PANEL_END = "* * *"  # a rule, where a tab ends and the text for everyone goes on
RAISED = str.maketrans("0123456789+-−()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def struck(text: str) -> str:
    if len(text) > LONGEST_STRUCK:  # A passage may end at any sentence, and each part needs its marks.
        text = re.sub(r"(?<=[a-z]{2}[.!?]) (?=[A-Z])", f"{END} {START}", text)
    return re.sub(r"\S(.*\S)?", rf"{START}\g<0>{END}", text)


def wrap_runs(block: Tag) -> None:
    """Puts each run of text between the block's own blocks in an element that is written as struck out."""

    def is_block(node: PageElement) -> bool:
        return isinstance(node, Tag) and bool(node.name in BLOCKS or node.find(BLOCKS))

    runs = [(are_blocks, list(run)) for are_blocks, run in groupby(block.contents, is_block)]
    block.clear()
    for are_blocks, run in runs:
        if are_blocks or not any(node.text.strip() for node in run):
            block.extend(run)
        else:
            block.append(wrapper := Tag(name="x-struck"))
            wrapper.extend(run)


def raised(text: str) -> str:
    """10² must not become 102, nor 14 with a footnote mark 141."""
    if re.fullmatch(r"[\d\s,+−()n-]*", text) and not re.match(r",\d", text):
        return text.translate(RAISED).replace(",", "˒")
    # Cents, ordinals, trade marks and bracketed footnotes read rightly as they are.
    return f"^({text.strip()})" if re.match(r"[*_]*\d|[kmxb]$", text) else text


def finish(text: str) -> str:
    """Markdown takes ~~ for a mark only beside a gap, and a gap keeps two prices apart."""
    text = re.sub(rf"(?<=[^\W_]|{END})(?={START})|(?<={END})(?=[^\W_]|[$€£¥])", " ", text)
    return text.replace(START, "~~").replace(END, "~~")
