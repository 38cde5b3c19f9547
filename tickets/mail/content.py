"""Fits a mail into a message's limits. A sender cannot be asked to try again, so no limit loses the mail."""

import re
from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.utils.text import Truncator

from support import limits
from tickets.attachments.storing import clean_name
from tickets.mail.body import READ_CHARACTERS
from tickets.mail.quoting import EarlierMessages, fold
from tickets.mail.reading import Letter

FORWARD = re.compile(
    r"(fwd?|wg|tr|rv|i|enc|doorst|vb|vl|pd|ilt|továbbítás|πρθ|пересл|转发|轉寄|転送|전달) ?[:：]",
    re.IGNORECASE,
)
MOST_NAMED = 5


@dataclass(frozen=True)
class Content:
    """Its fields are passed by name to the actions that open a ticket."""

    subject: str
    body: str
    quoted: str
    files: list[ContentFile]


def content_of(letter: Letter, earlier: EarlierMessages | None = None) -> Content:
    longest = limits.MESSAGE_CHARACTERS
    body, quoted = letter.text[:READ_CHARACTERS], ""
    if earlier:
        body, quoted = fold(body, earlier, is_forward=bool(FORWARD.match(letter.subject)))
    subject = letter.subject or Truncator(body.partition("\n")[0]).chars(80) or "(No subject)"
    if len(subject) > limits.SUBJECT_CHARACTERS:
        subject, body = f"{subject[: limits.SUBJECT_CHARACTERS - 1]}…", f"{subject}\n\n{body}"

    files, notes = _within_limits(letter.files)
    if max(len("\n\n".join([body, *notes])), len(quoted)) > longest or len(letter.text) > READ_CHARACTERS:
        whole = ContentFile(f"{letter.subject}\n\n{letter.text}".encode(), name="whole-message.txt")
        files, notes = _within_limits([whole, *letter.files])
        place = whole.name if whole in files else "the original mail"
        notes.insert(0, f"[Cut at the limit of {longest:,} characters. All of it is in {place}.]")
    ending = "".join(f"\n\n{note}" for note in notes)
    return Content(subject, (body or "(No text)")[: longest - len(ending)] + ending, quoted[:longest], files)


def _within_limits(files: list[ContentFile]) -> tuple[list[ContentFile], list[str]]:
    """Returns the files within the limits, and notes that name the others, which stay in the raw mail."""
    most, largest = limits.ATTACHMENTS_A_MESSAGE, limits.ATTACHMENT_BYTES
    small = [file for file in files if file.size <= largest]
    left_out = {
        f"{largest // 2**20} MB for an attachment": [file for file in files if file.size > largest],
        f"{most} attachments": small[most:],
    }
    return small[:most], [
        f"[Over the limit of {limit}, so kept only in the original mail: {_names(over)}.]"
        for limit, over in left_out.items()
        if over
    ]


def _names(files: list[ContentFile]) -> str:
    names = ", ".join(clean_name(file.name) for file in files[:MOST_NAMED])
    return f"{names} and {len(files) - MOST_NAMED} more" if len(files) > MOST_NAMED else names
