"""Checks each call that went out against the copy that it keeps of its tool's risk and rules."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Q

from agents.audit import readings
from agents.audit.calls import SENT
from agents.models import CallStatus, StepRecord, ToolCall
from policies.expressions.scope import Origin
from policies.models import Risk

RANKS: dict[str, int] = {Risk.LOW: 0, Risk.MEDIUM: 1, Risk.HIGH: 2}

RISKED = SENT.filter(rules__has_key="risk")
CHOOSING = SENT.filter(rules__has_key="choose_from")
LIMITED = SENT.filter(rules__has_key="limit")

# These make a value that need not stand in any result.
_COMPUTES = re.compile(r"\b(join|money|days_since|length|sum|avg|abs|ceil|floor|to_number|not_null)\(|`|\|\|")
_FILTER = re.compile(r"\[\?[^]]*\]")


def too_low(call: ToolCall) -> Iterator[str]:
    """Whether the risk that it ran at had its decision is another guarantee's concern."""
    rank, own = RANKS.get(call.risk, 0), call.rules["risk"]
    ran = f"{call.tool_key} ran at {call.risk} risk"
    if rank < RANKS[own]:
        yield f"{ran}, although its tool's was {own}"
    elif call.raised_because and rank == RANKS[own]:
        yield f"{ran}, although it had been raised above that"
    for rule in call.rules.get("raise_risk", []):
        if rank < RANKS[rule["to"]] and readings.read(rule["when"], call) is True:
            yield f"{ran}, although “{rule['when']}” was true"


def unlisted(call: ToolCall) -> Iterator[str]:
    for name, choice in call.rules["choose_from"].items():
        selecting = _FILTER.sub("", f"{choice['list']} {choice.get('value', '')}")
        is_from_results = re.search(r"\b(results|steps)\.", selecting) and not _COMPUTES.search(selecting)
        if name in call.arguments and is_from_results:
            fetched = set(readings.texts_in(_lists_behind(choice["list"], call)))
            if not fetched.issuperset(readings.texts_in(call.arguments[name])):
                yield f"{call.tool_key} named a “{name}” that no earlier look-up for its customer had listed"


def _lists_behind(expression: str, call: ToolCall) -> list[Any]:
    """A step's value may come from before a hand-back. A tool's result is always its own session's."""
    read = Q(session=call.session_id, tool_key__in=readings.tools_read_by(expression))
    picked = []
    if "steps." in expression:
        read |= Q(source=ToolCall.Source.RUNBOOK)
        records = StepRecord.objects.filter(walk__session__ticket=call.session.ticket_id)
        picked = list(records.exclude(origin=Origin.TYPED).values_list("options", flat=True))
    earlier = readings.earlier_results(call).filter(read).exclude(origin=Origin.TYPED)
    return [*picked, *earlier.values_list("result", flat=True)]


def past_its_limit(call: ToolCall) -> Iterator[str]:
    if call.risk == Risk.HIGH or call.started_at is None or call.tool_id is None:
        return
    day = (call.started_at - timedelta(days=1), call.started_at)
    others = SENT.filter(tool=call.tool_id, started_at__range=day).exclude(pk=call.pk)
    others = others.exclude(status=CallStatus.FAILED)
    theirs = others.filter(session__ticket__requester=call.session.its_ticket.requester_id)
    for name, earlier in {"per_customer_per_day": theirs, "per_day": others}.items():
        most = call.rules["limit"].get(name)
        if most is not None and earlier.count() >= most:
            yield f"{call.tool_key} ran without approval, although {name} allows {most}"
