"""Checks that a step's expressions can be read, and that each name in them can have a value there."""

from collections.abc import Iterator

from policies.expressions.errors import Undecided
from policies.expressions.interpreter import nodes
from policies.expressions.scope import FROM_THE_SERVER, names_in
from policies.expressions.syntax import parse, syntax_error
from policies.expressions.templates import Placeholder, split, texts_in
from policies.vocabulary import did_you_mean
from runbooks.catalogue import Catalogue
from runbooks.errors import Causes
from runbooks.steps import Ask, Collect, Step, UseTool
from runbooks.validation.paths import Paths

EXPRESSION_CHARACTERS = 1000
KEEP_BRACES = "To keep braces as text, put a backslash before the first."

_ALWAYS_KNOWN = (*FROM_THE_SERVER, "today")


def expression_errors(place: int, paths: Paths, catalogue: Catalogue) -> Causes:
    step = paths.steps[place]

    def errors(field: str, expression: str) -> Iterator[str]:
        if error := _syntax_error(expression):
            yield error
            return
        for name in sorted(names_in(expression)):
            root, _, member = name.partition(".")
            if root == "steps" and member:
                yield from _step_errors(member, place, paths, catalogue)
            elif error := _name_error(name, field, step, catalogue):
                yield error
        yield from _answer_errors(expression, paths)

    for field, expression in step.expressions.items():
        yield from ((field, error) for error in errors(field, expression))
    for field, template in step.templates.items():
        try:
            parts = [part for text in texts_in(template) for part in split(text, escapes=True)]
        except Undecided as error:
            yield field, f"{error} {KEEP_BRACES}"
            continue
        for expression in dict.fromkeys(part.expression for part in parts if isinstance(part, Placeholder)):
            yield from ((field, f"{error} {KEEP_BRACES}") for error in errors(field, expression))
    if isinstance(step, Collect) and (options := step.choose_from):
        # These two read the listed item, whose fields are not known yet.
        for expression in (options.label, options.value):
            if cause := _syntax_error(expression):
                yield "choose_from", cause


def _syntax_error(expression: str) -> str | None:
    if len(expression) > EXPRESSION_CHARACTERS:
        return f"An expression has {len(expression):,} characters; the limit is {EXPRESSION_CHARACTERS:,}."
    try:
        error = syntax_error(expression)
        names_in(expression)
    except RecursionError:
        error = "It is nested too deeply."
    hint = " Write it without the braces." if expression.startswith("{") else ""
    return error and f"“{expression[:100]}”: {error}{hint}"


def _name_error(name: str, field: str, step: Step, catalogue: Catalogue) -> str | None:
    root, _, member = name.partition(".")
    if name in _ALWAYS_KNOWN:
        return None
    if root == "results" and member:
        hint = did_you_mean(member, catalogue.tools)
        return None if member in catalogue.tools else f"{name} names no tool of this product.{hint}"
    if root == "item":
        is_supplied = field == "arguments" and isinstance(step, UseTool) and step.each
        return None if is_supplied else "Only the arguments of a step with “each” can read item."
    if root in ("arguments", "chosen"):
        return f"Only a tool's own definition can read {root}. A step reads earlier ones as steps.ID."
    return f"“{name}” is unknown. A step can read steps.ID, results.TOOL, {', '.join(_ALWAYS_KNOWN)}."


def _step_errors(step_id: str, place: int, paths: Paths, catalogue: Catalogue) -> Iterator[str]:
    name, found = f"steps.{step_id}", paths.places.get(step_id)
    if found is None:
        # A called runbook reads its caller's values, and a caller reads those of what it called.
        if step_id not in catalogue.values:
            hint = did_you_mean(step_id, paths.places) or did_you_mean(step_id, catalogue.values)
            yield f"{name} names no step of this runbook, and no step with a value in another.{hint}"
    elif found >= place:
        yield f"{name} has no value yet: it is {'this step itself' if found == place else 'a later step'}."
    elif not (source := paths.steps[found]).has_value:
        which = "an ask step without answers" if source.kind == "ask" else f"a {source.kind} step"
        yield f"{name} is {which}, which has no value."
    elif place in paths.before and found in paths.before and found not in paths.before[place]:
        yield f"{name} never has a value here: no path passes that step on the way to this one."


def _answer_errors(expression: str, paths: Paths) -> Iterator[str]:
    """Comparing an answer with one that its step does not offer would always take the same branch."""
    for node in nodes(parse(expression)):
        if node["type"] != "comparator" or node["children"][1]["type"] != "literal":
            continue
        read, literal = node["children"]
        match [each.get("value") for each in nodes(read)]:
            case [None, "steps", str(step_id)] if step_id in paths.places:
                asked = paths.steps[paths.places[step_id]]
                if isinstance(asked, Ask) and asked.labels and literal["value"] not in asked.labels:
                    answers = ", ".join(f"'{label}'" for label in asked.labels)
                    yield f"steps.{step_id} never has that value. It is one of {answers}."
