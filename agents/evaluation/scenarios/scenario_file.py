"""Reads a scenarios file, and checks every name in it against the product."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, SkipValidation

from agents.chats.helpdesk.handlers import ACTIONS
from agents.folders.documents import json_value, read_yaml
from agents.models import Walk
from policies.models import Tool
from policies.outcomes import Verdict
from runbooks.models import Runbook
from runbooks.steps import Spoken
from support import limits
from support.file_errors import BadFile, ErrorReport, Place, refused_at
from support.models import Product
from support.rows import Row, as_texts
from support.schemas import Schema, Text, as_choice, message, one_of, read_with
from tickets.actions.staff import PUBLIC_TITLE_CHARACTERS
from tickets.models import HandoffReason

SCENARIOS_FILE = ("scenarios.yaml", "scenarios.yml")
SHAPE = "The file is a list in which each scenario starts with “- name:”."
MOST_SUGGESTED = 12

# Each action's name, with the details that may follow it.
Vocabulary = Mapping[str, Collection[str]]

TICKET, HELPDESK = "ticket", "helpdesk"
WAITING = "waiting"

MOVES = {
    TICKET: ("write", "press", "done", "accept", "decline", "person", "approve", "reject", "wait"),
    HELPDESK: ("write", "accept", "decline", "confirm", "abort"),
}
MOVES_WITH_TEXT = ("write", "press")
OUTCOMES = {
    TICKET: ("resolved", "escalated", "cancelled", WAITING),
    HELPDESK: ("resolved_by_agent", "linked", "filed", "aborted", WAITING),
}


@dataclass(frozen=True)
class Move:
    name: str
    text: str = ""


@dataclass(frozen=True)
class Action:
    """Such as `step icon`. `content` is the message, query or arguments, which tell a repeat from a retry."""

    name: str
    detail: str = ""
    content: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.detail}".strip()

    def is_met_by(self, taken: "Action") -> bool:
        return self.name == taken.name and self.detail in ("", taken.detail)


def _required(name: str) -> Any:
    needs = "A scenario needs name, agent, opening, outcome."
    return Field(min_length=1, description=f"“{name}” is missing. {needs}")


Title = Annotated[str, message("text", PUBLIC_TITLE_CHARACTERS)]


class Scenario(Schema):
    name: Text = _required("name")
    agent: Annotated[str, one_of(MOVES)] = _required("agent")
    opening: Text = _required("opening")
    outcome: Text = _required("outcome")
    known_issues: Annotated[list[Title], read_with(as_texts)] = []
    open_tickets: Annotated[list[Annotated[str, message("text")]], read_with(as_texts)] = []
    # `read_scenarios` fills these in, since what they may hold depends on the agent and the product.
    tools: SkipValidation[dict[str, list[Any]]] = {}
    moves: SkipValidation[list[Move]] = []
    actions: SkipValidation[list[Action]] = []
    line: int | None = Field(None, exclude=True)


def read_scenarios(path: Path, product: Product, report: ErrorReport) -> list[Scenario]:
    """Returns every scenario, or refuses with all of the file's errors."""
    rows = read_yaml(path)
    if not rows:
        raise BadFile(Place(path), f"There are no scenarios here. {SHAPE}")
    if not (isinstance(rows, list) and all(isinstance(row, Row) for row in rows)):
        raise BadFile(Place(path, 1), SHAPE)
    vocabularies, scenarios = _vocabularies(product), []
    http_tools = list(product.tools.values_list("key", flat=True))
    for row in rows:
        with report.collect():
            scenario = Scenario.read(fields := row.tidied(), report)
            _complete(scenario, fields, vocabularies[scenario.agent], http_tools)
            scenarios.append(scenario)
    report.refuse_if_any()
    return scenarios


