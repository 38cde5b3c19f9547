"""Finds a tool's credential where a service has echoed it, as it is or encoded."""

import base64
import html
import re
from functools import lru_cache
from urllib.parse import unquote

from support.credentials import MASK

SHORTEST_ENCODED = 4  # A shorter secret turns up by chance in any long run of hex or base64.

# Matches either alphabet, percent-encoded or wrapped too. It is possessive, so a long run costs no memory.
_BASE64 = re.compile(r"(?ai)(?:[\w+/-]++|%2[BF]|(?<=[\w+/-]{60})\r?\n)++(?:=|%3D){0,2}")


def mask_secret(text: str, secret: str) -> str:
    if len(secret) < SHORTEST_ENCODED:
        return text.replace(secret, MASK)
    spellings = _spellings(secret)

    def mask_base64(found: re.Match[str]) -> str:
        # The whole run goes, because the characters at its ends hold bits of the secret too.
        holds_it = len(found[0]) > len(secret) and spellings.search(_decodings(found[0]))
        return MASK if holds_it else found[0]

    return _BASE64.sub(mask_base64, spellings.sub(MASK, text))


@lru_cache
def _spellings(secret: str) -> re.Pattern[str]:
    """Matches the secret in hex, or with any of its characters escaped as in a URL, HTML or JSON."""
    return re.compile(f"(?i:{secret.encode().hex()})|{''.join(map(_escapes, secret))}")


def _escapes(character: str) -> str:
    code = ord(character)
    numeric = rf"(?i:%(?:25)?{code:02x}|\\u{code:04x}|\\x{code:02x}|&#x0?{code:x};|&#0?{code};)"
    others = {" ": "+", "'": "&apos;"}.get(character, html.escape(character))
    # The plain character comes last, or a final "%" or "&" would match only the start of its escape.
    literals = dict.fromkeys([others, f"\\{character}", character])
    return f"(?:{'|'.join([numeric, *map(re.escape, literals)])})"


def _decodings(run: str) -> str:
    """Decodes the run from each of its first four characters, since other text may lead into it."""
    digits = re.sub(r"[\r\n=]", "", unquote(run))
    # Zeros fill up the last group of four.
    pieces = (digits[start:] + "A" * (-len(digits[start:]) % 4) for start in range(4))
    return b"\n".join(base64.urlsafe_b64decode(piece) for piece in pieces).decode("latin-1")
