"""Opens tabs and folded panels, and puts each under its label.

A hidden element is a panel only if a control that a reader can see opens it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice

from bs4 import BeautifulSoup, Tag

from knowledge.markup import tree, unseen
from knowledge.markup.tree import HEADINGS, attribute

LABEL = "x-label"  # a heading whose level depends on where it stands
TABS = """[role=tab], .tabbed-labels > label, .tabbed-set > label, .tab-set > label, .tabs > label,
    .sd-tab-label, .tab-label, .tablink, .tablinks, .tab-link, .tabs-link, .tab-button, .tab-btn, .tab-title,
    .tabs-menu a, .nav-tabs a, .tabs > ul a[href^='#'], ul.tabs a[href^='#'], .tabs > button, .tab > button,
    :is(button, a, li)[data-tab], [data-toggle=tab], [data-bs-toggle=tab], select[onchange] > option,
    :is(ul.tabs, .tabs > ul) > li, #tabs > ul a[href^='#'], .ui-tabs-anchor, .tabs > .tab:not(:has(> *)),
    :is(.tab-nav, .tabs-nav, .tab-list, .tab-menu, .tab-buttons, .tab-headers) > :is(li, a, button, span)"""
PANELS = """[role=tabpanel], .tabbed-block, .tab-pane, .tabs-pane, .tab-panel, .tabcontent, .sd-tab-content,
    .tab-content, .tabbed-content, .tabs-menu ~ .tab"""
TOGGLES = ("aria-expanded", "data-toggle", "data-bs-toggle")
FOLDS = re.compile(r"accordion|collaps|expand|toggle|spoiler|faq", re.IGNORECASE)
HANDLE = re.compile(r"title|head|toggle|trigger|question|control|button|btn|label|summary", re.IGNORECASE)
FOLDED = re.compile(r"accordion|collaps|expand|spoiler|panel|answer", re.IGNORECASE)
NAMES_A_TARGET = re.compile(
    r"aria-controls|popovertarget|commandfor|value|data-.*(target|tab|toggle|panel).*"
)


def unfold(page: BeautifulSoup) -> None:
    tags = page.find_all()
    by_id = {attribute(tag, "id"): tag for tag in reversed(tags) if tag.has_attr("id")}
    # Some tools give the box around the panels the class that others give to each panel.
    panels = {id(tag): tag for tag in page.select(PANELS)}
    for panel in list(panels.values()):
        if panel.parent and panel.parent.get("role") != "tabpanel":
            panels.pop(id(panel.parent), None)
    links = [a for a in page.select("li > a[href^='#']") if id(by_id.get(attribute(a, "href")[1:])) in panels]
    tabs = _innermost([*page.select(TABS), *links]) - panels.keys()
    targets = {id(tag): list(_named_targets(tag, by_id, id(tag) in tabs)) for tag in tags}
    for tag in tags:
        if id(tag) in panels or tag.get("role") == "region":
            control = by_id.get(attribute(tag, "aria-labelledby"))
            if control and not targets[id(control)] and (id(tag) in panels or _is_control(control)):
                targets[id(control)] = [tag]
    _pair_in_order(tags, tabs, panels, targets)

    moved: list[Tag] = []
    opened: set[int] = set()
    for control in tags:
        is_tab = id(control) in tabs
        own = targets[id(control)] or ([] if is_tab else _panel_beside(control))
        if not own or control.has_attr("disabled") or unseen.is_hidden(control):
            continue
        for panel in own:
            is_folded = is_tab or unseen.is_hidden_itself(panel) or any(map(control.has_attr, TOGGLES))
            if id(panel) in opened or not is_folded or any(each is panel for each in control.parents):
                continue
            opened.add(id(panel))
            unseen.reveal(panel)
            if len(own) == 1 and _label(page, panel, control, is_tab):
                moved.append(control)
    tree.remove(moved)
    _open_self_labelled(page, panels, targets)
    for summary in page.find_all("summary"):
        summary.name = "div" if summary.find(HEADINGS) else LABEL


def mark_ends(content: Tag) -> None:
    """Marks where each panel ends, or the text after the last tab would stand under that tab's label."""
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


def _open_self_labelled(page: BeautifulSoup, panels: dict[int, Tag], targets: dict[int, list[Tag]]) -> None:
    """Some scripts draw the tabs from the labels that the panels carry."""
    have_tabs = {id(panel.parent) for own in targets.values() for panel in own}
    for panel in panels.values():
        words = attribute(panel, "aria-label", "data-title", "data-label", "data-tab-title", "title")
        if words and id(panel.parent) not in have_tabs:
            unseen.reveal(panel)
            panel.insert(0, page.new_tag(LABEL, string=words))


def _innermost(tags: list[Tag]) -> set[int]:
    return {id(tag) for tag in tags} - {id(parent) for tag in tags for parent in islice(tag.parents, 2)}


