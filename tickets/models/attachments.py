from typing import Any
from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from tickets import terms
from tickets.models.inbox import IncomingMail
from tickets.models.messages import Message
from tickets.models.search import Searched, SearchEntry


def stored_name(instance: models.Model, filename: str) -> str:
    """Nothing that the sender chose reaches the storage."""
    name = uuid4().hex
    return f"attachments/{name[:2]}/{name}"


class Attachment(Searched):
    searched_fields = {"name"}

    class Kind(models.TextChoices):
        IMAGE = "image"
        PDF = "pdf", "PDF"
        TEXT = "text"
        OTHER = "other"

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    kind = models.CharField(
        max_length=10, choices=Kind, default=Kind.OTHER, help_text="Told from its content, not its name."
    )
    file = models.FileField(upload_to=stored_name)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("attachments:download", args=[self.pk])

    def search_entry(self) -> SearchEntry:
        return SearchEntry(
            ticket_id=self.message.ticket_id,
            attachment=self,
            internal=self.message.internal,
            terms=terms.to_store(self.name),
        )


class Extract(models.Model):
    """What was read from a text file or a PDF, so that it is read once."""

    attachment = models.OneToOneField(Attachment, on_delete=models.CASCADE, primary_key=True)
    text = models.TextField(blank=True, help_text="Redacted. Of a long file, an excerpt.")
    trouble = models.CharField(max_length=200, blank=True, help_text="Why some or all of it was not read.")

    def __str__(self) -> str:
        return f"Text of attachment {self.pk}"


class DiscardedFile(models.Model):
    """The stored file of a deleted attachment or mail, until the storage has deleted it too."""

    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name

    def erase(self) -> None:
        default_storage.delete(self.name)
        self.delete()


@receiver(post_delete, sender=Attachment)
@receiver(post_delete, sender=IncomingMail)
@receiver(post_delete, sender="tickets.UnsentFile")
def _discard_file(instance: Any, **kwargs: object) -> None:
    """This is a receiver, because a cascade from a message or a ticket calls no method."""
    file = instance.raw if isinstance(instance, IncomingMail) else instance.file
    transaction.on_commit(DiscardedFile.objects.create(name=file.name).erase, robust=True)
