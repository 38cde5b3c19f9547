"""Chooses which parts of a mail are its text, and which are its files."""

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from io import BytesIO
from typing import cast

from django.core.files.base import ContentFile

from support import limits
from tickets.mail.html import TooManyTags, read_html
from tickets.mail.mime import Part
from tickets.mail.unwrapping import unpack_winmail

SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
WORD = re.compile(r"https?://\S+|(?P<word>[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+)")
LONGEST_PLACEHOLDER_WORDS = 40
SHORTEST_MESSAGE_WORDS = 3
# Text past this cannot be in the message, even with its quote folded. It is only attached.
READ_CHARACTERS = 3 * limits.MESSAGE_CHARACTERS


@dataclass(frozen=True)
class Body:
    text: str = ""
    attached: list[ContentFile] = field(default_factory=list)
    inline: list[ContentFile] = field(default_factory=list)  # mostly logos
    packed_text: str = ""  # from winmail.dat, which usually repeats the text beside it
    has_data_table: bool = False

    @property
    def files(self) -> list[ContentFile]:
        """Inline files come last, so they are the first to be left out if there are too many."""
        return [file for file in self.attached + self.inline if file.size]


def body_of(mail: Part) -> Body:
    body = _read(mail, named_text=None)
    if not body.text and not body.packed_text:
        inline = (part for part in _leaves(mail) if _is_inline_text(part) and part.filename)
        if named_text := next(inline, None):
            body = _read(mail, named_text=named_text)
    return Body(_better(Body(body.text), Body(body.packed_text)).text, body.attached, body.inline)


def content_in(file: ContentFile) -> bytes:
    """Returns the file's bytes without copying them or moving its position."""
    return cast(BytesIO, file.file).getvalue()


def _read(part: Part, *, named_text: Part | None, is_alternative: bool = False) -> Body:
    """A part with a file name is a file, unless it is one of the alternatives or is `named_text`."""
    if part.children:
        return _read_children(part, named_text=named_text)
    if _is_inline_text(part) and (not part.filename or is_alternative or part is named_text):
        return _read_text(part, is_alternative=is_alternative)
    if part.get_content_type() in SIGNATURES:
        return Body()
    file = _file(part)
    if unpacked := unpack_winmail(content_in(file)):
        return Body(attached=unpacked.files, packed_text=unpacked.text)
    return Body(attached=[file]) if part.get_content_disposition() == "attachment" else Body(inline=[file])


def _read_children(part: Part, *, named_text: Part | None) -> Body:
    is_choice = part.get_content_subtype() == "alternative"
    bodies: list[Body] = []
    for child in part.children:
        try:
            bodies.append(_read(child, named_text=named_text, is_alternative=is_choice))
        except TooManyTags:
            if not (is_choice and any(body.text for body in bodies)):
                raise
            bodies.append(Body(inline=[_file(leaf) for leaf in _leaves(child)]))
    return Body(
        text=reduce(_better, bodies).text if is_choice else _joined(body.text for body in bodies),
        attached=[file for body in bodies for file in body.attached],
        inline=[file for body in bodies for file in body.inline],
        packed_text=_joined(body.packed_text for body in bodies),
        has_data_table=any(body.has_data_table for body in bodies),
    )


def _read_text(part: Part, *, is_alternative: bool) -> Body:
    text = part.text()
    if part.get_content_subtype() == "html":
        html = read_html(text)
        return Body(html.text.strip(), inline=html.images, has_data_table=html.has_data_table)
    if str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = _unflowed(text[:READ_CHARACTERS], joint=joint) + text[READ_CHARACTERS:]
    # It may be a log that was sent with no words, which staff will want as a file too.
    is_file = part.filename and not is_alternative
    return Body(text.strip(), inline=[_file(part)] if is_file else [])


def _better(plain: Body, rich: Body) -> Body:
    """Prefers the plain version, unless it is a placeholder or would put a table's cells under each other."""
    if not plain.text or not rich.text:
        return plain if plain.text else rich
    plain_words, rich_words = _words(plain.text), _words(rich.text)
    if _leaves_out(plain_words, rich_words) or (rich.inline and "data:image/" in plain.text):
        return rich
    if 2 * len(plain_words & rich_words) >= len(rich_words):
        says_as_much = 10 * len(plain_words & rich_words) >= 8 * len(plain_words)
        return rich if rich.has_data_table and says_as_much else plain
    may_be_placeholder = len(plain_words) <= LONGEST_PLACEHOLDER_WORDS and len(rich_words) > 1
    return rich if may_be_placeholder or len(rich_words) > len(plain_words) else plain


def _leaves_out(plain_words: set[str], rich_words: set[str]) -> bool:
    """Whether the plain version has a signature or a footer in common with the HTML, but not its message."""
    own_words = plain_words - rich_words
    says_nothing_else = not own_words or ("html" in own_words and len(own_words) <= LONGEST_PLACEHOLDER_WORDS)
    return says_nothing_else and len(rich_words - plain_words) >= SHORTEST_MESSAGE_WORDS


def _words(text: str) -> set[str]:
    return {found["word"].casefold() for found in WORD.finditer(text, 0, READ_CHARACTERS) if found["word"]}


def _unflowed(text: str, *, joint: str) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces: list[str] = []
    open_marks = None  # the quote marks of a line that goes on
    for line in text.split("\n"):
        unmarked = line.lstrip(">")
        marks, words = line[: len(line) - len(unmarked)], unmarked.removeprefix(" ")
        if marks == open_marks and words and words != "-- ":
            pieces[-1] = pieces[-1][:-1] + joint
            pieces.append(words)
        else:
            pieces.append(f"\n{line if marks else words}")
        open_marks = marks if words.endswith(" ") and words != "-- " else None
    return "".join(pieces)


def _is_inline_text(part: Part) -> bool:
    # A multipart that gets here has no parts to be found, so its text is all there is.
    is_readable = part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))
    return is_readable and part.get_content_disposition() != "attachment"


def _file(part: Part) -> ContentFile:
    unnamed = f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
    return ContentFile(part.content(), name=part.filename or unnamed)


def _leaves(part: Part) -> Iterator[Part]:
    return (each for each in cast("Iterator[Part]", part.walk()) if not each.children)


def _joined(texts: Iterator[str]) -> str:
    return "\n\n".join(filter(None, texts))
