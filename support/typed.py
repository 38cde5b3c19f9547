"""Plain text as HTML that keeps every character. This is how a customer's words are shown."""

import json
import re
from collections.abc import Iterator
from functools import partial
from html import escape

from django.utils.safestring import SafeString, mark_safe

LINK_REL = "nofollow noopener noreferrer"

# The ranges are typographic quotes and CJK punctuation, which follow an address with no space between.
_IN_URL = r"[^\s<>\"`()\[\]\u2018-\u201f\u3000-\u303f\uff00-\uff0f«»]"
_ADDRESS = re.compile(
    rf"(?i)(?<![a-z0-9])(?:https?://|www\.)(?=\w)(?:{_IN_URL}|\({_IN_URL}*\))+"
    r"|(?a:(?<![\w.+-])(?P<email>[\w.+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,6}\.[a-z]{2,24}))"
)


def render(text: str) -> SafeString:
    if not text:
        return mark_safe("")
    html = "".join(
        f'<a href="{escape(target)}" rel="{LINK_REL}">{escape(part)}</a>'
        if target
        else escape(part, quote=False)
        for part, target in split_at_links(text)
    )
    lines = re.sub(r"\r\n?|\n", "<br>\n", html)
    return mark_safe(f"<p>{lines}</p>")


def split_at_links(text: str) -> Iterator[tuple[str, str]]:
    """Yields the whole text in parts, each with the address that it links to, or with an empty string."""
    position = 0
    # Most messages have no address, and a long thread shows a hundred of them.
    may_have_one = "://" in text or "@" in text or "www." in text.lower()
    for found in _ADDRESS.finditer(text) if may_have_one else ():
        address = found[0].rstrip(".,;:!?'*")
        scheme = "mailto:" if found["email"] else "https://" if address.lower().startswith("www") else ""
        yield text[position : found.start()], ""
        yield address, scheme + address
        position = found.start() + len(address)
    yield text[position:], ""


def named_values(value: object) -> str:
    """Gives each name a line, with its JSON. Characters that are invisible or reorder text are escaped."""
    as_json = partial(json.dumps, ensure_ascii=False)
    if isinstance(value, dict) and value:
        text = "\n".join(f"{as_json(name)[1:-1]}: {as_json(each)}" for name, each in value.items())
    else:
        text = as_json(value)
    return "".join(char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in text)
