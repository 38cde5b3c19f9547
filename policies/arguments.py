from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry

from policies.models import Tool


def argument_fault(tool: Tool, arguments: object) -> str | None:
    """What is wrong with them, if anything. A property that the schema does not name is refused."""
    schema = {**tool.arguments, "type": "object", "additionalProperties": False}
    # An empty registry, or a $ref would be fetched from wherever it points.
    error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(arguments))
    return error.message[:300] if error else None
