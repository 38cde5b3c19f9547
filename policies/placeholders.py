"""Fills a tool's templates, in one pass, with each value encoded for the place where it goes."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.-]*)\}")
FROM_THE_SERVER = ("customer.email", "customer.name", "customer.id", "ticket.id")
ARGUMENT = "arguments."

Values = Mapping[str, Any]
_percent_encode = partial(quote, safe="")


class Unsendable(Exception):
    """The tool's request cannot be built from these values."""


class Absent(Unsendable):
    """An optional argument was left out, so the field that holds it is too."""


def fill_url(template: str, query: Mapping[str, Any], values: Values) -> str:
    parts = urlsplit(template)
    if "{" in parts.netloc:
        raise Unsendable("A placeholder cannot stand in the URL's host.")
    path = "/".join(_fill_segment(segment, values) for segment in parts.path.split("/"))
    pairs = []
    for pair in parts.query.split("&"):
        with suppress(Absent):
            pairs.append(_fill_text(pair, values, encode=_percent_encode))
    for name, value in fill_json(query, values).items():
        items = value if isinstance(value, list) else [value]
        pairs += [urlencode({name: _as_text(item)}, quote_via=quote) for item in items if item is not None]
    return parts._replace(path=path, query="&".join(filter(None, pairs)), fragment="").geturl()


def fill_json(template: Any, values: Values) -> Any:
    if isinstance(template, dict):
        return dict(_fill_present(template.items(), values))
    if isinstance(template, list):
        return [item for _, item in _fill_present(enumerate(template), values)]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return _look_up(whole, values)
    return _fill_text(template, values, encode=str)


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
    try:
        return PLACEHOLDER.sub(lambda found: encode(_as_text(_look_up(found, values))), template)
    except Absent as absent:
        # Dropping "owner:{customer.email} {arguments.text}" would ask about every customer.
        if own := [name for name in PLACEHOLDER.findall(template) if name in FROM_THE_SERVER]:
            raise Unsendable(f"{absent} It is needed, because it shares a field with {{{own[0]}}}.") from None
        raise


def _look_up(found: re.Match[str], values: Values) -> Any:
    if found[1] in values:
        return values[found[1]]
    if found[1].startswith(ARGUMENT):
        raise Absent(f"{found[0]} has no value.")
    raise Unsendable(f"{found[0]} is not a placeholder.")


def _as_text(value: Any) -> str:
    if value is None:
        raise Absent("An argument that the URL needs is null.")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
