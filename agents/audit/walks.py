"""Retraces each walk through the steps that its version stores."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch

from agents.models import StepRecord, Walk

Outcome = StepRecord.Outcome
Step = dict[str, Any]

MOVES_ON = (Outcome.ANSWERED, Outcome.DONE, Outcome.NOT_HELPED, Outcome.CHECK_FAILED, Outcome.DECLINED)

_earlier = Walk.objects.filter(
    session=OuterRef("session"), version__runbook=OuterRef("version__runbook"), pk__lt=OuterRef("pk")
)
_records = Prefetch("steps", StepRecord.objects.select_related("call"))
ALL = Walk.objects.annotate(is_restart=Exists(_earlier)).prefetch_related("version", _records)


def strayed(walk: Any) -> Iterator[str]:
    if walk.is_restart:
        yield "its runbook had already been walked in this session"
    steps = walk.version.steps
    due: Step | None = steps[0]
    records = list(walk.steps.all())
    for record in records:
        if due is None or record.step_id != due["id"]:
            yield f"it took step {record.step_id} where its version has {due['id'] if due else 'ended'}"
            return
        call = record.call
        if call and (call.tool_key, call.arguments) != (due["tool"], due["arguments"]):
            yield f"step {record.step_id} made a call that its version does not have"
        branches = {answer["label"]: answer["then"] for answer in due["answers"]}
        if record.outcome in MOVES_ON and (not branches or record.answer in branches):
            due = _following(steps, due, branches.get(record.answer) or due["then"])
        elif record is not records[-1]:
            yield f"it went past step {record.step_id}, which was not finished"
            return
    if walk.outcome == Walk.Outcome.EXHAUSTED and due:
        yield f"it is called exhausted with step {due['id']} still to take"


def _following(steps: list[Step], step: Step, target: str) -> Step | None:
    """No step has the id "end", so that target gives None."""
    if target:
        return next((each for each in steps if each["id"] == target), None)
    return next(iter(steps[steps.index(step) + 1 :]), None)
