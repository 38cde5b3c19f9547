"""The text of a log or a PDF. Reading may take seconds, so no transaction may be open."""

import re
from contextlib import suppress

from django.db import IntegrityError

from support import decoding, limits, pdf
from support.database import release_database
from support.redaction import redact
from tickets.attachments.excerpts import excerpt
from tickets.models import Attachment
from tickets.models.attachments import Extract

READABLE = (Attachment.Kind.TEXT, Attachment.Kind.PDF)
MOST_PAGES = 50
# Ten times what a prompt takes, so that a secret which this cut splits lies outside what is sent.
KEPT_CHARACTERS = 60_000

_TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]{0,40}[A-Za-z]|[\x01-\x08\x0e-\x1f]")


def extract_of(attachment: Attachment) -> Extract:
    if known := Extract.objects.filter(attachment=attachment).first():
        return known
    release_database()
    try:
        with attachment.file.open("rb") as file:
            content = file.read()
    except OSError:
        return Extract(trouble="The storage did not give the file.")  # unsaved, so that it is tried again
    is_pdf = attachment.kind == Attachment.Kind.PDF
    text, trouble = _read_pdf(content) if is_pdf else (decoding.decode(content), "")
    text = _TERMINAL_CODES.sub("", limits.UNSTORABLE.sub("", text)).strip()
    extract = Extract(
        attachment=attachment, text=redact(cut(attachment, text, KEPT_CHARACTERS)), trouble=trouble
    )
    with suppress(IntegrityError):  # another worker has read it meanwhile, or it has been erased
        extract.save()
    return extract


def cut(attachment: Attachment, text: str, characters: int) -> str:
    """A document says what it is about first, and a log ends with what went wrong."""
    start_share = 0.8 if attachment.kind == Attachment.Kind.PDF else 0.25
    return excerpt(text, characters=characters, start_share=start_share)


def _read_pdf(content: bytes) -> tuple[str, str]:
    try:
        read = pdf.read_pdf(content, most_pages=MOST_PAGES)
    except pdf.UnreadablePdf as reason:
        return "", str(reason)
    trouble = f"Only the first {len(read.pages)} of its {read.page_count:,} pages were read."
    return decoding.unix_lines("\n\n".join(read.pages)), "" if read.is_whole else trouble
