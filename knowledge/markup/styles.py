"""Works out what a page's styles hide, strike out or raise, and notes it on each element as its look."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from knowledge.markup import css
from knowledge.markup.css import STATE, ZERO, Declared, LinkedSheets

LOOK = "data-proofdesk-look"
GONE, STRUCK, RAISED = "gone", "struck", "raised"
SPOKEN = "spoken"  # only by a screen reader
# These pass down to the children, which may undo them.
INVISIBLE, VISIBLE, TINY, SIZED = "invisible", "visible", "tiny", "sized"
WHITE_ON_WHITE, COLOURED = "white-on-white", "coloured"

# The style sheet that defines these is seldom saved with the page.
CLASSES = {
    GONE: re.compile(
        r"((is|u|uk|w3|ng|tw|js|slds|pf-v\d-u)-|!)?(hidden|hide|d-none|display-?none)!?"
        r"|govuk-!-display-none|hidden-xs-up|hidden-xl-down"
    ),
    INVISIBLE: re.compile(r"(is-|tw-)?invisible"),
    SPOKEN: re.compile(r"sr-only|(govuk-)?visually-?hidden|screen-?reader-(text|only)"),
    STRUCK: re.compile(r"(text-(decoration-)?|tw-)?(line-through|strike(d|-?through|-?out)?|struck(-out)?)"),
}
AT_ANOTHER_WIDTH = re.compile(
    r"d-(sm|md|lg|x+l)-(?!none).+|((max-|min-)?(sm|md|lg|\d?xl|\[.+\])|[\w-]*hover):(tw-)?"
    r"(block|flex|grid|inline|table|contents|visible).*"
)
# Bootstrap's folded panel. Foundation and daisyUI give the same class to things that are seen.
COLLAPSED = ".collapse:not(.show, .in, .row, [class*='-block'], [class*='-flex'], :has(.collapse-title))"
OPENS_BY_CLASS = ":is([data-target^='.'], [data-bs-target^='.']):not([class*=navbar])"
WHITE = re.compile(r"white|#fff(fff)?|rgb\(255[, ]+255[, ]+255\)")
FAR_AWAY = re.compile(r"-\d{3,}(?<!-[1-8]\d\d)(\.\d+)?[a-z]*")

Rank = tuple[bool, int, int, int, int]


def mark_looks(page: LexborHTMLParser, linked: LinkedSheets | None) -> None:
    nodes = {node.mem_id: node for node in page.css("html, body, body *")}
    styles: dict[int, dict[str, tuple[Rank, str]]] = defaultdict(dict)

    def apply(node: LexborNode, declared: Declared, weight: tuple[int, int, int, int]) -> None:
        style = styles[node.mem_id]
        for name, (is_important, value) in declared.items():
            if name not in style or (is_important, *weight) >= style[name][0]:
                style[name] = (is_important, *weight), value

    if not page.css_first(OPENS_BY_CLASS):
        for node in page.css(COLLAPSED):
            apply(node, {"display": (False, "none")}, (0, 0, 0, 0))
    sheets = css.sheets_of(page, linked)
    for selector, declared in css.rules_that_may_match(page, sheets, nodes):
        weight = _specificity(selector)
        for node in _matches(page, STATE.sub("", selector)):
            apply(node, declared, weight)
    knows_classes = bool(sheets) and all(text for text, _ in sheets)
    on_white: set[int] = set()
    for key, node in nodes.items():
        attributes = node.attributes
        if inline := attributes.get("style"):
            apply(node, css.declarations(inline), (1, 0, 0, 0))
        style = {name: value for name, (_, value) in styles.get(key, {}).items()}
        is_on_white = node.tag == "html" or (node.parent and node.parent.mem_id in on_white)
        if is_on_white and not _may_have_a_background(style, attributes, knows_classes):
            on_white.add(key)
        if node.tag in ("html", "body"):  # Scripts hide these only while the page loads.
            continue
        looks = _looks_by_attributes(node.tag or "", attributes)
        if style:
            looks |= _looks_by_style(style)
        colour = style.get("color") or (attributes.get("color") or "").lower()
        if key in on_white and WHITE.fullmatch(colour):
            looks.add(WHITE_ON_WHITE)
        elif colour or node.tag == "a" or (is_on_white and key not in on_white):
            looks.add(COLOURED)
        if looks or LOOK in attributes:
            node.attrs[LOOK] = " ".join(looks)


def _may_have_a_background(
    style: dict[str, str], attributes: dict[str, str | None], knows_classes: bool
) -> bool:
    colour = style.get("background-color") or (attributes.get("bgcolor") or "").lower()
    return bool(
        (colour not in ("", "none", "transparent") and not WHITE.fullmatch(colour))
        or style.get("background-image")
        or "background" in attributes
        or style.get("position") in ("absolute", "fixed")  # It may lie over a picture.
        or (not knows_classes and ("class" in attributes or "id" in attributes))
    )


def _looks_by_attributes(name: str, attributes: dict[str, str | None]) -> set[str]:
    classes = (attributes.get("class") or "").lower().split()
    looks = {look for look, pattern in CLASSES.items() if any(map(pattern.fullmatch, classes))}
    if any(map(AT_ANOTHER_WIDTH.fullmatch, classes)):
        looks -= {GONE, INVISIBLE}
    is_findable = (attributes.get("hidden") or "").lower() == "until-found"
    if ("hidden" in attributes and not is_findable) or (name == "dialog" and "open" not in attributes):
        looks.add(GONE)
    return looks


def _looks_by_style(declared: dict[str, str]) -> set[str]:
    style = defaultdict(str, declared)

    def is_zero(*names: str) -> bool:
        return any(ZERO.fullmatch(style[name]) for name in names)

    is_placed = style["position"] in ("absolute", "fixed", "relative")
    fades_in = style["transition"] or style["animation"] or "translate" in style["transform"]
    found = {
        GONE: style["display"] == "none"
        or style["content-visibility"] == "hidden"
        or style["mso-hide"] == "all"
        or style["transform"] == "scale(0)"
        or (is_zero("opacity") and not fades_in)
        or (
            is_zero("height", "max-height", "width", "max-width") and style["overflow"] in ("hidden", "clip")
        ),
        SPOKEN: FAR_AWAY.fullmatch(style["text-indent"])
        or (is_placed and (FAR_AWAY.fullmatch(style["left"]) or FAR_AWAY.fullmatch(style["top"])))
        or re.fullmatch(r"rect\(([01](px)?[, ]*){4}\)", style["clip"])
        or style["clip-path"] in ("inset(50%)", "inset(100%)"),
        INVISIBLE: style["visibility"] in ("hidden", "collapse"),
        VISIBLE: style["visibility"] == "visible",
        TINY: is_zero("font-size")
        or style["font-size"] in ("1px", "1pt")
        or (style["color"] == "transparent" and not style["background-color"])
        or (style["color"].startswith(("#", "rgb", "white")) and style["color"] == style["background-color"]),
        SIZED: style["font-size"] and not re.search(r"\d(em|%)", style["font-size"]),
        STRUCK: "line-through" in style["text-decoration"],
        RAISED: style["vertical-align"] == "super",
    }
    return {look for look, applies in found.items() if applies}


def _specificity(selector: str) -> tuple[int, int, int, int]:
    classes = len(re.findall(r"(?<!\\)[.\[]|(?<!\\):(?!not|is|where)", selector))
    return 0, selector.count("#"), classes, len(re.findall(r"(?<![^\s>+~])[a-zA-Z]", selector))


def _matches(page: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return page.css(selector)
    except SelectolaxError:  # A browser also skips a selector that it does not know.
        return []