def _is_control(tag: Tag) -> bool:
    return (
        tag.name in ("button", "summary")
        or tag.get("role") in ("button", "tab")
        or any(map(tag.has_attr, (*TOGGLES, "onclick", "aria-controls")))
    )


def _named_targets(control: Tag, by_id: dict[str, Tag], is_tab: bool) -> Iterator[Tag]:
    if not (is_tab or control.name == "a" or _is_control(control)):
        return
    written = [attribute(control, name) for name in control.attrs if NAMES_A_TARGET.fullmatch(name)]
    link = attribute(control, "href")
    # A plain link to a hidden element does not show it.
    if "#" in link and (is_tab or _is_control(control) or FOLDS.search(attribute(control, "class"))):
        written.append(link.partition("#")[2])
    script = attribute(control, "onclick") or (link if link.startswith("javascript:") else "")
    if not re.search("copy|clipboard|remove\\(", script, re.IGNORECASE):
        written += re.findall(r"""["'](#?[\w-]+)["']""", script)
    for name in dict.fromkeys(" ".join(written).replace("#", " ").replace(",", " ").split()):
        if name in by_id and by_id[name] is not control:
            yield by_id[name]


def _pair_in_order(
    tags: list[Tag], tabs: set[int], panels: dict[int, Tag], targets: dict[int, list[Tag]]
) -> None:
    """Where nothing ties them, the first tab opens the first panel. Tabs within a panel are counted apart."""
    taken = {id(panel) for panels_of_one in targets.values() for panel in panels_of_one}
    waiting: dict[int, deque[Tag]] = defaultdict(deque)
    has_panels: set[int] = set()
    for tag in tags:
        if id(tag) not in tabs and id(tag) not in panels:
            continue
        group = next((id(parent) for parent in tag.parents if id(parent) in panels), 0)
        if id(tag) in tabs:
            if group in has_panels:
                has_panels.remove(group)
                waiting[group].clear()
            if not targets[id(tag)]:
                waiting[group].append(tag)
        else:
            has_panels.add(group)
            if waiting[group] and id(tag) not in taken:
                targets[id(waiting[group].popleft())] = [tag]


def _panel_beside(control: Tag) -> list[Tag]:
    """An accordion's script opens whatever follows the control, or follows the heading that holds it."""
    classes = attribute(control, "class")
    is_handle = _is_control(control) or control.name in (*HEADINGS, "a", "dt") or HANDLE.search(classes)
    if not is_handle or control.name == "summary":
        return []
    panel = control.find_next_sibling(True)
    if not panel and control.parent and control.parent.name in HEADINGS:
        panel = control.parent.find_next_sibling(True)
    if not panel:
        return []
    is_named_a_panel = FOLDED.search(attribute(panel, "class"))
    after = panel.find_next_sibling(True)
    # A hidden remark may follow a question too, but then the answer is still to come.
    is_all_that_follows = (
        not after or after.name in (*HEADINGS, "dt") or FOLDS.search(attribute(after, "class"))
    )
    box = control.parent if control.name in (*HEADINGS, "dt") else None
    folds = (
        control.has_attr("aria-expanded")
        or re.search("next(Element)?Sibling|next\\(", attribute(control, "onclick"))
        or (_is_control(control) and (FOLDS.search(classes) or is_named_a_panel))
        or (FOLDS.search(classes) and (is_named_a_panel or is_all_that_follows))
        or (box and is_all_that_follows and FOLDS.search(f"{attribute(box, 'class')} {attribute(box, 'id')}"))
    )
    return [panel] if folds and not control.has_attr("aria-controls") else []


def _label(page: BeautifulSoup, panel: Tag, control: Tag, is_tab: bool) -> bool:
    """Whether the control's words now head the panel. A control in a heading or a sentence stays there."""
    if panel.name in ("span", "table", "tbody", "tr", "ul", "ol", "pre"):
        if not is_tab or panel.name in ("tbody", "tr"):
            return False
        panel = panel.wrap(page.new_tag("div"))
    beside = [control.previous_sibling, control.next_sibling]
    in_a_sentence = any(isinstance(node, str) and node.text.strip() for node in beside)
    is_heading = control.name in HEADINGS or control.find(HEADINGS) or control.find_parent(HEADINGS)
    if not is_tab and (in_a_sentence or is_heading or control.name in ("tr", "td", "th")):
        return False
    unseen.remove_unseen(control)
    picture = control.find("img")
    words = tree.words_of(control) or attribute(control, "aria-label", "title")
    words = words or (attribute(picture, "alt") if picture else "")
    first = panel.find(True)
    if words and not (first and first.name in HEADINGS and tree.words_of(first) == words):
        panel.insert(0, page.new_tag(LABEL, string=words))
    return True
