"""Works out what a proposed call would do, from its tool's rules and what the ticket knows.

It reads no database. The gate rules on what it finds.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from policies import conditions, placeholders
from policies.expressions import templates
from policies.expressions.errors import Undecided
from policies.expressions.interpreter import ONLY_A_PAGE
from policies.expressions.paging import Page
from policies.expressions.scope import Origin, Scope, members, names_in
from policies.gate import Ruling
from policies.models import Risk, Tool
from policies.rules import Choice

_IDENTIFIES = re.compile(r"\.(?:(?:customer|account|user)_?)?(?:id|uuid|sid|number|email)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Usage:
    """How often the tool has been called in the last 24 hours."""

    by_customer: int = 0
    by_all: int = 0


@dataclass(frozen=True)
class Assessment:
    risk: str
    raised_because: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)  # These are the values of the request's expressions.
    origin: Origin = Origin.FIXED
    summary: str = ""
    scope: Scope = field(default_factory=Scope, compare=False)  # The summary was filled from it.
    obstacle: Ruling | None = None
    error: str = ""


class _Obstacle(Exception):
    def __init__(self, ruling: Ruling, error: str) -> None:
        self.ruling, self.error = ruling, error


def assess(
    tool: Tool,
    arguments: dict[str, Any],
    *,
    scope: Scope,
    origins: Mapping[str, Origin],
    usage: Usage,
    inputs: dict[str, Any] | None = None,
) -> Assessment:
    """`origins` says where each argument came from. One that it leaves out counts as typed.

    `inputs` are those of an earlier call that this one repeats exactly.
    """
    try:
        scope = _with_arguments(tool, arguments, scope, origins)
        for requirement in tool.rules.requires:
            if not scope.holds(requirement.that):
                why = templates.fill_words(requirement.otherwise, scope)
                raise _Obstacle(Ruling.UNMET, why or requirement.that)
        inputs = _inputs(tool, scope) if inputs is None else inputs
        risk, reason = _risk(tool, scope, usage)
        summary = templates.fill_words(tool.summary, scope)
        return Assessment(risk, reason, inputs, _origin(tool, scope), summary, scope)
    except _Obstacle as obstacle:
        return Assessment(tool.risk, obstacle=obstacle.ruling, error=obstacle.error)
    except Undecided as error:
        return Assessment(tool.risk, obstacle=Ruling.MISSING_VALUE, error=str(error))


def is_higher(risk: str, than: str) -> bool:
    return Risk.values.index(risk) > Risk.values.index(than)


def _with_arguments(
    tool: Tool, arguments: dict[str, Any], scope: Scope, origins: Mapping[str, Origin]
) -> Scope:
    scope = scope.adding("arguments", arguments, Origin.TYPED)
    # Leaving out a filter is the model's choice too, and may list everyone's records.
    free = [name.partition(".")[0] for name in tool.argument_names if not _is_from_a_menu(tool, name)]
    scope = replace(scope, origins=scope.origins | {f"arguments.{name}": Origin.TYPED for name in free})
    for name, value in arguments.items():
        origin = Origin.FIXED if _is_from_a_menu(tool, name) else origins.get(name, Origin.TYPED)
        if choice := tool.rules.choose_from.get(name):
            origin = scope.origin_of(names_in(choice.source))
            if origin == Origin.TYPED:
                error = f"{choice.source} was fetched by a value that someone typed, not for this customer."
                raise _Obstacle(Ruling.NOT_LISTED, error)
            scope = scope.adding(f"chosen.{name}", _chosen(name, value, choice, scope), origin)
        scope = scope.adding(f"arguments.{name}", value, origin)
    return scope


def _inputs(tool: Tool, scope: Scope) -> dict[str, Any]:
    expressions = templates.expressions_in(tool.request)
    pinned = [each for each in expressions if not placeholders.is_known_at_sending(each)]
    return {expression: templates.required(expression, scope) for expression in pinned}


def _is_from_a_menu(tool: Tool, name: str) -> bool:
    schema = tool.arguments.get("properties", {}).get(name)
    return isinstance(schema, dict) and (
        "enum" in schema or "const" in schema or schema.get("type") == "boolean"
    )


def _chosen(name: str, argument: Any, choice: Choice, scope: Scope) -> Any:
    """Returns the listed item that the argument names, or a list of them if it is a list."""
    # An id may be 17 in the list and "17" in the schema. Both are sent as the same text.
    wanted = list(map(templates.as_text, argument if isinstance(argument, list) else [argument]))
    if not 0 < len(wanted) == len(set(wanted)):
        raise _Obstacle(Ruling.NOT_LISTED, f"“{name}” must name at least one item, and each only once.")
    listed, by_value = scope.items(choice.source), defaultdict(list)
    for item in listed:
        if (value := conditions.reshape(choice.value, item)) not in (None, ""):
            by_value[templates.as_text(value)].append(item)
    items = [_only_item(by_value[text], name, choice, listed) for text in wanted]
    return items if isinstance(argument, list) else items[0]


def _only_item(found: list[Any], name: str, choice: Choice, listed: list[Any]) -> Any:
    if not found and isinstance(listed, Page):
        raise Undecided(f"“{name}” may be further on in {choice.source}. {ONLY_A_PAGE}")
    if not found:
        why = "is not in" if listed else "cannot be chosen, since there is nothing in"
        raise _Obstacle(Ruling.NOT_LISTED, f"“{name}” {why} {choice.source}.")
    if any(item != found[0] for item in found):
        raise Undecided(f"{len(found)} items of {choice.source} have the value of “{name}”.")
    return found[0]


def _risk(tool: Tool, scope: Scope, usage: Usage) -> tuple[str, str]:
    """Returns the highest risk that any rule asks for, and the reason."""
    risk, reason, limit = tool.risk, "", tool.rules.limit
    for rule in tool.rules.raise_risk:
        why = f"“{rule.when}” cannot be worked out."
        with suppress(Undecided):
            why = f"“{rule.when}” is true." if scope.holds(rule.when) else ""
        if why and is_higher(rule.to, risk):
            risk, reason = rule.to, why
    for most, used, whose in (
        (limit.per_customer_per_day, usage.by_customer, "for each customer"),
        (limit.per_day, usage.by_all, "over all customers"),
    ):
        if most is not None and used >= most:
            risk, reason = Risk.HIGH, f"{reason} The limit of {most} a day {whose} has been reached.".strip()
    return risk, reason


def _origin(tool: Tool, scope: Scope) -> Origin:
    """A typed value in a field of its own can only narrow a request that names the customer.

    In the path it picks what is fetched. In a list or a longer text, such as a search, it can add an "or".
    """
    parts, restore = placeholders.split_url(tool.url)
    in_url = [restore(pair.partition("=")[2]) for pair in parts.query.split("&")]
    shared = [restore(parts.path), *_shared_fields(*in_url, *tool.request[1:])]
    if scope.origin_of(templates.names_read_by(shared)) == Origin.TYPED:
        return Origin.TYPED
    if any(_names_the_customer(each, scope) for each in templates.expressions_in(tool.request)):
        return Origin.OWN
    return scope.origin_of(tool.request_names)


def _shared_fields(*fields: Any) -> Iterator[Any]:
    for each in fields:
        if isinstance(each, dict):
            yield from _shared_fields(*each.values())
        elif len(templates.split(each) if isinstance(each, str) else templates.expressions_in(each)) > 1:
            yield each
        elif isinstance(each, list):
            yield from _shared_fields(*each)


def _names_the_customer(expression: str, scope: Scope) -> bool:
    """The ticket's number means nothing to the service, and others share the account's region or plan."""
    names = names_in(expression)
    if scope.origin_of(names) != Origin.OWN or members(names, "ticket"):
        return False
    return not members(names, "results") or bool(_IDENTIFIES.search(expression))
