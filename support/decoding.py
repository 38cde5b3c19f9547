"""Turns bytes into text."""

import encodings
import re
from contextlib import suppress

from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    read_bom,
    resolve_encoding,
    to_unicode,
)

NOT_PLAIN_ASCII = re.compile(rb"[\x1b\x80-\xff]")  # Japanese mail switches alphabets with an escape.
UNMARKED_UTF16 = re.compile(rb"(?:[^\0]\0){4}")  # Latin letters, with no byte order mark
# This also finds a tag that stands below the head, or names a charset that browsers have dropped.
META_CHARSET = re.compile(rb"<meta\s[^<>]{0,200}?charset=[\"']?([\w-]+)", re.IGNORECASE)


def decode(data: bytes, label: str | None = None) -> str:
    """The one place where bytes become text: for mail, attachments, imported files and tools' answers.

    A byte order mark wins, as in a browser. A byte that does not fit becomes U+FFFD, and lines end in LF.
    """
    if (codec := _mail_only_charset(label or "")) and not _is_utf8(data):
        return unix_lines(data.decode(codec, "replace"))
    _, text = html_to_unicode(f"text/plain; charset={_charset(data, label or '')}", data)
    return unix_lines(text)


def decode_page(data: bytes) -> str:
    """Decodes an HTML file in the charset that it declares, unless an editor has since saved it as UTF-8."""
    found = META_CHARSET.search(data)
    label = html_body_declared_encoding(data) or (found[1].decode() if found else "")
    codec = _mail_only_charset(label) or resolve_encoding(label) or "utf"
    if codec.startswith(("utf", "replacement")) or read_bom(data)[0]:
        return decode(data)
    with suppress(UnicodeDecodeError):
        beyond_ascii = len(data) - len(data.decode().encode("ascii", "ignore"))
        # A few Chinese or Korean characters can be valid UTF-8 by chance.
        if beyond_ascii > (8 if codec.startswith(("gb", "euc", "big5", "cp9")) else 0):
            return decode(data, "utf-8")
    return unix_lines(to_unicode(data, codec))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _mail_only_charset(label: str) -> str | None:
    """Browsers have dropped some charsets that Python knows, such as the UTF-7 of Exchange's notices."""
    if resolve_encoding(label) not in (None, "replacement"):
        return None
    name = encodings.normalize_encoding(label.lower())
    name = encodings.aliases.aliases.get(name, name)
    # Python's other codecs, such as punycode and base64, are no charsets.
    return name if name.startswith(("utf_7", "iso2022", "cp")) and encodings.search_function(name) else None


def _charset(data: bytes, label: str) -> str:
    """Programs write “utf-8” and “us-ascii” over anything, and other labels over UTF-8."""
    if not label and UNMARKED_UTF16.match(data):
        return "utf-16-le"
    named = resolve_encoding(label) or html_body_declared_encoding(data)
    if named in (None, "utf-8", "replacement") or "ascii" in label.lower():
        return "utf-8" if _is_utf8(data) else _guess(data)
    # A name of two or three Chinese characters can be valid UTF-8 by chance.
    return "utf-8" if _is_utf8(data) and (len(data) > 8 or named == "cp1252") else str(named)


def _guess(data: bytes) -> str:
    """The detector gets only the lines that tell it something, or English around them would drown them."""
    first = NOT_PLAIN_ASCII.search(data)
    if first is None:
        return "utf-8"
    import chardet  # It is slow to import, and most desks never need it.

    lines = data[max(first.start() - 200, 0) : first.start() + 100_000].splitlines()
    sample = b"".join(line + b"\n" for line in lines if NOT_PLAIN_ASCII.search(line))
    era = chardet.EncodingEra.MODERN_WEB
    if b"\r" in data and b"\r\n" not in data:  # as in Excel's “CSV (Macintosh)”
        era |= chardet.EncodingEra.LEGACY_MAC
    guesses = chardet.detect_all(sample, ignore_threshold=True, encoding_era=era)
    # A word such as “Problème” fits several code pages about as well, and then the commonest should win.
    best = max(
        guesses, key=lambda each: each["confidence"] * (1.45 if each["encoding"] == "Windows-1252" else 1)
    )
    return best["encoding"] or ""


def _is_utf8(data: bytes) -> bool:
    """Allows a few stray bytes. Detectors rule UTF-8 out at the first one, and so garble all the rest."""
    if data.isascii():  # It says nothing for UTF-8, since UTF-7 and ISO-2022 are written in ASCII too.
        return False
    text = data.decode("utf-8", "ignore")
    errors = len(data.decode("utf-8", "replace")) - len(text)
    bytes_beyond_ascii = len(text.encode()) - len(text.encode("ascii", "ignore"))
    return bytes_beyond_ascii >= max(2 * errors, 1) and 10 * errors <= len(data)
