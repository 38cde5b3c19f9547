"""A product's runbooks and tools taken together, since one runbook can call another and read its values."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Self

from django.utils.functional import cached_property

from policies.models import Tool
from runbooks.engine import ARROW, Flow
from runbooks.models import Version
from runbooks.steps import Call, Step


@dataclass(frozen=True)
class Entry:
    key: str
    flow: Flow
    enabled: bool = True
    is_saved: bool = True


@dataclass(frozen=True)
class Size:
    """How large a flow is once the runbooks that it calls are put in."""

    steps: int = 0
    longest_id: int = 0


@dataclass(frozen=True)
class Catalogue:
    """`runbooks` is by casefolded key. The methods take a key in any letter case."""

    tools: Mapping[str, Tool]
    runbooks: Mapping[str, Entry]

    @classmethod
    def of(cls, product_id: int) -> Self:
        latest = Version.newest(product_id).order_by("runbook__key")
        entries = [Entry(each.runbook.key, each.flow, each.runbook.enabled) for each in latest]
        return cls(tools_by_key(product_id), {entry.key.casefold(): entry for entry in entries})

    def with_edits(self, edits: Mapping[str, list[Step]], *, former_key: str = "") -> "Catalogue":
        """Returns the catalogue as it would be once these are saved."""
        kept = {name: entry for name, entry in self.runbooks.items() if name != former_key.casefold()}
        edited = {key.casefold(): Entry(key, Flow(steps), is_saved=False) for key, steps in edits.items()}
        return Catalogue(self.tools, kept | edited)

    def find(self, key: str) -> Entry | None:
        return self.runbooks.get(key.casefold())

    def callers_of(self, key: str) -> list[Entry]:
        return self._callers.get(key.casefold(), [])

    def reached_from(self, key: str) -> list[Entry]:
        """Returns this runbook, and all that it calls, directly or not."""
        found: dict[str, Entry] = {}
        wanted = {key.casefold()}
        while wanted := (wanted & self.runbooks.keys()) - found.keys():
            found |= {name: self.runbooks[name] for name in sorted(wanted)}
            wanted = {inner for name in wanted for inner in found[name].flow.calls}
        return list(found.values())

    def ways_to(self, key: str) -> dict[str, list[str]]:
        """For each runbook that leads to this one, gives the keys along its shortest chain of calls."""
        ways = {key.casefold(): [key]}
        for called in (queue := list(ways)):
            for caller in self.callers_of(called):
                if (name := caller.key.casefold()) not in ways:
                    ways[name] = [caller.key, *ways[called]]
                    queue.append(name)
        return ways

    @cached_property
    def values(self) -> set[str]:
        """The id of every step that has a value, in whichever runbook."""
        return {step.id for entry in self.runbooks.values() for step in entry.flow.steps if step.has_value}

    @cached_property
    def sizes(self) -> dict[str, Size]:
        """Adds up without expanding, since a few calls can double a flow many times. A cycle has no size."""
        calls = {name: entry.flow.calls & self.runbooks.keys() for name, entry in self.runbooks.items()}
        order = TopologicalSorter(calls)
        with suppress(CycleError):
            order.prepare()
        sizes: dict[str, Size] = {}
        while ready := order.get_ready():
            sizes |= {name: _size(self.runbooks[name].flow.steps, sizes) for name in ready}
            order.done(*ready)
        return sizes

    @cached_property
    def _callers(self) -> dict[str, list[Entry]]:
        callers = defaultdict(list)
        for entry in self.runbooks.values():
            for called in entry.flow.calls:
                callers[called].append(entry)
        return callers


def tools_by_key(product_id: int) -> dict[str, Tool]:
    return {tool.key: tool for tool in Tool.objects.for_product(product_id)}


def _size(steps: list[Step], sizes: dict[str, Size]) -> Size:
    count, longest = len(steps), 0
    for step in steps:
        inner = sizes.get(step.runbook.casefold()) if isinstance(step, Call) else None
        count += inner.steps if inner else 0
        longest = max(longest, len(step.id) + (len(ARROW) + inner.longest_id if inner else 0))
    return Size(count, longest)
