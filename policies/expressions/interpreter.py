"""Runs JMESPath so that what is missing is never false.

JMESPath reads a missing field as null, so `!paused` is true of {"error": "maintenance"}. That would be false
proof. Here whatever depends on a missing field, or on the unseen rest of a paged list, is undecided.
"""

import math
from collections.abc import Iterator
from typing import Any

from jmespath.exceptions import JMESPathTypeError
from jmespath.visitor import Options, TreeInterpreter

from policies.expressions.errors import Undecided
from policies.expressions.functions import Functions
from policies.expressions.paging import Page, paths

Node = dict[str, Any]

ONLY_A_PAGE = "The service gave only one page of a longer list."
# A filter that searches one long list for each item of another could hold a ticket's lock for hours.
MOST_OPERATIONS = 3_000_000

_OPTIONS = Options(custom_functions=Functions())
_PROJECTIONS = {"projection", "filter_projection", "flatten"}
# These give a list or an object, and null only if there was nothing to take it from.
_COLLECTIONS = {*_PROJECTIONS, "value_projection", "slice", "multi_select_list", "multi_select_dict"}


class StrictInterpreter(TreeInterpreter):
    """Raises Undecided where JMESPath would make up a null. A null that is in the data is a value."""

    def __init__(self) -> None:
        super().__init__(_OPTIONS)
        self._operations = 0

    def run(self, tree: Node, value: Any) -> Any:
        try:
            return self.visit(tree, value)
        except JMESPathTypeError as error:  # Its own text would quote the customer's data.
            expected = " or ".join(error.expected_types)
            raise Undecided(f"{error.function_name}() needs {expected}, not {error.actual_type}.") from None
        except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
            raise Undecided(f"{str(error).rstrip('.')}.") from None

    def visit(self, node: Node, value: Any) -> Any:
        self._count(1)
        if node["type"] == "value":
            return node["value"]
        if node["type"] == "whole":
            return whole(self.visit(node["children"][0], value))
        if node["type"] in _PROJECTIONS:
            return self._project(node, value)
        found = super().visit(node, value)
        if found is None and node["type"] in _COLLECTIONS:
            raise Undecided("It finds nothing where it expects a list or an object.")
        return found

    def visit_field(self, node: Node, value: Any) -> Any:
        if not isinstance(value, dict) or node["value"] not in value:
            raise Undecided(f"There is no field “{node['value']}”.")
        return value[node["value"]]

    def visit_index(self, node: Node, value: Any) -> Any:
        if not isinstance(value, list):
            raise Undecided("It takes an item from something that is not a list.")
        if isinstance(value, Page) and node["value"] not in range(len(value)):
            raise Undecided(ONLY_A_PAGE)
        return super().visit_index(node, value)

    def visit_slice(self, node: Node, value: Any) -> Any:
        """`data[:10]` asks for the first ten only, so a page that has ten is enough."""
        start, stop, step = node["children"]
        if isinstance(value, Page) and (stop not in range(len(value) + 1) or min(start or 0, step or 0) < 0):
            raise Undecided(ONLY_A_PAGE)
        return super().visit_slice(node, value)

    def visit_function_expression(self, node: Node, value: Any) -> Any:
        node = self._with_whole_operands(node, value)
        operands = [child["value"] for child in node["children"]]
        self._count(sum(len(each) for each in operands if isinstance(each, list)))
        if node["value"] == "to_string" and paths(operands):
            raise Undecided(ONLY_A_PAGE)
        found = super().visit_function_expression(node, value)
        # to_number('nan') gives such a value. JSON cannot hold it, and every order is false of it.
        if isinstance(found, float) and not math.isfinite(found):
            raise Undecided(f"{node['value']}() gives something that is not a number.")
        return found

    def visit_comparator(self, node: Node, value: Any) -> Any:
        node = self._with_whole_operands(node, value)
        operands = [child["value"] for child in node["children"]]
        # Python reads a service's bare NaN, and every order is false of it.
        if any(isinstance(each, float) and math.isnan(each) for each in operands):
            raise Undecided("It compares something that is not a number.")
        try:
            return super().visit_comparator(node, value)
        except TypeError:
            raise Undecided("It compares a text with a number. Use to_number(), or `backticks`.") from None

    def visit_not_expression(self, node: Node, value: Any) -> Any:
        return super().visit_not_expression(self._with_whole_operands(node, value), value)

    def visit_or_expression(self, node: Node, value: Any) -> Any:
        return self._either_side(node, value, settled_by=True)

    def visit_and_expression(self, node: Node, value: Any) -> Any:
        return self._either_side(node, value, settled_by=False)

    def _either_side(self, node: Node, value: Any, *, settled_by: bool) -> Any:
        """`a || b` is true when b is, and `a && b` is false when b is, whatever a missing a would be."""
        left, right = node["children"]
        try:
            first = whole(self.visit(left, value))
        except Undecided:
            if self.visit(right, value) is settled_by:
                return settled_by
            raise
        return first if self._is_true(first) == settled_by else self.visit(right, value)

    def _project(self, node: Node, value: Any) -> Any:
        """What is taken from each item of a page is itself only a page."""
        source, *rest = node["children"]
        items = self.visit(source, value)
        if not isinstance(items, list):
            raise Undecided("It finds no list where it expects one.")
        if node["type"] == "filter_projection":  # An empty page must not count as false.
            rest[-1] = {"type": "whole", "children": [rest[-1]]}
        found = super().visit(node | {"children": [_known(items), *rest]}, value)
        flattened = items if node["type"] == "flatten" else []
        return Page(found) if any(isinstance(each, Page) for each in [items, *flattened]) else found

    def _count(self, operations: int) -> None:
        self._operations += operations
        if self._operations > MOST_OPERATIONS:
            raise Undecided(f"It takes more than {MOST_OPERATIONS:,} operations. Ask for a shorter list.")

    def _with_whole_operands(self, node: Node, value: Any) -> Node:
        return node | {"children": [_known(whole(self.visit(child, value))) for child in node["children"]]}


def whole(value: Any) -> Any:
    if isinstance(value, Page):
        raise Undecided(ONLY_A_PAGE)
    return value


def nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):  # A slice's children are numbers.
            yield from nodes(child)


def _known(value: Any) -> Node:
    """A node for a value that has been worked out, so that the library does not work it out again."""
    return {"type": "value", "value": value, "children": []}
