"""Checks a tool's JSON Schema, and a call's arguments against it."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, ValidationError, best_match, relevance
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

# Such a text loses nothing as a number, which "007" and "1.50" would.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|-?(?:0|[1-9][0-9]{0,8})\.[0-9]{0,3}[1-9]")


def as_type(value: Any, kind: Any) -> Any:
    """Turns a number into text, or back, if a schema's `type` asks for that. Any other value stays."""
    if kind == "string" and type(value) in (int, float):
        return json.dumps(value)
    if kind in ("number", "integer") and isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
        return json.loads(value)
    return value


def with_declared_types(schema: dict[str, Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """One service gives an id as 17 and takes it as "17", and a runbook's author cannot help that."""
    declared = {name: each for name, each in schema.get("properties", {}).items() if isinstance(each, dict)}
    return {name: as_type(value, declared.get(name, {}).get("type")) for name, value in arguments.items()}


def argument_error(schema: Any, arguments: object) -> str | None:
    """The most relevant error in the arguments, if there is one."""
    return next(iter(argument_errors(schema, arguments)), None)


def argument_errors(
    schema: Any, arguments: object, *, ignoring: Callable[[ValidationError], bool] = lambda error: False
) -> list[str]:
    """Every error in the arguments. A property that the schema does not name is refused."""
    try:
        if error := schema_error(schema):
            return [f"The tool's own schema is broken. {error}"[:300]]
        closed = {**schema, "type": "object", "additionalProperties": False}
        # An empty registry, or a $ref would be fetched from wherever it points.
        found = Draft202012Validator(closed, registry=Registry()).iter_errors(arguments)
        errors = [error for error in found if not ignoring(error)]
        return [best_match([error]).message[:300] for error in sorted(errors, key=relevance, reverse=True)]
    except Exception:  # such as a $ref that loops; whatever it is, the gate must refuse
        return ["The tool's own schema is broken: it cannot be applied to them."]


def schema_error(schema: Any) -> str | None:
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "The arguments must be the JSON Schema of an object."
    if error := invalid_schema_error(schema):
        return error
    if schema and not schema.keys() & {"type", "properties"}:
        return "A JSON Schema names the arguments under “properties”."
    for name in schema.get("required", []):
        if name not in schema.get("properties", {}):
            return f"“{name}” is required, but is not among the properties."
    return reference_error(schema)


def invalid_schema_error(schema: dict[str, Any]) -> str | None:
    return _invalid_schema_error(json.dumps(schema))


@lru_cache(maxsize=1024)  # This takes milliseconds, and the gate asks several times for each call.
def _invalid_schema_error(schema: str) -> str | None:
    try:
        Draft202012Validator.check_schema(json.loads(schema))
    except SchemaError as error:
        return f"This is not a valid JSON Schema: at {error.json_path}, {error.message}."
    return None


def reference_error(schema: dict[str, Any]) -> str | None:
    root = DRAFT202012.create_resource(schema)
    for reference in _references(root):
        try:
            Registry().resolver_with_root(root).lookup(reference)
        except (Unresolvable, ValueError, TypeError):
            return f"The $ref “{reference}” must point to a place inside this schema."
    return None


def _references(resource: Resource[Any]) -> Iterator[str]:
    if isinstance(schema := resource.contents, dict):
        yield from (schema[keyword] for keyword in ("$ref", "$dynamicRef") if keyword in schema)
    for inner in resource.subresources():
        yield from _references(inner)
