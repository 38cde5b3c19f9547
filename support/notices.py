"""A notice is a sentence of ours to a customer. It is kept as a kind and values, for any language to say.

    ISSUE_LINKED = NoticeKind("issue_linked", gettext_lazy("We are working on “%(title)s”."))
    post_notice(ticket=ticket, body=ISSUE_LINKED(title=issue.public_title))

A message is a row of paragraphs, each a notice or someone's own text. They are stored as its `parts`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from django.conf import settings

from support.languages import speaking
from support.markdown import inert

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

KINDS: dict[str, "NoticeKind"] = {}


class Part(TypedDict):
    """A stored paragraph. One with no kind was written by the model, an admin or a service."""

    text: str  # As it was sent.
    kind: NotRequired[str]
    values: NotRequired[dict[str, Any]]


@dataclass(frozen=True)
class Notice:
    kind: str
    values: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.in_language(settings.LANGUAGE_CODE)

    def in_language(self, language: str) -> str:
        with speaking(language):
            return KINDS[self.kind].fill(self.values)


Words = str | Notice | Sequence["Words"]


class NoticeKind:
    """Rows hold the name and the names of the values, so neither may change once it is released.

    A value that is text is made inert in Markdown, unless `formats` names another function for it.
    """

    def __init__(self, name: str, sentence: "StrOrPromise", **formats: Callable[[Any], Any]) -> None:
        if name in KINDS:
            raise ValueError(f"Two kinds of notice are named “{name}”.")
        self.name, self.sentence, self.formats = name, sentence, formats
        KINDS[name] = self

    def __call__(self, **values: Any) -> Notice:
        return Notice(self.name, values)

    def fill(self, values: dict[str, Any]) -> str:
        """Returns the sentence in the active language."""
        shown = {name: self.formats.get(name, _as_text)(value) for name, value in values.items()}
        return self.sentence % shown if shown else str(self.sentence)

    def read(self, english: str) -> Notice | None:
        """Finds the notice in a plain text, where there is no kind to go by. Its values come back as text."""
        with speaking(settings.LANGUAGE_CODE):
            pattern = re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.+)", re.escape(str(self.sentence)))
        found = re.fullmatch(pattern, english)
        return self(**found.groupdict()) if found else None


def as_written(value: str) -> str:
    """The format of a value that is Markdown already, such as one of our own links."""
    return value


def compose(words: Words, language: str) -> tuple[str, list[Part]]:
    """Returns the text to send and the parts to store. A text with no notice in it needs no parts."""
    parts = [_part(paragraph, language) for paragraph in paragraphs(words)]
    return "\n\n".join(part["text"] for part in parts), parts if kinds_in(parts) else []


def text_of(words: Words, language: str) -> str:
    return compose(words, language)[0]


def paragraphs(words: Words) -> Iterator[str | Notice]:
    """Leaves out the empty ones."""
    if not isinstance(words, str | Notice):
        for each in words:
            yield from paragraphs(each)
    elif words:
        yield words


def words_of(parts: Sequence[Part]) -> list[str | Notice]:
    """Returns stored parts as words that can be said again."""
    return [
        Notice(part["kind"], part["values"]) if part.get("kind") in KINDS else part["text"] for part in parts
    ]


def kinds_in(parts: Sequence[Part]) -> list[str]:
    return [part["kind"] for part in parts if "kind" in part]


def reword(parts: Sequence[Part], language: str) -> str:
    """Returns a stored message with its notices in that language, and the rest as it was sent."""
    with speaking(language):
        return "\n\n".join(map(_reworded, parts))


def _part(paragraph: str | Notice, language: str) -> Part:
    if isinstance(paragraph, str):
        return {"text": paragraph}
    return {"kind": paragraph.kind, "values": paragraph.values, "text": paragraph.in_language(language)}


def _reworded(part: Part) -> str:
    try:
        return KINDS[part["kind"]].fill(part["values"])
    except KeyError:  # It is no notice, or another version stored a kind or values that this one lacks.
        return part["text"]


def _as_text(value: Any) -> Any:
    return inert(value) if isinstance(value, str) else value
