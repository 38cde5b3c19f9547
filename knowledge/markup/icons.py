"""What an icon says. In a table of features, a tick is often all that a cell holds."""

import re

from bs4 import Tag

from knowledge.markup.tree import attribute, words_of

_END = r"(?![a-z])"
SIGNS = {
    "✗": re.compile(rf"(?<![a-z])(times|xmark|cross|close|cancel|ban|(?<=-)x(?!-?\d|-small|-large)){_END}"),
    "✓": re.compile(rf"(?<![a-z])(check(mark)?|tick|(?<=-)ok|done){_END}"),
    "–": re.compile(rf"(?<![a-z])(minus|dash){_END}"),
}


def words_for(icon: Tag, *, in_cell: bool) -> str:
    """The words or the sign that stand for an element with no text of its own."""
    if icon.name == "input":
        is_box = attribute(icon, "type").lower() == "checkbox"
        return ("☑" if icon.has_attr("checked") else "☐") if is_box and (in_cell or _is_task(icon)) else ""
    is_picture = icon.name in ("svg", "img", "i") or icon.get("role") == "img"
    if not in_cell and (not is_picture or icon.get("aria-hidden") == "true"):
        return ""
    title = icon.find("title") if icon.name == "svg" else None
    label = attribute(icon, "alt", "aria-label", "title") or (words_of(title) if title else "")
    return " ".join(label.split()) or (_sign(icon) if in_cell else "")


def _is_task(box: Tag) -> bool:
    return box.find_parent("li") is not None and not box.has_attr("id")


def _sign(icon: Tag) -> str:
    """Tells a tick, cross or dash by the name of the icon's class, sprite or file."""
    sprite = icon.find("use") or icon
    address = attribute(sprite, "href", "xlink:href", "src")
    name = "" if address.startswith("data:") else address.rpartition("/")[2]
    names = f"{attribute(icon, 'class')} {attribute(icon, 'data-icon', 'name')} {name}".lower()
    return next((sign for sign, pattern in SIGNS.items() if pattern.search(names)), "")
