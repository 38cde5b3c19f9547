import hashlib
import json
from collections.abc import Iterable, Sequence

from django.db import models
from django.utils.text import Truncator
from simple_history.models import HistoricalRecords

from support import languages
from support.models import Product
from tickets.models import Ticket

# A passage is some texts of an admin's that are translated together, such as a question and its answers.
Passage = Sequence[str]


class Translation(models.Model):
    """A passage in another language, for every customer of the product.

    It is found by the passage's words. So it serves each version of a runbook that has those words,
    and never words that have been edited since.
    """

    class Author(models.TextChoices):
        MODEL = "model", "The model"
        FOLDER = "folder", "A product folder"
        ADMIN = "admin", "An admin"

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="translations")
    language = models.CharField(max_length=languages.LONGEST_TAG)
    digest = models.CharField(max_length=64)
    originals = models.JSONField()
    texts = models.JSONField(help_text="One for each original.")
    author = models.CharField("written by", max_length=10, choices=Author)
    error = models.TextField(blank=True, help_text="Why customers get the original instead.")
    history = HistoricalRecords()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["product", "language", "digest"], name="translated_once")
        ]

    def __str__(self) -> str:
        return f"{Truncator(self.originals[0]).chars(80)} ({self.language})"

    @property
    def words(self) -> dict[str, str]:
        """Maps each original to what the customer reads. It is empty if the translation failed its check."""
        return {} if self.error else dict(zip(self.originals, self.texts, strict=True))

    @classmethod
    def stored(cls, ticket: Ticket, passages: Iterable[Passage]) -> models.QuerySet["Translation"]:
        digests = [digest_of(passage) for passage in passages]
        return cls.objects.filter(product=ticket.product_id, language=language_of(ticket), digest__in=digests)

    @classmethod
    def of_text(cls, ticket: Ticket, text: str) -> str:
        """Returns a passage of one text as the ticket's customer reads it. English needs no query."""
        is_needed = text.strip() and language_of(ticket) != languages.ENGLISH
        found = cls.stored(ticket, [[text]]).first() if is_needed else None
        return found.words.get(tidied(text), text) if found else text


def language_of(ticket: Ticket) -> str:
    """One translation serves all regions of a language."""
    return languages.base_of(ticket.language) or languages.ENGLISH


def tidied(text: str) -> str:
    """A text keeps its translation through a file or a browser, which change only its line ends."""
    return text.replace("\r\n", "\n").strip()


def originals_of(passage: Passage) -> list[str]:
    return list(dict.fromkeys(filter(None, map(tidied, passage))))


def digest_of(passage: Passage) -> str:
    return hashlib.sha256(json.dumps(sorted(originals_of(passage))).encode()).hexdigest()
