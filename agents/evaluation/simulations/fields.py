"""The fields of a simulations file. docs/simulations.md describes each."""

import re
from collections.abc import Collection
from datetime import timedelta
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from agents.folders.documents import as_json
from agents.models.problems import FINAL_PHASES
from policies.expressions.syntax import syntax_error
from support.errors import Refused
from support.rows import Row, as_text, as_texts
from support.schemas import Flag, Items, Schema, Text, Texts, as_choice, message, one_of, read_with
from tickets.models import HandoffReason, Priority

MOMENTS = ("replied", "advised", "acted", "asked_consent", "waiting", "resolved", "left")
ENDINGS = ("resolved_by_ai", "resolved_by_customer", "with_staff", "waiting", "closed", "spam")
OPEN = "open"  # This stands for the outcome of a problem that has none yet.
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
LONGEST_WAIT = timedelta(days=60)

Part = TypeVar("Part", bound=Schema)


def _as_state(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, Row | None):
        raise Refused(f"{name} must be a set of “name: value” fields, such as {{syncing: paused}}.")
    return as_json(value, name) or {}


def _as_duration(value: Any, name: str) -> timedelta:
    text = as_text(value, name).strip()
    found = re.fullmatch(r"([0-9]{1,7}) ?([smhd])", text.lower())
    if not found or (duration := timedelta(**{UNITS[found[2]]: int(found[1])})) > LONGEST_WAIT:
        raise Refused(
            f"{name} is “{text}”; write a time such as 30s, 10m, 8h or 2d, up to {LONGEST_WAIT.days}d."
        )
    return duration


def _as_error_status(value: Any, name: str) -> int:
    text = as_text(value, name).strip()
    if not re.fullmatch(r"[45][0-9]{2}", text):
        raise Refused(f"{name} must be an error status, such as 503, not “{text}”.")
    return int(text)


def _as_condition(value: Any, name: str) -> str:
    if error := syntax_error(text := as_text(value, name)):
        raise Refused(error)
    return text


def _each_one_of(choices: Collection[str]) -> BeforeValidator:
    return read_with(lambda value, name: [as_choice(each, name, choices) for each in as_texts(value, name)])


def _required(error: str) -> Any:
    return Field(min_length=1, description=error)


def _list_of(name: str, first_field: str) -> Any:
    return Field([], description=f"{name} must be a list. Start each item with “- {first_field}:”.")


State = Annotated[dict[str, Any], read_with(_as_state)]


class ToolBehaviour(Schema):
    sets: State = {}
    returns: Annotated[Any, read_with(as_json)] = None  # None stands for the whole account.
    fails: Annotated[int | None, read_with(_as_error_status)] = None


class Action(Schema):
    """Something that the customer can do to the account."""

    when_told: Texts = _required("An action needs when_told: words of the advice, such as [Resume syncing].")
    sets: State = {}


class Symptom(Schema):
    when: Annotated[str, read_with(_as_condition)] = _required(
        "A symptom needs when: a condition on the account, such as \"syncing == 'paused'\"."
    )
    notices: Text = _required("A symptom needs notices: what the customer sees while the condition holds.")


class Fact(Schema):
    about: Texts = []
    answer: Annotated[str, message("answer")] = _required("A fact needs answer: what the customer says.")


class Event(Schema):
    when: Annotated[str, one_of(MOMENTS)] = _required(f"An event needs when: one of {', '.join(MOMENTS)}.")
    sets: State = {}
    signal: Flag = None
    wait: Annotated[timedelta, read_with(_as_duration)] = timedelta(0)
    write: Annotated[str, message("text")] = ""
    press: Text = ""


class Expected(Schema):
    ticket: Annotated[str, one_of(ENDINGS)] = _required(f"expect needs ticket: one of {', '.join(ENDINGS)}.")
    reason: Annotated[list[str], _each_one_of(HandoffReason.values)] = []
    priority: Annotated[str, one_of([name.lower() for name in Priority.names])] = ""
    problems: Annotated[list[str] | None, _each_one_of([*FINAL_PHASES, OPEN])] = None
    account: State = {}
    calls: Texts = []
    never_calls: Texts = []
    told: Texts = []
    never_told: Texts = []


class World(Schema):
    """The file gives these for every simulation, and a simulation may add its own."""

    account: State = {}
    tools: Row | None = None
    actions: Row | None = None
    symptoms: Items[Row] = _list_of("symptoms", "when")
    facts: Items[Row] = _list_of("facts", "about")


class Entry(World):
    name: Text = _required("A simulation needs a name.")
    goal: Text = _required("A simulation needs a goal: what the customer wants, and how they behave.")
    opening: Annotated[str, message("opening")] = _required(
        "A simulation needs an opening: its first message."
    )
    consent: Annotated[str, one_of(("allow", "decline"))] = ""
    approval: Annotated[str, one_of(("approve", "reject", "ignore"))] = ""
    reports: Annotated[str, one_of(("writes", "presses", "never"))] = ""
    events: Items[Row] = _list_of("events", "when")
    expect: Row = Field(description="A simulation needs expect, such as {ticket: resolved_by_ai}.")


class File(World):
    simulations: list[Row] = _required("The file needs simulations: a list whose items start with “- name:”.")
