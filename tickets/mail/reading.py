"""Raw mail as text that can be stored, whatever wrote it. Needs no database."""

import hashlib
import re
from dataclasses import dataclass

from django.core.files.base import ContentFile

from tickets.mail.body import Body, body_of, content_in
from tickets.mail.headers import address_in, addresses_in, decode_words, name_in
from tickets.mail.mime import Part, parse

MOST_REFERENCES = 100
MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")


@dataclass(frozen=True)
class Letter:
    mime: Part
    sender: str  # empty unless there is exactly one
    sender_name: str  # as the sender's mail program gives it, or empty
    recipients: list[str]
    subject: str
    text: str
    files: list[ContentFile]
    header_id: str
    references: list[str]  # nearest first
    is_relayed: bool = False  # the sender is then from Reply-To
    is_from_our_form: bool = False

    def header(self, name: str) -> str:
        return self.mime.get(name, "").strip().lower()

    @property
    def fingerprint(self) -> str:
        """The Message-ID is not enough: some programs send none, and others the same one every time.

        Servers on the way may change the text's wrapping, and the line endings of an attached mail.
        """
        text = _digest(self.text.encode().translate(None, b" \t\n"))
        attached = [(file.name, _digest(content_in(file).replace(b"\r\n", b"\n"))) for file in self.files]
        said = [self.sender, self.header_id or self.header("Date"), self.subject, text, attached]
        return _digest(repr(said).encode())


def read(raw: bytes, *, headers_only: bool = False) -> Letter:
    mime = parse(raw, headers_only=headers_only)
    body = Body() if headers_only else body_of(mime)
    references = MESSAGE_ID.findall(f"{mime.get('References', '')} {mime.get('In-Reply-To', '')}")[::-1]
    return Letter(
        mime=mime,
        sender=address_in(*mime.get_all("From", [])),
        sender_name=name_in(mime.get("From", "")),
        recipients=addresses_in(*mime.get_all("To", []), *mime.get_all("Cc", [])),
        subject=" ".join(decode_words(mime.get("Subject", "")).split()),
        text=body.text,
        files=body.files,
        header_id=next(iter(MESSAGE_ID.findall(mime.get("Message-ID", ""))), ""),
        references=list(dict.fromkeys(references[:MOST_REFERENCES] + references[-1:])),
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
