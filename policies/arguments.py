from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, best_match, relevance
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

if TYPE_CHECKING:
    from policies.models import Tool


def argument_error(tool: "Tool", arguments: object) -> str | None:
    """The chief thing that is wrong with them, if anything is."""
    return next(iter(argument_faults(tool, arguments)), None)


def argument_faults(tool: "Tool", arguments: object) -> list[str]:
    """All that is wrong with them. A property that the schema does not name is refused."""
    try:
        if fault := schema_fault(tool.arguments):
            return [f"The tool's own schema is broken. {fault}"[:300]]
        schema = {**tool.arguments, "type": "object", "additionalProperties": False}
        # An empty registry, or a $ref would be fetched from wherever it points.
        errors = Draft202012Validator(schema, registry=Registry()).iter_errors(arguments)
        return [best_match([error]).message[:300] for error in sorted(errors, key=relevance, reverse=True)]
    except Exception:  # such as a $ref that loops; whatever it is, the gate must refuse
        return ["The tool's own schema is broken: it cannot be applied to them."]


def schema_fault(schema: Any) -> str | None:
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "The arguments must be the JSON Schema of an object."
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return f"This is not a valid JSON Schema: at {error.json_path}, {error.message}."
    if schema and not schema.keys() & {"type", "properties"}:
        return "A JSON Schema names the arguments under “properties”."
    for name in schema.get("required", []):
        if name not in schema.get("properties", {}):
            return f"“{name}” is required, but is not among the properties."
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
