from uuid import uuid4

from django.db import models

from tickets.models.tickets import Message


def stored_name(instance: models.Model, filename: str) -> str:
    """Nothing that the sender chose reaches the storage."""
    name = uuid4().hex
    return f"attachments/{name[:2]}/{name}"


class Attachment(models.Model):
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    file = models.FileField(upload_to=stored_name)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
