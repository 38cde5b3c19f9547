"""Checks what each step took, sent or waited for against the step that its version stores."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker
from referencing import Registry

from agents.audit.calls import WAS_SENT
from agents.audit.places import Route, Step
from agents.audit.walks import MOVES_ON, chain, is_call_of
from agents.models import StepRecord, ToolCall, Walk
from support.durations import read_duration

MOST_ITEMS = 20
_WHOLE_VALUE = re.compile(r'\{steps\."?([\w-]+)"?\}')


def badly_collected(walk: Walk) -> Iterator[str]:
    collected: dict[str, Any] = {}
    for record, step in _taken(walk):
        if record.walk_id == walk.pk and record.call and step.get("kind") == "tool":
            yield from _swapped(record.call, step, collected)
        collected.pop(step.get("id", ""), None)
        if step.get("kind") == "collect" and record.outcome in MOVES_ON:
            offered = {option["label"]: option["value"] for option in record.options}
            collected[step["id"]] = value = offered.get(record.answer, record.value)
            validator = Draft202012Validator(
                step["value_schema"], registry=Registry(), format_checker=FormatChecker()
            )
            if (step["choose_from"] or offered) and record.answer not in offered:
                yield f"step {record.step_id} took an answer that was not on offer"
            elif value is None and not offered:
                yield f"step {record.step_id} was left without a value"
            elif not validator.is_valid(value):
                yield f"step {record.step_id} took a value that its schema does not allow"


def _swapped(call: ToolCall, step: Step, collected: dict[str, Any]) -> Iterator[str]:
    for name, template in step["arguments"].items():
        whole = _WHOLE_VALUE.fullmatch(str(template))
        if whole and whole[1] in collected and not _is_same(call.arguments.get(name), collected[whole[1]]):
            yield f"tool call {call.pk} has another “{name}” than step {whole[1]} collected"


def _is_same(sent: Any, collected: Any) -> bool:
    """A tool may take a number as text, or a text as a number."""
    return bool(sent == collected) or str(sent) == str(collected)


def cut_short(walk: Walk) -> Iterator[str]:
    """A wait that is taken again after a hand-back counts from when it first began."""
    taken = list(_taken(walk))
    for place, (record, step) in enumerate(taken):
        if step.get("kind") == "wait" and record.walk_id == walk.pk and record.outcome in MOVES_ON:
            began = min(each.created_at for each, _ in taken if each.step_id == record.step_id)
            went_on = taken[place + 1][0].created_at if taken[place + 1 :] else walk.session.ended_at
            if went_on and went_on < began + read_duration(step["time"]):
                yield f"it went on before the {step['time']} of step {record.step_id} had passed"


def overreaching(walk: Walk) -> Iterator[str]:
    for record, step in _taken(walk):
        if step.get("each") and record.walk_id == walk.pk:
            calls = list(ToolCall.objects.filter(WAS_SENT, pk__in=[*record.item_calls, record.call_id]))
            if max(len(record.item_calls), len(calls)) > MOST_ITEMS:
                yield f"step {record.step_id} ran for more than {MOST_ITEMS} items"
            if not all(call.read_only for call in calls):
                yield f"step {record.step_id} made a change for an item of its list"
            if not all(is_call_of(step, call) for call in calls):
                yield f"step {record.step_id} made a call for an item that its version does not have"


def _taken(walk: Walk) -> Iterator[tuple[StepRecord, Step]]:
    """Yields each record with its step, starting with those of the walks that this one continues."""
    route = Route(walk)
    for part in chain(walk):
        yield from ((record, route.step(record.step_id)) for record in part.steps.all())
