"""Expressions that read what a ticket knows: its customer, earlier results, and a runbook's steps.

A *name* is what one of them starts from, such as `results.account`, `customer.email` or `today`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from django.db import models
from django.utils import timezone

from policies.expressions.errors import Lacking, Undecided
from policies.expressions.interpreter import Node, StrictInterpreter, whole
from policies.expressions.syntax import parse

ROOTS = ("customer", "ticket", "today", "arguments", "chosen", "results", "steps", "item")
FROM_THE_SERVER = ("customer.email", "customer.name", "customer.id", "ticket.id")
# Inside a filter, `customer.id` and `ticket.id` are far more likely to be fields of the item.
_ROOTS_IN_A_FILTER = {"today", "arguments", "chosen", "results", "steps"}
_WITHOUT_MEMBERS = ("today", "item")
# Only the first child of these reads what they are given. The others read what the first one finds.
_CHAINS = {"subexpression", "index_expression", "pipe", "projection", "value_projection", "filter_projection"}


class Origin(models.TextChoices):
    """Whose say a value rests on."""

    FIXED = "fixed", "The admin's, and the same for every customer"
    OWN = "own", "Fetched for this customer"
    TYPED = "typed", "The model or the customer typed what it rests on"

    @classmethod
    def of_all(cls, origins: Iterable[str | None]) -> "Origin":
        """The origin of a value that is made of others."""
        found = set(origins)
        return next((each for each in (cls.TYPED, cls.OWN) if each in found), cls.FIXED)


@dataclass(frozen=True)
class Scope:
    """Holds a value for each name that has one."""

    values: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)  # These say why a name has no value.
    links: frozenset[str] = frozenset()  # These addresses in the values may be passed on.

    @classmethod
    def starting_from(cls, subject: dict[str, Any]) -> "Scope":
        """Holds today's date, and what the server says of the customer and the ticket."""
        # Anyone can call themselves by another customer's name.
        origins = {name: Origin.TYPED if name == "customer.name" else Origin.OWN for name in subject}
        return cls(subject, origins).adding("today", timezone.localdate().isoformat(), Origin.FIXED)

    def adding(self, name: str, value: Any, origin: Origin) -> "Scope":
        return replace(self, values=self.values | {name: value}, origins=self.origins | {name: origin})

    def without(self, reasons: dict[str, str]) -> "Scope":
        """Takes these names' values away. Whatever reads one is undecided, and gives the reason."""
        values = {name: value for name, value in self.values.items() if name not in reasons}
        return replace(self, values=values, errors=self.errors | reasons)

    def value(self, expression: str) -> Any:
        return self._run(expression, whole)

    def items(self, expression: str) -> list[Any]:
        """The list may be a Page."""
        return self._run(expression, _as_list)

    def holds(self, condition: str) -> bool:
        return self._run(condition, _as_truth)

    def origin_of(self, names: Iterable[str]) -> Origin:
        return Origin.of_all(map(self.origins.get, names))

    def _run(self, expression: str, convert: Callable[[Any], Any]) -> Any:
        try:
            return convert(_ScopeInterpreter(self).run(_compile(expression)[0], {}))
        except Lacking:
            raise  # The expression is not at fault, and naming each link of a chain would bury the cause.
        except Undecided as error:
            raise Undecided(f"“{expression}” cannot be worked out. {error}") from None


def names_in(*expressions: str) -> set[str]:
    """An expression that is not valid reads nothing. A name that is not known is returned like any other."""
    return {name for expression in expressions for name in _names(expression)}


def members(names: Iterable[str], root: str) -> list[str]:
    """For `results`, returns the keys of the tools that are named."""
    return sorted(name.removeprefix(f"{root}.") for name in names if name.startswith(f"{root}."))


class _ScopeInterpreter(StrictInterpreter):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope

    def visit_name(self, node: Node, value: Any) -> Any:
        name = node["value"]
        if name not in self.scope.values:
            reason = self.scope.errors.get(name)
            raise Lacking(reason) if reason else Undecided(f"{name} has no value.")
        found = self.scope.values[name]
        return {node["member"]: found} if node["member"] else found

    def visit_comparator(self, node: Node, value: Any) -> Any:
        """JMESPath makes null of an order between other things, and a filter would take that for false."""
        found = super().visit_comparator(node, value)
        if found is None:
            raise Undecided("Only numbers, or texts, can be compared by size.")
        return found


def _as_list(found: Any) -> list[Any]:
    if not isinstance(found, list):
        raise Undecided("It is not a list.")
    return found


def _as_truth(found: Any) -> bool:
    if not isinstance(found, bool):
        raise Undecided("It is neither true nor false.")
    return found


def _names(expression: str) -> frozenset[str]:
    try:
        return _compile(expression)[1]
    except Undecided:
        return frozenset()


@lru_cache(maxsize=2048)
def _compile(expression: str) -> tuple[Node, frozenset[str]]:
    """Returns the syntax tree with a node of the type `name` for each name, and those names."""
    names: set[str] = set()

    def bind(node: Any, *, at_top: bool, in_filter: bool, following: Node | None = None) -> Any:
        if not isinstance(node, dict):
            return node
        kind, root = node["type"], node.get("value")
        if kind == "field":
            is_a_path = root == "today" or following is not None
            if not (at_top or (in_filter and is_a_path and root in _ROOTS_IN_A_FILTER)):
                return node
            member = _first_field(following) if following and root not in _WITHOUT_MEMBERS else ""
            names.add(name := f"{root}.{member}" if member else str(root))
            return {"type": "name", "value": name, "member": member, "children": []}
        children = []
        for place, child in enumerate(node["children"]):
            if kind == "expref" or (kind in _CHAINS and place):
                is_condition = (kind, place) == ("filter_projection", 2)
                children.append(bind(child, at_top=False, in_filter=is_condition))
            else:
                after = node["children"][1] if kind == "subexpression" else None
                children.append(bind(child, at_top=at_top, in_filter=in_filter, following=after))
        return node | {"children": children}

    return bind(parse(expression), at_top=True, in_filter=False), frozenset(names)


def _first_field(node: Node) -> str:
    while node["type"] in (*_CHAINS, "flatten"):
        node = node["children"][0]
    return node["value"] if node["type"] == "field" else ""
