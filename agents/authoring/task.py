"""The task that asks for an article, and the local reasoner's answer to it."""

import re
from dataclasses import dataclass

from pydantic import Field

from agents.reasoners.base import Schema, Section, Task, Text
from tickets.models import Party

_GREETING = re.compile(r"\A(?:Hi|Hello|Hey|Dear)\b[^,!\n]{0,40}[,!\n]\s*")
_SIGN_OFF = re.compile(r"(?i)\n(?:thanks|cheers|(?:best |kind )?regards|best),?\s*\n[^\n]{0,60}\Z")


class Written(Schema):
    obstacle: Text | None = Field(description="Why this ticket makes no article, or null if it makes one.")
    title: Text
    body: Text = Field(description="Markdown.")
    examples: list[Text] = Field(description="How a customer might put the problem.")


@dataclass(frozen=True)
class WriteArticleTask(Task[Written]):
    prompt = "write_article"
    output = Written

    product: str
    subject: str
    conversation: list[tuple[str, str]]  # Each message is its author and its text.

    def sections(self) -> list[Section]:
        said = [{"author": author, "text": text} for author, text in self.conversation]
        return [
            Section("product", self.product, public=True),
            Section("untrusted_ticket", {"subject": self.subject, "conversation": said}),
        ]

    def local_answer(self) -> Written:
        """Copies staff's replies, or the AI's last if there are none, under the ticket's subject."""
        by_staff = [text for author, text in self.conversation if author == Party.STAFF]
        by_ai = [text for author, text in self.conversation if author == Party.AI]
        answers = [_SIGN_OFF.sub("", _GREETING.sub("", text)).strip() for text in by_staff or by_ai[-1:]]
        body = "\n\n".join(answer[:1].upper() + answer[1:] for answer in answers)
        return Written(obstacle=None, title=self.subject, body=body[:20_000], examples=[])
