"""Searches the articles for a customer who writes in another language than theirs.

The embedding model reads only English, so the model restates each message once. What it writes is only a
query: no prompt shows it, and it is no source for a reply. It changes which articles are read, and
whether a problem counts as having come back.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from django.conf import settings

from agents.grounding.local_answers import NO_MATCH
from agents.grounding.sources import merge_rankings
from agents.reasoners.base import Failure, ReasonerError, Schema, Section, Task, Text
from agents.runner.turn import Turn
from knowledge import embedding
from knowledge.retrieval import Hit, language_of_articles, retrieve
from knowledge.terms import stems_of
from policies.models import Tool
from runbooks.models import Runbook
from support import languages
from support.languages import ENGLISH
from support.models import Product
from support.redaction import redact

LONGEST = 1000  # The length is in characters, and is about as much as the embedding model reads.
FEWEST_TERMS = 3  # A shorter reply, such as "Ja, danke", names no new problem.


class Restatement(Schema):
    restated: list[Text]


@dataclass(frozen=True)
class RestateTask(Task[Restatement]):
    prompt = "restate"
    output = Restatement

    messages: list[str]
    language: str

    def sections(self) -> list[Section]:
        # Cutting first could hide half a secret from its pattern.
        messages = [redact(text)[:LONGEST] for text in self.messages]
        return [
            Section("language", languages.name_of(self.language), public=True),
            Section("untrusted_messages", messages),
        ]


@dataclass(frozen=True)
class Search:
    product: Product
    language: str  # It is the customer's.
    restated: dict[str, str]  # The keys are digests of messages. The caller stores it between steps.

    def restate(self, messages: Sequence[str], *, turn: Turn) -> bool:
        """Has the model restate the messages that need it. Returns whether it was called."""
        missing = [text for text in dict.fromkeys(messages) if self._is_missing(text)]
        with turn.waiting():  # The index may have to be built first.
            target = self._target(missing) if missing else ""
        if not target:
            return False
        try:
            given = turn.ask(RestateTask(missing, target)).output.restated
        except ReasonerError as error:
            if error.failure not in (Failure.UNUSABLE, Failure.OFF_SCHEMA):
                raise
            given = []
        if len(given) != len(missing):
            given = [""] * len(missing)  # Their own words are searched, and the model may search again.
        for text, restated in zip(missing, given, strict=True):
            self.remember(text, restated)
        return True

    def remember(self, message: str, restated: str) -> None:
        self.restated[_digest(message)] = restated[:LONGEST]

    def is_settled(self, message: str) -> bool:
        """Whether the message is known to be English, or has been restated."""
        return languages.base_of(self.language) == ENGLISH or bool(self.restated.get(_digest(message)))

    def query(self, messages: Sequence[str]) -> str:
        """Joins the messages, each in the articles' language if it has been restated."""
        return "\n".join(self.restated.get(_digest(text)) or text for text in messages)

    def in_both_languages(self, messages: Sequence[str]) -> str:
        """Joins the messages and their restatements, for code whose patterns read only English."""
        return "\n".join([*messages, *filter(None, (self.restated.get(_digest(text)) for text in messages))])

    def find(self, *messages: str, **options: Any) -> list[Hit]:
        """Takes the options of `retrieve`."""
        query, own_words = self.query(messages), "\n".join(messages)
        found = self._retrieve(query, **options)
        if query == own_words:
            return found
        # Some articles may be in the customer's language after all, and need not say so.
        also = self._retrieve(own_words, **options)
        is_worth_reading = _confidence(also) >= min(NO_MATCH, _confidence(found))
        return merge_rankings(found + also) if is_worth_reading else found

    def _retrieve(self, query: str, **options: Any) -> list[Hit]:
        """A translation that has only its key for a type leads to its original's runbook and check.

        It keeps its own type if a runbook or a check names that, even one that is switched off.
        """
        hits = retrieve(product=self.product, query=query, language=self.language, **options)
        untyped = {hit.key.casefold() for hit in hits if hit.original_type and hit.problem_type == hit.key}
        heirs = untyped and untyped - _named_types(self.product)
        return [
            replace(hit, problem_type=hit.original_type) if hit.key.casefold() in heirs else hit
            for hit in hits
        ]

    def _is_missing(self, text: str) -> bool:
        if settings.REASONER != "claude" or not text.strip() or _digest(text) in self.restated:
            return False
        return not self.restated or len(stems_of(text)) >= FEWEST_TERMS

    def _target(self, messages: list[str]) -> str:
        """Returns the language to restate them in, or nothing if there is no need."""
        written = languages.base_of(self.language)
        if written in ("", ENGLISH) and all(map(embedding.can_read, messages)):
            return ""
        target = language_of_articles(self.product)
        return "" if languages.base_of(target) == written != ENGLISH else target


def _named_types(product: Product) -> set[str]:
    runbooks = Runbook.objects.filter(product=product).values_list("key", flat=True)
    checks = Tool.objects.for_product(product.pk).values_list("verifies", flat=True)
    return {name.casefold() for name in chain(runbooks, *checks)}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="ignore")).hexdigest()[:16]


def _confidence(hits: list[Hit]) -> float:
    return hits[0].confidence if hits else 0
