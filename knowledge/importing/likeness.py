"""Judges whether an entry with no key is a new edition of a stored article, or another article."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf, sqrt
from typing import Any

from django.utils.functional import cached_property

from knowledge.importing import names
from knowledge.models.edits import folded
from knowledge.models.keys import key_from
from knowledge.terms import stems_of

COUNTER = re.compile(r"[^\W\d]{0,10}[-_ #]?\d{1,5}")  # 7 or KB-7, which any other sheet may use too
DESK = re.compile(r"(zendesk|intercom)$|[a-z]+:\S")
MODEL_NUMBER = re.compile(r"(?!v\d)[a-z]+\d\w*")
FEW_WORDS, MANY_WORDS, MOST_CHARACTERS = 4, 40, 200_000
# How alike two texts have to be, from 0 to 1.
ANY, RELATED, ALIKE, CLOSE, IDENTICAL, NEVER = 0.0, 0.2, 0.5, 0.8, 1.0, inf


@dataclass(eq=False)
class Text:
    """What tells one article from another, whether it is stored or in a file."""

    key: str
    title: str
    body: str
    source: str
    source_id: str
    locale: str
    hiding: dict[str, Any] = field(default_factory=dict)  # a stored article's audience or status, if hidden

    @cached_property
    def name(self) -> str:
        return folded(self.title)

    @cached_property
    def origin(self) -> str:
        return names.origin_of(self.source)

    @cached_property
    def firm_id(self) -> str:
        """The article's id in its source, unless that may be a mere row number."""
        return self.source_id if DESK.match(self.source) or not COUNTER.fullmatch(self.source_id) else ""

    @property
    def is_translation(self) -> bool:
        return self.locale.partition("-")[0] not in ("", "en")

    @property
    def has_vague_title(self) -> bool:
        """A title is vague if it is a common one, or if it is only a PDF's file name."""
        return bool(names.COMMON.fullmatch(self.name)) or self.origin.endswith(".pdf")

    @cached_property
    def subject(self) -> set[str]:
        return set(names.subject_of(f"{self.title} / {names.headline_of(self.body)}"))

    @cached_property
    def words(self) -> list[str]:
        in_title = set(stems_of(self.title))
        return [stem for stem in stems_of(self.body[:MOST_CHARACTERS]) if stem not in in_title]

    @cached_property
    def models(self) -> set[str]:
        return set(filter(MODEL_NUMBER.fullmatch, [*stems_of(self.title), *self.words]))

    @cached_property
    def outline(self) -> str:
        """The title without its numbers and punctuation."""
        return re.sub(r"\d+", "", key_from(self.title))

    def could_be(self, other: "Text") -> bool:
        pairs = [(self.locale, other.locale), (self.firm_id, other.firm_id if other.source else "")]
        return not any(ours and theirs and ours != theirs for ours, theirs in pairs)


@dataclass(frozen=True)
class Setting:
    """What the files around an entry say about it and a stored article."""

    is_page: bool  # the entry is a whole file, and no row of a table
    is_same_file: bool  # by its path in a product folder, or by the files or rows that came with it
    ids_hold: bool  # the table's other rows have kept their ids
    is_folder: bool = False  # which is loaded whole, so a file that it lacks may have moved


def likeness(new: Text, old: Text) -> float:
    if new.body == old.body:
        return IDENTICAL
    share = _shared(set(new.words), set(old.words))
    if _are_long(new, old):  # any two long texts on one subject have many words in common
        share = (share + _shared(set(pairwise(new.words)), set(pairwise(old.words)))) / 2
    # One maker's manuals differ in little but the model.
    ours, theirs = new.models, old.models
    return share * (0.45 if ours and theirs and ours.isdisjoint(theirs) else 0.99)


def likeness_needed(new: Text, old: Text, setting: Setting) -> float:
    """The more that names, ids and titles agree, the less the texts have to."""
    # An article with no source may have come from any file, before sources were recorded.
    is_near = old.origin in (new.origin, "")
    has_same_id = bool(new.source_id) and new.source_id == old.source_id
    if has_same_id and setting.ids_hold:
        return ANY
    is_known = setting.is_same_file or (has_same_id and (new.firm_id or not new.source_id.isdecimal()))
    if not is_known and _are_siblings(new, old, setting):
        return NEVER
    if new.name == old.name:
        if is_known:
            return ANY
        if new.has_vague_title:
            return ALIKE if is_near or _are_long(new, old) else CLOSE
        # A hidden article gets the benefit of the doubt, because its twin would be public.
        if (is_near and setting.is_page) or not old.source or old.hiding:
            return RELATED if _are_long(new, old) else ANY
        return ALIKE
    if new.origin == old.origin and new.origin.endswith((".pdf", ".docx")) and _are_long(new, old):
        return ALIKE  # a manual's title often names its edition
    if has_same_id and old.origin == new.origin:
        return CLOSE if _are_variants(new, old) else ALIKE
    if _are_variants(new, old):
        return IDENTICAL if old.origin == new.origin else NEVER
    if setting.is_page and setting.is_same_file and old.source:
        return ALIKE
    if not (is_near or setting.is_same_file or has_same_id):
        return IDENTICAL if new.body == old.body and setting.is_page and _are_long(new, old) else NEVER
    if len(new.words) < FEW_WORDS and not (old.origin == new.origin and setting.is_same_file):
        return IDENTICAL if setting.is_page and old.origin == new.origin else NEVER
    return CLOSE


def _are_siblings(new: Text, old: Text, setting: Setting) -> bool:
    """Whether both were written from one template, as ios.md and android.md are, or two devices' manuals."""
    if new.body == old.body:
        return False
    file = names.path_of(new.origin).file
    is_vague = new.has_vague_title or names.COMMON.fullmatch(" ".join(file))
    if setting.is_page and is_vague and _each_has_more(new.subject, old.subject):
        return True
    if not old.source or names.paths_agree(new.origin, old.origin):
        return False
    if setting.is_folder and (file == names.path_of(old.origin).file or _are_long(new, old)):
        return False
    # Under another name, an edition may add words or correct figures, but not put one word for another.
    return _each_has_more(*({word for word in text.words if not word.isdecimal()} for text in (new, old)))


def _each_has_more(ours: set[str], theirs: set[str]) -> bool:
    return not (ours <= theirs or theirs <= ours)


def _are_variants(new: Text, old: Text) -> bool:
    """Whether the titles differ only as “C# SDK” and “C++ SDK” do, or “Error 401” and “Error 403”."""
    return new.outline == old.outline


def _are_long(new: Text, old: Text) -> bool:
    return min(len(new.words), len(old.words)) >= MANY_WORDS


def _shared(ours: set[Any], theirs: set[Any]) -> float:
    return len(ours & theirs) / sqrt(len(ours) * len(theirs) or 1)
