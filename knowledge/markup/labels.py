"""Makes a section of each opened panel, with its label as the heading."""

from bs4 import Tag

from knowledge.markup.tree import HEADINGS

LABEL = "x-label"  # a heading whose level depends on where it stands


def mark_ends(content: Tag) -> None:
    """Or the text after the last tab would stand under that tab's label."""
    panels = {id(label.parent) for label in content.find_all(LABEL)}
    ended, current = [], None
    for text in content.strings if panels else ():
        if not text.strip():
            continue
        around = list(text.parents)
        is_heading = text.lstrip().startswith("#") or any(tag.name in (*HEADINGS, LABEL) for tag in around)
        if current and not is_heading and not any(tag is current for tag in around):
            ended.append(current)
        current = next((tag for tag in around if id(tag) in panels), None)
    for panel in ended:
        panel.append(Tag(name="x-panel-end"))


def name_labels(content: Tag, first_level: int) -> None:
    """Each label becomes a heading, one level below the heading or label that it stands under."""
    inside: dict[int, int] = {}  # the level of each panel's label
    outside: dict[int, int] = {}  # the level of each heading's section, by the panel that holds it
    for tag in content.find_all([*HEADINGS, LABEL]):
        around = next((id(each) for each in tag.parents if id(each) in inside), 0)
        if tag.name == LABEL:
            level = outside.get(around) or inside.get(around, first_level - 1)
            inside[id(tag.parent)] = min(level + 1, 6)
            tag.name = f"h{inside[id(tag.parent)]}"
        else:
            outside[around] = int(tag.name[1])
