"""Addresses and words in headers.

Python's address parser is not used. It loses ordinary senders, such as `Pat @ Work <pat@example.com>`, and
which ones it loses depends on the interpreter's patch level.
"""

import re
from email.errors import HeaderParseError
from email.header import decode_header

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from support import decoding, limits

LONGEST_ADDRESS = 254
STRAY_DOTS = re.compile(r"[\w.+-]{1,64}(\.\.[\w.+-]{0,64}|\.)@")
ENCODED_WORD = r"=\?[\w*:.-]+\?[bBqQ]\?[ ->@-~]*\?="
# An address inside an encoded word, quotation marks or a comment is part of a name.
NAME_OR_ADDRESS = re.compile(
    r"<\s*(?:mailto:|@[^<>:]{1,254}:)?['\s]{0,5}(?P<bracketed>[^<>@]{1,254}@[^<>@\s']{1,254})['\s]*>"
    rf'|{ENCODED_WORD}|"(?:[^"\\]|\\.){{0,500}}"(?!@)|\([^()]{{0,500}}\)'
    r"|(?P<separator>[,;])"
    r"""|(?P<word>[^\s<>()\[\],;:"]+)"""
)


def storable_text(data: bytes, label: str | None = None) -> str:
    return limits.UNSTORABLE.sub("", decoding.decode(data, label))


def decode_words(header: str) -> str:
    """Decodes each run of RFC 2047's encoded words together, as a character may be split between two."""

    def decoded(run: re.Match[str]) -> str:
        try:
            chunks = decode_header(run[0])
        except HeaderParseError:
            return run[0]
        return "".join(
            storable_text(data, (label or "").partition("*")[0]) if isinstance(data, bytes) else data
            for data, label in chunks
        )

    return re.sub(rf"{ENCODED_WORD}(?:\s*{ENCODED_WORD})*", decoded, header, flags=re.ASCII)


def address_in(*headers: str) -> str:
    """The one valid address that the headers name, or else an empty string."""
    found = {address for header in headers for address in _senders(header) or _senders(decode_words(header))}
    if len(found) != 1:
        return ""
    [address] = found
    # Mobile carriers gave out addresses such as a..b.@example.com, which are valid only in quotation marks.
    if STRAY_DOTS.match(address):
        address = '"{}"@{}'.format(*address.split("@", 1))
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address if len(address) <= LONGEST_ADDRESS and address.isprintable() else ""


def addresses_in(*headers: str) -> list[str]:
    """Lists each address in headers such as To and Cc, once."""
    entries = (entry for header in headers for entry in _entries(header))
    return list(dict.fromkeys(address for bracketed, bare in entries for address in bracketed or bare))


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


def name_in(header: str) -> str:
    """The name before an address, or in a comment after it. The address said again is no name."""
    header = decode_words(header)
    written = header.rpartition("<")[0] or header.partition("(")[2].rpartition(")")[0]
    name = " ".join(re.sub(r'\\(.)|"', r"\1", written).split()).strip("' ")
    return "" if name.lower() == address_in(header) else name


def _senders(header: str) -> list[str]:
    """Beside an address in angle brackets, everything else is a name, whatever it holds."""
    entries = _entries(header)
    return [address for bracketed, _ in entries for address in bracketed] or addresses_in(header)


def _entries(header: str) -> list[tuple[list[str], list[str]]]:
    """For each entry of a list, its addresses in angle brackets and its bare ones."""
    entries: list[tuple[list[str], list[str]]] = [([], [])]
    for token in NAME_OR_ADDRESS.finditer(header):
        bracketed, bare = entries[-1]
        if token["separator"]:
            entries.append(([], []))
        elif token["bracketed"]:
            bracketed.append(token["bracketed"].lower().rstrip("."))
        elif token["word"] and "@" in token["word"][1:-1]:
            bare.append(token["word"].lower().strip("'").rstrip("."))
    return entries
