"""How files get into the storage, and out of it."""

import codecs
import hashlib
import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from support import limits, pictures
from support.errors import Refused, Unavailable
from tickets.models import Attachment, Message
from tickets.models.attachments import stored_name

logger = logging.getLogger(__name__)

Files = Sequence[File]

NAME_CHARACTERS = 120

_CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_written: ContextVar[list[str]] = ContextVar("files written in this transaction")


@contextmanager
def atomic_with_files() -> Iterator[None]:
    """`transaction.atomic` for whatever may attach files: a rollback takes them out of the storage too."""
    written = _written.get([])
    token, earlier = _written.set(written), len(written)
    try:
        with transaction.atomic():
            # A later hook that fails raises as a rollback does, but by then the files must stay.
            transaction.on_commit(written.clear)
            yield
    except BaseException:
        for name in written[earlier:]:
            with suppress(OSError):
                default_storage.delete(name)
        raise
    finally:
        _written.reset(token)


def check_limits(files: Files) -> None:
    if len(files) > limits.ATTACHMENTS_A_MESSAGE:
        values = {"number": limits.grouped(len(files)), "limit": limits.ATTACHMENTS_A_MESSAGE}
        raise Refused(_("The message has %(number)s attachments; the limit is %(limit)s.") % values)
    for file in files:
        if file.size > limits.ATTACHMENT_BYTES:
            values = {"name": clean_name(file.name), "limit": limits.ATTACHMENT_BYTES // 2**20}
            raise Refused(_("“%(name)s” is over the limit of %(limit)s MB for an attachment.") % values)


def attach(message: Message, files: Files) -> None:
    """The caller must be inside `atomic_with_files`."""
    check_limits(files)
    for file in files:
        name, kind = clean_name(file.name), _kind(file)
        Attachment.objects.create(message=message, name=name, size=file.size, kind=kind, file=store(file))


def store(file: File) -> str:
    """Returns the file's name in the storage. The caller must be inside `atomic_with_files`."""
    name = stored_name(Attachment(), "")
    _written.get([]).append(name)
    try:
        return default_storage.save(name, file)
    except OSError as error:
        logger.exception("The storage did not take an attachment.")
        raise Unavailable(
            _("“%(name)s” could not be stored. Please try again later.") % {"name": clean_name(file.name)}
        ) from error


def digest_of(file: File, prefix: str = "") -> str:
    digest = hashlib.sha256(prefix.encode())
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def clean_name(name: str | None) -> str:
    """Drops any folder, and characters that hide or reorder others. A long name keeps its extension."""
    name = re.sub(r"\s", " ", re.split(r"[/\\]", name or "")[-1])
    name = "".join(filter(str.isprintable, unicodedata.normalize("NFC", name))).lstrip().rstrip(". ")
    if len(name) > NAME_CHARACTERS:
        name = f"{name[: NAME_CHARACTERS - 21]}…{name[-20:]}"
    return name or "attachment"


def _kind(file: File) -> Attachment.Kind:
    file.seek(0)
    start = file.read(4096)
    is_picture = bool(pictures.kind_of(file))
    file.seek(0)
    if is_picture:
        return Attachment.Kind.IMAGE
    if start.lstrip().startswith(b"%PDF-"):
        return Attachment.Kind.PDF
    # A log may hold a stray NUL. Compressed data has a control code in every ten bytes.
    is_text = len(_CONTROL_CODE.findall(start)) * 20 <= len(start) or start.startswith(
        (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    )
    return Attachment.Kind.TEXT if is_text else Attachment.Kind.OTHER
