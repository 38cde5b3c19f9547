"""Retraces each walk through the steps that its version stores, and those that it continues before it."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch

from agents.audit.places import Place, Route, Step
from agents.models import CallStatus, Chat, ChatStep, StepRecord, ToolCall, Walk
from policies.gate import Ruling
from tickets.models import Party

Outcome = StepRecord.Outcome

MOVES_ON = (Outcome.ANSWERED, Outcome.DONE, Outcome.NOT_HELPED, Outcome.CHECK_FAILED, Outcome.DECLINED)
LEFT = (Walk.Outcome.INTERRUPTED, Walk.Outcome.ABANDONED)
BARE_ANSWERS = ("", "yes", "no")
# This runs from the first brace that opens an expression to the last closing one.
_EXPRESSIONS = re.compile(
    r"(?<![\\{])\{(?:customer|ticket|today|results|steps|item|\w+(?=\())\b.*\}", re.DOTALL
)

_earlier = Walk.objects.filter(
    session=OuterRef("session"), version__runbook=OuterRef("version__runbook"), pk__lt=OuterRef("pk")
)
_records = Prefetch("steps", StepRecord.objects.select_related("call"))
ALL = Walk.objects.annotate(follows_another=Exists(_earlier)).prefetch_related(
    "version__runbook", "session", _records
)
QUOTED = StepRecord.objects.exclude(quote="").select_related(
    "walk__version__runbook", "walk__session__ticket"
)


def strayed(walk: Any) -> Iterator[str]:
    if walk.follows_another and not walk.continues:
        yield "its runbook had already been walked in this session"
    if earlier := walk.continues:
        is_the_same = (earlier.version_id, earlier.called) == (walk.version_id, walk.called)
        if not is_the_same or earlier.session.ticket_id != walk.session.ticket_id:
            yield f"it continues walk {earlier.pk}, which is of another version or ticket"
            return
        if earlier.outcome not in LEFT:
            yield f"it continues walk {earlier.pk}, which is {earlier.outcome}"
    route = Route(walk)
    due: Place | None = route.first
    for part in chain(walk):
        records = list(part.steps.all())
        for record in records:
            if due is None or record.step_id != due.id:
                yield f"it took step {record.step_id} where its version has {due.id if due else 'ended'}"
                return
            if record.call and not is_call_of(due.step, record.call):
                yield f"step {record.step_id} made a call that its version does not have"
            was_left_here = part is not walk and record is records[-1]
            moves_on = record.outcome in MOVES_ON or (was_left_here and _call_is_spent(record))
            if moves_on and due.step["kind"] == "call":
                version = route.version_called_at(due)
                if version is None or version.pk != record.called_id:
                    yield f"step {record.step_id} entered a version that the walk had not pinned"
            if moves_on and (not due.branches or record.answer in due.branches):
                due = route.after(due, record.answer)
            elif record is not records[-1]:
                yield f"it went past step {record.step_id}, which was not finished"
                return
    if walk.outcome == Walk.Outcome.EXHAUSTED and due:
        yield f"it is called exhausted with step {due.id} still to take"


def is_call_of(step: Step, call: ToolCall) -> bool:
    return call.tool_key == step.get("tool") and _fits(step["arguments"], call.arguments)


def _fits(template: Any, value: Any) -> bool:
    """An expression may have had any value. The text before the first and after the last is fixed."""
    if isinstance(template, dict):
        has_its_names = isinstance(value, dict) and value.keys() == template.keys()
        return has_its_names and all(_fits(template[name], value[name]) for name in template)
    if isinstance(template, list):
        return isinstance(value, list) and len(value) == len(template) and all(map(_fits, template, value))
    if not isinstance(template, str):
        return bool(template == value)
    fixed = [_unescaped(text) for text in _EXPRESSIONS.split(template)]
    if fixed == ["", ""]:
        return True
    pattern = ".*".join(map(re.escape, fixed))
    return isinstance(value, str) and bool(re.fullmatch(pattern, _unescaped(value), re.DOTALL))


def _unescaped(text: str) -> str:
    return re.sub(r"\\+\{", "{", text)


def misquoted(record: StepRecord) -> Iterator[str]:
    """A step that accepts no earlier answer may still be answered by words that came after it was asked."""
    step = Route(record.walk).step(record.step_id)
    if step.get("kind") != "ask" or record.outcome != Outcome.ANSWERED:
        yield "it quotes the customer, but is no answered question"
    if record.quote.strip(" .!").casefold() in BARE_ANSWERS:
        yield "its quote means nothing by itself"
    times = [at for at, text in _own_words(record) if "".join(record.quote.split()) in text]
    asked = StepRecord.objects.filter(walk__in=chain(record.walk), step_id=record.step_id).earliest("pk")
    if not times:
        yield "its quote is not in the customer's own words"
    elif not step.get("accept_earlier_answer") and max(times) <= asked.created_at:
        yield "it took an earlier answer, which its step does not accept"


def _own_words(record: StepRecord) -> Iterator[tuple[datetime, str]]:
    """Yields what the customer wrote and when, without quoted lines or white space."""
    ticket = record.walk.session.its_ticket
    written = list(ticket.messages.filter(author_role=Party.CUSTOMER).values_list("created_at", "body"))
    chat = ChatStep.objects.filter(chat__in=Chat.objects.led_to(ticket), kind=ChatStep.Kind.CUSTOMER)
    written += [(step.created_at, step.text) for step in chat if step.was_typed]
    written += [] if ticket.follows_id else [(ticket.created_at, ticket.subject)]
    for at, text in written:
        lines = [line for line in text.split("\n") if not line.lstrip(" \t").startswith(">")]
        yield at, "".join("".join(lines).split())


def chain(walk: Walk) -> list[Walk]:
    """The walk, after those that it continues. Each is older than the next, so the chain has an end."""
    earlier = walk.continues
    return [*chain(earlier), walk] if earlier and earlier.pk < walk.pk else [walk]


def _call_is_spent(record: StepRecord) -> bool:
    """The call ran, a person said no to it, or it is a change that may have been made."""
    call = record.call
    if call is None or record.value is not None:  # With `each`, it is only one of the step's calls.
        return False
    may_have_changed = call.started_at is not None and not call.read_only and not call.may_retry
    is_settled = call.status in (CallStatus.SUCCEEDED, CallStatus.DECLINED, CallStatus.REJECTED)
    return is_settled or may_have_changed or call.ruling == Ruling.REPEAT
