"""Asks the model to put some texts into another language. The caller checks what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from agents.reasoners.base import Schema, Section, Task, Text
from support import languages


class Translations(Schema):
    translations: list[Text] = Field(description="One for each text, in the same order.")


@dataclass(frozen=True)
class TranslateTask(Task[Translations]):
    prompt = "translate"
    output = Translations

    texts: Sequence[str]
    language: str  # It is a tag.
    about: str = ""  # Our own words on what the texts are, such as a question and its answers.
    are_public: bool = False  # An admin wrote them, so they are neither redacted nor cut to length.
    guidance: str = ""

    def sections(self) -> list[Section]:
        return [
            Section("language", languages.name_of(languages.to_tag(self.language))),
            Section("about", self.about, public=True),
            Section("texts", list(self.texts), public=self.are_public),
        ]
