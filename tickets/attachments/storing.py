from collections.abc import Sequence

from django.core.files import File

from tickets.models import Attachment, Message

Files = Sequence[File]


def attach(message: Message, files: Files) -> None:
    for file in files:
        Attachment.objects.create(message=message, name=file.name or "", size=file.size, file=file)
