"""Takes out of a page what no reader can see."""

from bs4 import NavigableString, PageElement, Tag

from knowledge.markup import tree
from knowledge.markup.styles import GONE, INVISIBLE, LOOK, SIZED, SPOKEN, TINY, VISIBLE


def looks_of(tag: Tag) -> set[str]:
    return set(str(tag.attrs.get(LOOK, "")).split())


def is_hidden_itself(tag: Tag) -> bool:
    return not looks_of(tag).isdisjoint({GONE, INVISIBLE, SPOKEN})


def is_hidden(tag: Tag) -> bool:
    return any(map(is_hidden_itself, [tag, *tag.parents]))


def reveal(tag: Tag) -> None:
    tag[LOOK] = " ".join(looks_of(tag) - {GONE, INVISIBLE, SPOKEN})


def remove_unseen(content: Tag) -> bool:
    """Whether any text was hidden."""
    hidden: list[PageElement] = []
    spoken: list[Tag] = []
    stack = [(content, False, False)]
    while stack:
        tag, is_invisible, is_tiny = stack.pop()
        looks = looks_of(tag)
        is_invisible = INVISIBLE in looks or (is_invisible and VISIBLE not in looks)
        is_tiny = TINY in looks or (is_tiny and SIZED not in looks)
        if GONE in looks or (is_invisible and tag.name in ("img", "svg", "i", "input")):
            hidden.append(tag)
        elif SPOKEN in looks:
            spoken.append(tag)
        else:
            for child in tag.contents:
                if isinstance(child, Tag):
                    stack.append((child, is_invisible, is_tiny))
                elif type(child) is not NavigableString or ((is_invisible or is_tiny) and child.text.strip()):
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
