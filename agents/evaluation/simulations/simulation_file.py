"""Reads a simulations file, and checks every name in it against the product."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from agents.evaluation.scenarios.scenario_file import require_among
from agents.evaluation.simulations import fields
from agents.evaluation.simulations.account import expressions_in, merged
from agents.evaluation.simulations.fields import Part
from agents.folders.documents import SIMULATIONS_FILE, parse_yaml, read_yaml
from policies.expressions.syntax import syntax_error
from policies.models import Tool
from support import files
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Product
from support.rows import Row

MOST_SIMULATIONS = 500


@dataclass(frozen=True)
class Simulation:
    """One entry of the file, joined with what the file shares between all of them."""

    line: int | None
    name: str
    goal: str
    opening: str
    consent: str
    approval: str
    reports: str
    account: dict[str, Any]
    tools: dict[str, fields.ToolBehaviour]
    enabled_tools: list[str]
    actions: dict[str, fields.Action]
    symptoms: list[fields.Symptom]
    facts: list[fields.Fact]
    events: list[fields.Event]
    expect: fields.Expected


def read_simulations(path: Path, product: Product) -> list[Simulation]:
    """Returns every simulation, or refuses with all of the file's errors."""
    return _simulations_in(read_yaml(path), path, product)


def simulations_in_text(text: str, product: Product) -> list[Simulation]:
    path = Path(SIMULATIONS_FILE[0])
    return _simulations_in(parse_yaml(text, path), path, product)


def _simulations_in(parsed: Any, path: Path, product: Product) -> list[Simulation]:
    report = ErrorReport()
    with report.collect():
        row = files.as_fields(parsed, path, "fields such as “account:”, and then a list under “simulations:”")
        simulations = _Reader(product, report).read(row)
    report.refuse_if_any()
    return simulations


class _Reader:
    def __init__(self, product: Product, report: ErrorReport) -> None:
        self.report = report
        self.http_tools = dict(product.tools.values_list("key", "enabled"))
        self.all_tools = list(Tool.objects.for_product(product.pk).values_list("key", flat=True))
        self.shared_account: dict[str, Any] = {}

    def read(self, row: Row) -> list[Simulation]:
        file = fields.File.read(row, self.report)
        if len(file.simulations) > MOST_SIMULATIONS:
            raise BadFile(
                row.place_of("simulations"), f"A file holds {MOST_SIMULATIONS} simulations at most."
            )
        self.shared_account = file.account
        shared, simulations = self._world(file, row.place), dict[str, Simulation]()
        for entry in file.simulations:
            with self.report.collect():
                simulation = self._simulation(entry.tidied(), shared)
                if (first := simulations.setdefault(simulation.name, simulation)) is not simulation:
                    raise BadFile(entry.place, f"The name “{first.name}” is also used on line {first.line}.")
        return list(simulations.values())

    def _simulation(self, row: Row, shared: dict[str, Any]) -> Simulation:
        entry = self._part(fields.Entry, row)
        own = self._world(entry, row.place)
        events = [self._event(each) for each in entry.events]
        return Simulation(
            line=row.place.line,
            name=" ".join(entry.name.split()),
            goal=entry.goal,
            opening=entry.opening,
            consent=entry.consent or "allow",
            approval=entry.approval or "approve",
            reports=entry.reports or "writes",
            account=merged(self.shared_account, entry.account),
            tools=shared["tools"] | own["tools"],
            enabled_tools=[key for key, is_enabled in self.http_tools.items() if is_enabled],
            actions=shared["actions"] | own["actions"],
            symptoms=own["symptoms"] + shared["symptoms"],
            facts=own["facts"] + shared["facts"],
            events=events,
            expect=self._expected(entry.expect),
        )

    def _world(self, world: fields.World, place: Place) -> dict[str, Any]:
        """Reads the parts that both the file and a simulation may have."""
        tools, actions = world.tools or Row(place), world.actions or Row(place)
        for key in tools:
            with self.report.collect():
                require_among(self.http_tools, key, tools.place_of(key), "one of the product's HTTP tools")
        return {
            "tools": {key: self._named(fields.ToolBehaviour, tools, key) for key in tools},
            "actions": {name: self._named(fields.Action, actions, name) for name in actions},
            "symptoms": [self._part(fields.Symptom, each) for each in world.symptoms],
            "facts": [self._part(fields.Fact, each) for each in world.facts],
        }

    def _named(self, schema: type[Part], parent: Row, name: str) -> Part:
        row = parent[name] or Row(parent.place_of(name))
        if not isinstance(row, Row):
            raise BadFile(parent.place_of(name), f"{name} must be a set of “name: value” fields.")
        return self._part(schema, row)

    def _event(self, row: Row) -> fields.Event:
        event = self._part(fields.Event, row)
        if event.write and event.press:
            raise BadFile(row.place, "An event may write or press, but not both. Make two events of it.")
        if not (event.sets or event.signal or event.wait > timedelta(0) or event.write or event.press):
            raise BadFile(row.place, "This event does nothing. Give it sets, signal, wait, write or press.")
        return event

    def _expected(self, row: Row) -> fields.Expected:
        expected = self._part(fields.Expected, row)
        for name in ("calls", "never_calls"):
            for key in getattr(expected, name):
                require_among(self.all_tools, key, row.tidied().place_of(name), "one of the product's tools")
        return expected

    def _part(self, schema: type[Part], row: Row) -> Part:
        part = schema.read(row := row.tidied(), self.report)
        for name in ("account", "sets"):
            if self.shared_account and isinstance(row.get(name), Row):
                self._require_fields(row[name], self.shared_account)
        for name in ("sets", "returns"):
            for expression in expressions_in(row.get(name)):
                if error := syntax_error(expression):
                    self.report.add(row.place_of(name), error)
        return part

    def _require_fields(self, given: Row, known: Collection[str]) -> None:
        """A misspelt field would leave the account healthy, and the simulation about nothing."""
        for name in given:
            with self.report.collect():
                require_among(known, name, given.place_of(name), "a field of the file's account")
