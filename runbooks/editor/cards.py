"""A step as it is typed in the editor. Cards are posted in page order under shared field names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from django.core.exceptions import BadRequest
from django.http import QueryDict

from policies.models import Tool
from runbooks.authoring import read_what_can_be, subject_of
from runbooks.editor.arguments import read_arguments, read_schema, write_arguments, write_schema
from runbooks.engine import ARROW
from runbooks.errors import StepError
from runbooks.steps import KINDS, Answer, Ask, Collect, If, Step, UseTool

TYPED = (
    *("id", "kind", "text", "tool", "arguments", "answers", "accept_earlier_answer", "then", "help"),
    *("each", "otherwise", "runbook", "source", "label", "value", "schema"),
)
KIND_NAMES = {kind: kind.replace("_", " ").capitalize() for kind in KINDS}
MOVE = re.compile(r"(up|down|remove|add)-(\d{1,4})")
_FIRST_FIELDS = {"id", "kind", "text", "tool", "arguments", "answers", "then", "help"}
_SUBJECTS = {"text": "text", "tool": "a tool", "runbook": "a runbook"}

Tools = Mapping[str, Tool]


@dataclass
class Card:
    id: str = ""
    kind: str = "say"
    text: str = ""  # It also holds a condition, a length of time, or the reason for a hand-off.
    tool: str = ""
    arguments: str = ""
    answers: str = ""
    accept_earlier_answer: str = ""  # It is a menu, because a box that is not ticked is not posted.
    then: str = ""
    help: str = ""
    each: str = ""
    otherwise: str = ""
    runbook: str = ""
    source: str = ""
    label: str = ""
    value: str = ""
    schema: str = ""
    errors: list[str] = field(default_factory=list)
    has_focus: bool = False

    def __str__(self) -> str:
        return ", ".join(f"{name}: {text}" for name in TYPED if (text := getattr(self, name).strip()))

    @property
    def kind_name(self) -> str:
        return KIND_NAMES[self.kind]

    @property
    def is_blank(self) -> bool:
        return not any(getattr(self, name).strip() for name in TYPED if name != "kind")


def card_for(step: Step, tools: Tools) -> Card:
    card = Card(id=step.id, kind=step.kind, then=step.then, help=step.help)
    setattr(card, _subject_field(step.kind), subject_of(step))
    if isinstance(step, If):
        card.otherwise = step.otherwise
    if isinstance(step, Collect):
        card.schema = write_schema(step.value_schema)
        for name, text in (
            step.choose_from.model_dump(exclude_defaults=True) if step.choose_from else {}
        ).items():
            setattr(card, name, text)
    if isinstance(step, UseTool):
        card.each, card.arguments = step.each, write_arguments(step.arguments, _schema(step.tool, tools))
    if isinstance(step, Ask):
        card.answers = "\n".join(_answer_line(answer) for answer in step.answers)
        card.accept_earlier_answer = "yes" if step.accept_earlier_answer else ""
    return card


def posted_cards(data: QueryDict) -> list[Card]:
    # A page that was opened before an upgrade lacks the fields that came with it.
    names = [name for name in TYPED if name in _FIRST_FIELDS or f"step_{name}" in data]
    columns = [data.getlist(f"step_{name}") for name in names]
    if len({len(column) for column in columns}) > 1 or not set(data.getlist("step_kind")) <= set(KINDS):
        raise BadRequest("A step was posted without all of its fields.")
    rows = (dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True))
    return [Card(**row, errors=[], has_focus=False) for row in rows]


def rearrange(cards: list[Card], move: str) -> None:
    """Does what a card's buttons ask for, in a browser with no JavaScript."""
    match = MOVE.fullmatch(move)
    if not match or int(match[2]) >= len(cards):
        return
    action, place = match[1], int(match[2])
    card = Card() if action == "add" else cards.pop(place)
    if action != "remove":
        card.has_focus = True
        cards.insert(max(0, place - 1) if action == "up" else place + 1, card)


def name_unnamed(cards: list[Card]) -> None:
    taken = {card.id.strip() for card in cards}
    for number, card in enumerate(cards, start=1):
        if not card.id.strip():
            card.id = next(name for n in count(number) if (name := f"step-{n}") not in taken)
            taken.add(card.id)


def read_cards(cards: list[Card], tools: Tools) -> tuple[list[Step], list[StepError]]:
    """Returns whatever can be read of each card, so that it is checked too, and the errors in the rest."""
    rows, errors = [], []
    for place, card in enumerate(cards):
        row, causes = _row(card, tools)
        rows.append(row)
        errors += [StepError(cause, place, card.id) for cause in causes]
    steps, misplaced = read_what_can_be(rows)
    return steps, errors + misplaced


def _row(card: Card, tools: Tools) -> tuple[dict[str, object], list[str]]:
    arguments, errors = read_arguments(card.arguments, _schema(card.tool, tools))
    schema, schema_errors = read_schema(card.schema)
    errors += schema_errors
    used = _subject_field(card.kind)
    for name in _SUBJECTS:
        if name != used and getattr(card, name).strip():
            both = " or ".join(words for each, words in _SUBJECTS.items() if each in (name, used))
            errors.append(f"A step has {both}, not both. Clear one, or change the kind.")
    answers: dict[str, str] = {}
    for line in filter(str.strip, card.answers.splitlines()):
        label, _, target = line.rpartition(ARROW) if ARROW in line else (line, "", "")
        if label.strip() in answers:
            errors.append(f"The answer “{label.strip()}” is given twice.")
        answers.setdefault(label.strip(), target)
    return {
        **{name: getattr(card, name) for name in ("id", "then", "help", "each", "accept_earlier_answer")},
        **{card.kind: getattr(card, used), "else": card.otherwise},
        **{"answers": answers, "arguments": arguments, "schema": schema},
        "choose_from": {"list": card.source, "label": card.label, "value": card.value},
    }, errors


def _subject_field(kind: str) -> str:
    return {"tool": "tool", "call": "runbook"}.get(kind, "text")


def _answer_line(answer: Answer) -> str:
    if answer.then or ARROW in answer.label:
        return f"{answer.label} {ARROW} {answer.then}".strip()
    return answer.label


def _schema(key: str, tools: Tools) -> object:
    return tools[key].arguments if key in tools else {}
