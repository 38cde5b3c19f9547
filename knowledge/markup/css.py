"""Reads the rules of a page's style sheets that bear on what is seen."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode

from knowledge.markup.tree import UnreadableHtml

MOST_MATCHES = 200_000_000  # of a selector against an element
PROPERTIES = re.compile(
    r"display|(content-)?visibility|opacity|font-size|text-(decoration|indent)|vertical-align|overflow(-y)?"
    r"|(max-)?(height|width)|position|left|top|clip(-path)?|transform|transition|animation|mso-hide|color"
    r"|background(-color|-image)?"
)
ALIASES = {
    "text-decoration-line": "text-decoration",
    "overflow-y": "overflow",
    "background": "background-color",
}
# A reader brings these about, so a rule that shows something in such a state shows it.
STATE = re.compile(r":(checked|hover|focus(-within|-visible)?|target|active)\b")
ALWAYS = re.compile(r"(^|,)\s*((only\s+)?(screen|all)\s*(,|$)|not\s+print)|^\s*$")
ZERO = re.compile(r"0*\.?0+[a-z%]*")

Declared = dict[str, tuple[bool, str]]  # whether each property is !important, and its value
LinkedSheets = Callable[[str], str]  # gives the text of the sheet at an address, or none


def sheets_of(page: LexborHTMLParser, linked: LinkedSheets | None) -> list[tuple[str, str]]:
    """The text and media of each style sheet. A linked sheet that is not at hand has no text."""
    sheets = []
    for node in page.css("style, link[rel=stylesheet i]:not([disabled])"):
        if node.parent and node.parent.tag == "noscript":
            continue
        text = linked(node.attributes.get("href") or "") if node.tag == "link" and linked else node.text()
        sheets.append((text, node.attributes.get("media") or ""))
    return sheets


def rules_that_may_match(
    page: LexborHTMLParser, sheets: list[tuple[str, str]], nodes: dict[int, LexborNode]
) -> list[tuple[str, Declared]]:
    """A site's style sheet is mostly about its other pages."""
    rules = [rule for text, media in sheets for rule in _rules_in(text, media)]
    if not rules:
        return []
    names = {
        name
        for node in page.css("[class], [id]")
        for name in f"{node.attributes.get('class')} {node.attributes.get('id')}".lower().split()
    }
    rules = [
        (selector, declared)
        for selector, declared in rules
        if re.search(r"[\\(\[]", selector) or names.issuperset(re.findall(r"[.#]([\w-]+)", selector.lower()))
    ]
    if len(rules) * len(nodes) > MOST_MATCHES:
        raise UnreadableHtml("The HTML has too many style rules for its size. Split it.")
    return rules


@lru_cache(maxsize=16)  # A site's pages all link the same few.
def _rules_in(sheet: str, media: str) -> list[tuple[str, Declared]]:
    return list(_rules(tinycss2.parse_stylesheet(sheet), media))


def _rules(parsed: list[Any], media: str, depth: int = 0) -> Iterator[tuple[str, Declared]]:
    if re.fullmatch(r"\s*(only\s+)?(print|speech)\b[^,]*", media.lower()) or depth > 5:
        return
    for rule in parsed:
        if rule.type == "at-rule" and rule.content:
            if rule.lower_at_keyword in ("media", "container"):
                own = tinycss2.serialize(rule.prelude)
                inner = media if ALWAYS.search(own.lower()) else own
                yield from _rules(tinycss2.parse_rule_list(rule.content), inner, depth + 1)
            elif rule.lower_at_keyword in ("layer", "supports"):
                yield from _rules(tinycss2.parse_rule_list(rule.content), media, depth + 1)
        elif rule.type == "qualified-rule" and (declared := declarations(rule.content)):
            for selector in _selectors(rule.prelude):
                if ALWAYS.search(media.lower()) and not STATE.search(selector):
                    yield selector, declared
                elif showing := _only_what_shows(declared):
                    yield selector, showing


def _only_what_shows(declared: Declared) -> Declared:
    """What is hidden at one width, or in one state, is still there to be seen in another."""
    return {
        name: (is_important, value)
        for name, (is_important, value) in declared.items()
        if name not in ("overflow", "position", "color", "background-color", "text-decoration")
        and value not in ("none", "hidden", "collapse")
        and not ZERO.fullmatch(value)
    }


def _selectors(prelude: list[Any]) -> list[str]:
    selectors = [""]
    for token in prelude:
        if token == ",":
            selectors.append("")
        elif token.type != "comment":
            selectors[-1] += token.serialize()
    return [selector.strip() for selector in selectors if not re.search("::|:before|:after", selector)]


def declarations(block: Any) -> Declared:
    declared: Declared = {}
    for each in tinycss2.parse_blocks_contents(block, skip_comments=True):
        if each.type != "declaration":
            continue
        name = ALIASES.get(each.lower_name, each.lower_name)
        if PROPERTIES.fullmatch(name) and each.important >= declared.get(name, (False,))[0]:
            value = tinycss2.serialize(token for token in each.value if token.type != "comment")
            declared[name] = each.important, value.strip().lower()[:200]
    return declared
