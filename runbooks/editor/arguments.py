"""A step's arguments, or its schema, as “name: value” lines. A schema says what type each value has."""

import json
from collections.abc import Iterator
from typing import Any

from policies.expressions.templates import expressions_in

BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def read_arguments(text: str, schema: Any, *, noun: str = "argument") -> tuple[dict[str, Any], list[str]]:
    """Returns the arguments, and an error for each unreadable line. A wrong type is left to the schema."""
    arguments: dict[str, Any] = {}
    errors = []
    for line in filter(str.strip, text.splitlines()):
        name, colon, value = (part.strip() for part in line.partition(": " if ": " in line else ":"))
        if not (name and colon):
            errors.append(f"Write each {noun} as “name: value”, not “{line.strip()}”.")
            continue
        holder, part, last = arguments, schema, name
        while "." in last and last not in _properties(part) and isinstance(holder, dict):
            outer, _, last = last.partition(".")
            holder, part = holder.setdefault(outer, {}), _properties(part).get(outer)
        if not isinstance(holder, dict) or last in holder:
            errors.append(f"The {noun} “{name}” is given twice.")
        else:
            holder[last] = _read(value, _properties(part).get(last))
    return arguments, errors


def write_arguments(arguments: dict[str, Any], schema: Any) -> str:
    return "\n".join(_lines(arguments, schema))


def read_schema(text: str) -> tuple[dict[str, Any], list[str]]:
    """Reads twice, because the type says whether an enum's “1” is a text or a number."""
    first, _ = read_arguments(text, _keywords({}))
    return read_arguments(text, _keywords(first), noun="keyword")


def write_schema(schema: dict[str, Any]) -> str:
    """The type comes first, wherever PostgreSQL has put it."""
    return write_arguments(
        dict(sorted(schema.items(), key=lambda pair: pair[0] != "type")), _keywords(schema)
    )


def describe_arguments(schema: Any) -> str:
    required = schema.get("required") or []
    notes = {
        name: [*_types(part), *(["required"] if name in required else [])]
        for name, part in _properties(schema).items()
    }
    return ", ".join(f"{name} ({', '.join(note) or 'any'})" for name, note in notes.items())


def _keywords(schema: dict[str, Any]) -> dict[str, Any]:
    texts = {name: {"type": "string"} for name in ("pattern", "title", "description")}
    value = {"type": str(schema["type"])} if "type" in schema else {}
    return {"properties": texts | {"enum": {"type": "array", "items": value}, "const": value}}


def _lines(arguments: dict[str, Any], schema: Any) -> Iterator[str]:
    for name, value in arguments.items():
        part = _properties(schema).get(name)
        if isinstance(value, dict) and value and all(key.isidentifier() for key in (name, *value)):
            yield from (f"{name}.{line}" for line in _lines(value, part))
        else:
            yield f"{name}: {_write(value, part)}"


def _write(value: Any, schema: Any) -> str:
    """Writes the value plainly if that reads back the same, else in quotes or brackets."""
    items = value if isinstance(value, list) else [value]
    plain = ", ".join(item if isinstance(item, str) else json.dumps(item) for item in items)
    if plain.isprintable() and json.dumps(_read(plain.strip(), schema)) == json.dumps(value):
        return plain
    return json.dumps(value)


def _read(text: str, schema: Any) -> Any:
    types = _types(schema)
    if types == ["string"] and not text.startswith('"'):
        return text
    if types == ["array"] and not text.startswith("["):
        if _is_one_expression(whole := _read(text, {})):
            return whole  # It gives the list itself.
        return [_read(item.strip(), schema.get("items")) for item in text.split(",") if item.strip()]
    if "boolean" in types and text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()]
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    takes_numbers_as_text = "string" in types and "integer" not in types and "number" not in types
    return text if takes_numbers_as_text and type(value) in (int, float) else value


def _is_one_expression(value: Any) -> bool:
    return value in [f"{{{expression}}}" for expression in expressions_in(value, escapes=True)]


def _properties(schema: Any) -> dict[str, Any]:
    return schema.get("properties", {}) if isinstance(schema, dict) else {}


def _types(schema: Any) -> list[str]:
    if not isinstance(schema, dict):
        return []
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        return ["string"]
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types
