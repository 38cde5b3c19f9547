"""Turns a service's answer into JSON that is safe to store and to show to the model."""

import json
import math
import re
from collections.abc import Collection
from functools import partial, reduce
from typing import Any

from policies.echoes import mask_secret
from policies.expressions.templates import texts_in
from support import decoding, limits
from support.credentials import MASK
from support.outbound import Answer

LONGEST_TEXT = 2000
_LINK = re.compile(r"https?://[^\s<>`]+")
TOO_DEEP = f"The answer is nested more than {limits.NESTING_LEVELS} levels deep."


class Unreadable(ValueError):
    pass


def read(answer: Answer) -> Any:
    return read_text(decoding.decode(answer.body, answer.charset), answer.content_type)


def read_text(text: str, content_type: str = "") -> Any:
    """Returns the answer's JSON, its short plain text, or None if it is empty."""
    if not (text := text.strip()):
        return None
    try:
        result = json.loads(text)
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None
    except ValueError:
        return _plain_text(text, content_type)
    if limits.nested_too_deeply(result):
        raise Unreadable(TOO_DEEP)
    return result


def _plain_text(text: str, content_type: str) -> str:
    if "html" in content_type or text.startswith("<"):
        raise Unreadable("The answer is HTML or XML, not JSON.")
    if content_type not in ("text/plain", "") or text.startswith(("{", "[")):
        raise Unreadable("The answer is not valid JSON.")
    if len(text) > LONGEST_TEXT:
        raise Unreadable(f"The answer is text of more than {LONGEST_TEXT:,} characters, not JSON.")
    return text


def is_list_of_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) and name.strip() for name in value)


def keep_only(result: Any, paths: list[str]) -> Any:
    """A dotted path goes into objects, and into each item of a list. No paths keep everything."""
    if not paths:
        return result
    if isinstance(result, list):
        return type(result)(keep_only(item, paths) for item in result)  # A Page stays a Page.
    if not isinstance(result, dict):
        return None
    kept = {}
    for name, value in result.items():
        if name in paths:
            kept[name] = value
        elif inner := [path.removeprefix(f"{name}.") for path in paths if path.startswith(f"{name}.")]:
            kept[name] = keep_only(value, inner)
    return kept


def links_in(result: Any, paths: list[str]) -> list[str]:
    """Returns the web addresses that stand alone in these fields."""
    texts = texts_in(keep_only(result, paths)) if paths else []
    return [text for text in texts if _LINK.fullmatch(text) and MASK not in text]


def storable(value: Any, *, secrets: Collection[str] = ()) -> Any:
    """Masks the secrets, and replaces whatever PostgreSQL cannot store."""
    inner = partial(storable, secrets=secrets)
    if isinstance(value, dict):
        return {inner(name): inner(item) for name, item in value.items()}
    if isinstance(value, list):
        return type(value)(map(inner, value))
    if isinstance(value, str):
        masked = reduce(mask_secret, secrets, value)
        return limits.UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", masked)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return MASK if str(value) in secrets else value
