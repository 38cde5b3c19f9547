"""Checks a tool step against its tool, as far as that can be done before its expressions have values."""

from collections.abc import Mapping
from typing import Any

from jsonschema.exceptions import ValidationError

from policies.arguments import argument_errors
from policies.expressions.errors import Undecided
from policies.expressions.templates import Placeholder, split, texts_in
from policies.models import Tool
from runbooks.errors import Causes
from runbooks.steps import Step, UseTool

# These judge a list's or an object's shape, which no expression inside it can change.
_ABOUT_SHAPE = {"type", "required", "additionalProperties", "minItems", "maxItems"}


class _SomeText(str):
    """A text with an expression in it."""


class _AnyValue(_SomeText):
    """An expression that is a whole value, and so may be of any type."""


def tool_errors(step: Step, tools: Mapping[str, Tool]) -> Causes:
    if not isinstance(step, UseTool):
        return
    if not (tool := tools.get(step.tool)):
        cause = f"The tool “{step.tool}” is unknown." if step.tool else "No tool is named."
        yield "tool", f"{cause} This product has: {', '.join(tools) or 'none'}."
        return
    if step.each and (not tool.read_only or tool.key == "escalate"):
        yield "each", f"“each” is only for read-only tools, and {tool.key} changes something."
    for error in misfits(step, tool.arguments):
        yield "arguments", f"The arguments do not fit {tool.key}: {error}."


def misfits(step: UseTool, schema: object) -> list[str]:
    """Returns the errors that the step's arguments have whatever their expressions give."""
    arguments = _as_far_as_known(step.arguments)

    def may_come_right(error: ValidationError) -> bool:
        if isinstance(error.instance, _AnyValue):
            return True
        if _is_open(arguments) and {"then", "else"} & set(error.schema_path):
            return True
        return _is_open(error.instance) and str(error.validator) not in _ABOUT_SHAPE

    return argument_errors(schema, arguments, ignoring=may_come_right)


def _as_far_as_known(template: Any) -> Any:
    if isinstance(template, dict):
        return {name: _as_far_as_known(inner) for name, inner in template.items()}
    if isinstance(template, list):
        return [_as_far_as_known(inner) for inner in template]
    if not isinstance(template, str):
        return template
    try:
        parts = split(template, escapes=True)
    except Undecided:  # The check of expressions reports it.
        return _AnyValue(template)
    if any(isinstance(part, Placeholder) for part in parts):
        return _AnyValue(template) if len(parts) == 1 else _SomeText(template)
    return "".join(map(str, parts))


def _is_open(value: Any) -> bool:
    return any(isinstance(text, _SomeText) for text in texts_in(value))
