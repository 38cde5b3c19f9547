"""Makes an article's key from its title."""

from collections.abc import Container, Iterable
from itertools import chain, count

from django.utils.text import slugify

from knowledge.models.edits import digest

LONGEST = 200
LONGEST_STEM = 160  # which leaves room for a suffix


def key_from(title: str) -> str:
    slug = slugify(title, allow_unicode=True).replace("-", "_")[:LONGEST]
    return slug or f"article_{digest(title)[:6]}"


def suffixed(key: str, suffix: object) -> str:
    return f"{key[:LONGEST_STEM]}_{suffix}"


def free_key(wanted: str, taken: Container[str], suffixes: Iterable[str] = ()) -> str:
    others = (suffixed(wanted, suffix) for suffix in chain(suffixes, count(2)) if suffix)
    return next(key for key in chain([wanted], others) if key not in taken)
