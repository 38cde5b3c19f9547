"""Fills a tool's request, in one pass, with each value encoded for the place where it goes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import SplitResult, quote, urlencode, urlsplit

from policies.expressions.scope import FROM_THE_SERVER
from policies.expressions.templates import Placeholder, as_text, split

ARGUMENT = "arguments."

Values = Mapping[str, Any]  # It has the value of each expression, by the expression's text.
_ARGUMENT_PATH = re.compile(r"arguments\.[\w.-]+")
_percent_encode = partial(quote, safe="")


class Unsendable(Exception):
    """The tool's request cannot be built from these values."""


class Absent(Unsendable):
    """An optional argument was left out, so the field that holds it is too."""


def is_known_at_sending(expression: str) -> bool:
    """Any other expression is worked out when the call is proposed, and is stored with it."""
    return expression in FROM_THE_SERVER or bool(_ARGUMENT_PATH.fullmatch(expression))


def argument_values(arguments: Mapping[str, Any], prefix: str = ARGUMENT) -> dict[str, Any]:
    """Gives each argument by its path. A name with a dot in it comes before a nested field."""
    values: dict[str, Any] = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            values |= argument_values(value, f"{prefix}{name}.")
    return values | {f"{prefix}{name}": value for name, value in arguments.items()}


def split_url(template: str) -> tuple[SplitResult, Callable[[str], str]]:
    """An expression may hold ?, / or &, so each is a number in the parts. The function puts them back."""
    parts = split(template)
    numbered = "".join(f"{{{n}}}" if isinstance(part, Placeholder) else part for n, part in enumerate(parts))
    originals = {f"{{{n}}}": str(part) for n, part in enumerate(parts) if isinstance(part, Placeholder)}
    return urlsplit(numbered), partial(re.sub, r"\{\d+\}", lambda found: originals.get(found[0], found[0]))


def fill_url(template: str, query: Mapping[str, Any], values: Values) -> str:
    parts, restore = split_url(template)
    if "{" in parts.netloc:
        raise Unsendable("A placeholder cannot stand in the URL's host.")
    path = "/".join(_fill_segment(restore(segment), values) for segment in parts.path.split("/"))
    pairs = []
    for pair in parts.query.split("&"):
        with suppress(Absent):
            pairs.append(_fill_text(restore(pair), values, encode=_percent_encode))
    for name, value in fill_json(query, values).items():
        items = value if isinstance(value, list) else [value]
        pairs += [urlencode({name: as_text(item)}, quote_via=quote) for item in items if item is not None]
    return parts._replace(path=path, query="&".join(filter(None, pairs)), fragment="").geturl()


def fill_json(template: Any, values: Values) -> Any:
    if isinstance(template, dict):
        return dict(_fill_present(template.items(), values))
    if isinstance(template, list):
        return [item for _, item in _fill_present(enumerate(template), values)]
    if not isinstance(template, str):
        return template
    match split(template):
        case (Placeholder(expression),):
            return _look_up(expression, values)
    return _fill_text(template, values, encode=str)


def fill_form(template: Any, values: Values) -> str:
    fields = fill_json(template, values)
    if not isinstance(fields, dict):
        raise Unsendable("A form body must be an object.")
    return urlencode([pair for name, value in fields.items() for pair in _form_pairs(name, value)])


def _form_pairs(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Writes `tags[]=a` and `items[0][price]=b`, as Stripe, Rails and PHP read them. A null is left out."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _form_pairs(f"{name}[{key}]", item)
    elif isinstance(value, list):
        is_nested = any(isinstance(item, dict | list) for item in value)
        for place, item in enumerate(value):
            yield from _form_pairs(f"{name}[{place if is_nested else ''}]", item)
    elif value is not None:
        yield name, as_text(value)


def _fill_present(fields: Any, values: Values) -> Iterator[tuple[Any, Any]]:
    for name, template in fields:
        with suppress(Absent):
            yield name, fill_json(template, values)


def _fill_segment(template: str, values: Values) -> str:
    segment = _fill_text(template, values, encode=_percent_encode)
    # Escaping cannot help these: servers read %2E%2E as "..", and each would address something else.
    if segment != template and segment in ("", ".", ".."):
        raise Unsendable(f"{template} cannot be “{segment}”, because it is part of the URL's path.")
    return segment


def _fill_text(template: str, values: Values, *, encode: Callable[[str], str]) -> str:
    parts = split(template)
    try:
        return "".join(part if isinstance(part, str) else encode(_text_of(part, values)) for part in parts)
    except Absent as absent:
        # Dropping "owner:{customer.email} {arguments.text}" would ask about every customer.
        for part in parts:
            if isinstance(part, Placeholder) and not _ARGUMENT_PATH.fullmatch(part.expression):
                raise Unsendable(f"{absent} It is needed, because it shares a field with {part}.") from None
        raise


def _look_up(expression: str, values: Values) -> Any:
    if expression in values:
        return values[expression]
    if _ARGUMENT_PATH.fullmatch(expression):
        raise Absent(f"{{{expression}}} has no value.")
    raise Unsendable(f"{{{expression}}} has no value.")


def _text_of(placeholder: Placeholder, values: Values) -> str:
    value = _look_up(placeholder.expression, values)
    if value is None:
        raise Absent("An argument that the URL needs is null.")
    return as_text(value)