def _vocabularies(product: Product) -> dict[str, Vocabulary]:
    articles = list(product.articles.values_list("key", flat=True))
    tools = list(Tool.objects.for_product(product.pk).values_list("key", flat=True))
    versions = [runbook.versions.latest("number") for runbook in Runbook.objects.filter(product=product)]
    flows = [Walk.through(version).flow for version in versions]
    steps = [step.id for flow in flows for step in flow.steps if isinstance(step, Spoken)]
    return {
        TICKET: {
            **dict.fromkeys(["search", "question", "follow_up"], ()),
            **dict.fromkeys(["solution", "answer"], articles),
            **dict.fromkeys(["consent", "approval", "tool", "refused"], tools),
            "step": steps,
            "check": Verdict.values,
            "hand_off": HandoffReason.values,
        },
        HELPDESK: {
            **dict.fromkeys([*ACTIONS, "offer_link"], ()),
            "propose_solution": articles,
            "failed": list(ACTIONS),
            "give_up": HandoffReason.values,
        },
    }


def _complete(scenario: Scenario, row: Row, vocabulary: Vocabulary, http_tools: list[str]) -> None:
    scenario.line, scenario.name = row.place.line, " ".join(scenario.name.split())
    scenario.opening = _message(scenario.opening, row.place_of("opening"))
    scenario.tools = _tools(row, http_tools)
    scenario.moves = [_move(*entry, scenario.agent) for entry in _entries(row, "moves")]
    scenario.actions = [_action(*entry, vocabulary) for entry in _entries(row, "actions")]
    with refused_at(row.place_of("outcome")):
        scenario.outcome = as_choice(scenario.outcome, "outcome", OUTCOMES[scenario.agent])


def _entries(row: Row, name: str) -> Iterator[tuple[Place, str, str]]:
    """Yields each item's first word and the rest, whether it is written `step icon` or `step: icon`."""
    items = row.get(name) or []
    for item in items if isinstance(items, list) else [items]:
        if isinstance(item, Row) and len(item) == 1:
            [word] = item
            yield item.place, word.lower(), item.text(word).strip()
        elif isinstance(item, str) and item.strip():
            word, *rest = item.split(maxsplit=1)
            yield row.place_of(name), word.lower(), "".join(rest).strip()
        else:
            place = item.place if isinstance(item, Row) else row.place_of(name)
            raise BadFile(place, f"Put each of the {name} on a line of its own, after a dash.")


def _move(place: Place, name: str, text: str, agent: str) -> Move:
    require_among(MOVES[agent], name, place, f"a move with the {agent} agent")
    if name in MOVES_WITH_TEXT:
        return Move(name, _message(text, place))
    if text:
        raise BadFile(place, f"“{name}” takes no text. Write it alone.")
    return Move(name)


def _action(place: Place, name: str, detail: str, vocabulary: Vocabulary) -> Action:
    require_among(vocabulary, name, place, "an action of this agent")
    if detail:
        require_among(vocabulary[name], detail, place, f"something that can follow “{name}”")
    return Action(name, detail)


def _tools(row: Row, http_tools: list[str]) -> dict[str, list[Any]]:
    given = row.get("tools") or Row(row.place)
    if not isinstance(given, Row):
        raise BadFile(row.place_of("tools"), "tools must give each tool's key, then a list of its results.")
    scripts = {}
    for key in given:
        require_among(http_tools, key, given.place_of(key), "one of the product's HTTP tools")
        results = json_value(given, key)
        scripts[key] = results if isinstance(results, list) else [results]
        if not (scripts[key] and all(map(_is_a_result, scripts[key]))):
            cause = (
                "Each result is the tool's JSON, such as {state: paused}, or an error status, such as 503."
            )
            raise BadFile(given.place_of(key), cause)
    return scripts


def _is_a_result(result: Any) -> bool:
    return isinstance(result, dict | list) or (isinstance(result, int) and 400 <= result < 600)


def _message(text: str, place: Place) -> str:
    with refused_at(place):
        return limits.clean_text(text, name="text", limit=limits.MESSAGE_CHARACTERS)


def require_among(known: Collection[str], word: str, place: Place, what: str) -> None:
    if word in known:
        return
    hint = "".join(f" Did you mean “{close}”?" for close in get_close_matches(word, known, n=1))
    if not hint and 0 < len(known) <= MOST_SUGGESTED:
        hint = f" Use one of {', '.join(known)}."
    raise BadFile(place, f"“{word}” is not {what}.{hint}")
