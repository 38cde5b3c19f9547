"""Checks what a `collect` step asks for."""

from typing import Any

from jsonschema import FormatChecker

from policies.arguments import invalid_schema_error, reference_error
from policies.expressions.templates import as_text
from policies.vocabulary import did_you_mean
from runbooks.errors import Causes
from runbooks.steps import MOST_ITEMS, Collect, Step
from runbooks.validation.fields import ANSWER_CHARACTERS, label_errors

_FOR_NUMBERS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_FOR_TEXT = {"minLength", "maxLength", "pattern"}
_KEYWORDS_BY_TYPE = {"string": _FOR_TEXT, "number": _FOR_NUMBERS, "integer": _FOR_NUMBERS, "boolean": set()}
_FOR_ANY_TYPE = {
    *("type", "enum", "const", "format", "title", "description", "default", "examples"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "$schema", "$comment", "$defs", "$ref"),
}


def collect_errors(step: Step) -> Causes:
    if not isinstance(step, Collect):
        return
    schema = step.value_schema
    if step.choose_from and not step.choose_from.source:
        yield "choose_from", "choose_from needs a list to choose from, such as steps.lines."
    if step.choose_from and schema:
        yield "schema", "A collect step has choose_from or a schema, not both."
    elif not schema:
        return
    elif error := invalid_schema_error(schema) or reference_error(schema) or _keyword_error(schema):
        yield "schema", error
    else:
        yield from _value_errors(step)


def _keyword_error(schema: dict[str, Any]) -> str | None:
    """JSON Schema ignores a keyword that it does not know, and a limit would be lost without a word."""
    kind = schema.get("type")
    if str(kind) not in _KEYWORDS_BY_TYPE and (kind or "enum" not in schema):
        return "The schema needs a type of string, number, integer or boolean, or else an enum."
    known = _FOR_ANY_TYPE | _KEYWORDS_BY_TYPE.get(str(kind), set())
    for name in schema:
        if name in _FOR_NUMBERS | _FOR_TEXT and name not in known:
            return f"“{name}” only limits the type {'string' if name in _FOR_TEXT else 'number or integer'}."
        if name not in known:
            return f"“{name}” is not a JSON Schema keyword for one value.{did_you_mean(str(name), known)}"
    if "format" in schema and schema["format"] not in FormatChecker.checkers:
        return f"The format “{schema['format']}” cannot be checked. Use email, date or uuid, or a pattern."
    return None


def _value_errors(step: Collect) -> Causes:
    schema = step.value_schema
    choices = schema.get("enum", [])
    if "enum" in schema and not 0 < len(choices) <= MOST_ITEMS:
        yield "schema", f"An enum has from 1 to {MOST_ITEMS} values, and this has {len(choices):,}."
        return
    if not all(isinstance(choice, str | int | float) for choice in choices):
        yield "schema", "An enum can hold only texts, numbers, true and false."
        return
    labels = [as_text(choice).strip() for choice in choices]
    yield from label_errors("schema", labels)
    if any(len(label) > ANSWER_CHARACTERS for label in labels):
        yield "schema", f"A value of an enum can have {ANSWER_CHARACTERS} characters."
    try:
        step.value_error("")  # Any value shows whether a $ref loops.
        for error in filter(None, map(step.value_error, choices)):
            yield "schema", f"A value of the enum does not fit the rest of the schema: {error.message}."
    except RecursionError:
        yield "schema", "A $ref in the schema leads back to itself."
