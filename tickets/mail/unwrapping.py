"""Opens the two formats that hide a mail's text or files: opaque S/MIME, and Outlook's winmail.dat.

Their libraries raise anything on damaged input. What cannot be opened stays an attachment.
"""

import logging
from dataclasses import dataclass
from typing import Any

from django.core.files.base import ContentFile

from support import decoding, limits
from tickets.mail.headers import storable_text
from tickets.mail.html import read_html

logger = logging.getLogger(__name__)

TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
MOST_TNEF_RECORDS = 1000  # tnefparse copies the rest of the file for each
LARGEST_RTF = 2**20


@dataclass(frozen=True)
class Unpacked:
    text: str
    files: list[ContentFile]


def signed_content(data: bytes) -> bytes | None:
    """Returns None for encrypted or damaged data. The signature is not checked, and confirms nobody."""
    from asn1crypto.cms import ContentInfo

    try:
        content = ContentInfo.load(data)["content"]["encap_content_info"]["content"].native
    except Exception:
        return None
    return content if isinstance(content, bytes) else None


def unpack_winmail(data: bytes) -> Unpacked | None:
    if not data.startswith(TNEF_SIGNATURE) or not _has_few_whole_records(data):
        return None
    from tnefparse import TNEF

    try:
        tnef = TNEF(data, do_checksum=False)
        attached = [file for attachment in tnef.attachments for file in _files(attachment)]
        body = _body(tnef, size=len(data) - sum(len(attachment.data) for attachment in tnef.attachments))
    except Exception:
        logger.warning("A winmail.dat could not be opened.", exc_info=True)
        return None
    return Unpacked(body.text.strip(), attached + body.files)


def _has_few_whole_records(data: bytes) -> bool:
    offset = 6
    for _ in range(MOST_TNEF_RECORDS):
        offset += 11 + int.from_bytes(data[offset + 5 : offset + 9], "little")
        if offset + 11 > len(data):
            return offset <= len(data)
    return False


def _body(tnef: Any, *, size: int) -> Unpacked:
    from striprtf.striprtf import rtf_to_text

    if tnef.htmlbody:
        html = read_html(_text(tnef.htmlbody, label=None))
        return Unpacked(html.text, html.images)
    if tnef.body or not tnef.has_body():
        return Unpacked(_text(tnef.body or "", tnef.codepage), [])
    if size > LARGEST_RTF:
        raise ValueError("Its rich text is too large to unpack.")
    return Unpacked(_text(rtf_to_text(storable_text(tnef.rtfbody), errors="replace"), label=None), [])


def _files(attachment: Any) -> list[ContentFile]:
    try:
        written = attachment.long_filename()
    except UnicodeDecodeError as error:  # tnefparse takes a short name for UTF-8
        written = error.object
    name = _text(written, attachment.codepage) or "attachment"
    if hasattr(attachment, "embed") and (mail := unpack_winmail(attachment.data)):
        return [ContentFile(mail.text.encode(), name=f"{name}.txt"), *mail.files]
    return [ContentFile(attachment.data, name=name)]


def _text(value: bytes | str, label: str | None) -> str:
    """tnefparse decodes some properties, and leaves others as bytes."""
    if isinstance(value, bytes):
        return storable_text(value, label)
    return limits.UNSTORABLE.sub("", decoding.unix_lines(value))
