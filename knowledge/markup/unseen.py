"""Takes out of a page what no reader can see."""

from bs4 import NavigableString, PageElement, Tag

from knowledge.markup import styles, tree
from knowledge.markup.styles import GONE, INVISIBLE, LOOK, SPOKEN

HIDDEN = {GONE, INVISIBLE, SPOKEN}
# Each look that passes down to the children, and the look that undoes it.
INHERITED = {INVISIBLE: styles.VISIBLE, styles.TINY: styles.SIZED, styles.WHITE_ON_WHITE: styles.COLOURED}


def looks_of(tag: Tag) -> set[str]:
    return set(str(tag.attrs.get(LOOK, "")).split())


def is_hidden_itself(tag: Tag) -> bool:
    return not looks_of(tag).isdisjoint(HIDDEN)


def is_hidden(tag: Tag) -> bool:
    return any(map(is_hidden_itself, [tag, *tag.parents]))


def reveal(tag: Tag) -> None:
    tag[LOOK] = " ".join(looks_of(tag) - HIDDEN)


def remove_unseen(content: Tag) -> bool:
    """Removes the hidden elements and comments. Returns whether any of them had text."""
    hidden: list[PageElement] = []
    spoken: list[Tag] = []
    stack: list[tuple[Tag, set[str]]] = [(content, set())]
    while stack:
        tag, inherited = stack.pop()
        looks = looks_of(tag)
        inherited = {look for look in inherited if INHERITED[look] not in looks} | (looks & INHERITED.keys())
        if GONE in looks or (INVISIBLE in inherited and tag.name in ("img", "svg", "i", "input")):
            hidden.append(tag)
        elif SPOKEN in looks:
            spoken.append(tag)
        else:
            for child in tag.contents:
                if isinstance(child, Tag):
                    stack.append((child, inherited))
                elif type(child) is not NavigableString or (inherited and child.text.strip()):
                    hidden.append(child)  # The other kinds of string are comments and the like.
    tree.remove(hidden)
    hidden += (unwanted := _not_for_icons(spoken))
    tree.remove(unwanted)
    return any(
        node.get_text().strip() if isinstance(node, Tag) else str(node).strip().strip("[]?/$")
        for node in hidden
    )


def _not_for_icons(spoken: list[Tag]) -> list[Tag]:
    """A few words for screen readers that are all the text of a cell or a link say what its icon shows."""
    unwanted = []
    texts: dict[int, str] = {}
    for tag in spoken:
        words, holder = tree.words_of(tag), tag.find_parent(["td", "th", "a", "button"])
        if holder and id(holder) not in texts:
            texts[id(holder)] = tree.words_of(holder)
        if not holder or len(words) > 30 or words != texts[id(holder)] or tag.find(True, {LOOK: True}):
            unwanted.append(tag)
    return unwanted
