"""Moves a session on, inside a commit, until it needs the network or has to wait for someone."""

import hashlib
from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import checks, verifying, walking
from agents.diagnosis.memory import Diagnose, Offer, Plan, Translate, UseTool, Verify, WalkOn
from agents.diagnosis.work import DONE_FOR_YOU, Kind, Work
from agents.grounding.quotes import normalize_text
from agents.models import CallStatus, Status, StepRecord, ToolCall
from agents.tools import calls
from policies.gate import Ruling, waits_for_identity
from tickets.models import HandoffReason as Reason

Source = ToolCall.Source

MOST_FAILURES = 2
MOST_TRIES_OF_A_STEP = 3


def advance(work: Work) -> None:
    while not work.turn.is_over:
        call, plan = work.open_call(), work.memory.plan
        if call and call.is_finished:
            work.memory.call_id = None
            _take_result(work, call)
        elif work.has_unread():
            return
        elif work.memory.unknown_call_id and not isinstance(plan, Verify):
            work.hand_off_unknown_change()
        elif call:
            if call.is_awaiting:
                work.rest(Status.AWAITING_APPROVAL)
            return
        elif plan is None:
            work.rest(Status.TROUBLESHOOTING)
        elif isinstance(plan, Diagnose | Translate):
            return
        elif isinstance(plan, Verify):
            verifying.verify(work, plan)
        else:
            _try_a_fix(work, plan)


def _try_a_fix(work: Work, plan: Offer | UseTool | WalkOn) -> None:
    tools = work.tools
    if any(waits_for_identity(tool, confirmed=False) and not tool.is_built_in for tool in tools):
        work.ask_to_sign_in()
    only_looks = isinstance(plan, UseTool) and any(tool.key == plan.key and tool.read_only for tool in tools)
    if not only_looks and checks.take_baseline(work):
        return
    if _is_a_change(work, plan) and checks.recheck(work):
        return
    if isinstance(plan, WalkOn):
        walking.walk_on(work, plan)
        return
    work.memory.plan = None
    if isinstance(plan, UseTool):
        work.propose(Source.MODEL, plan.key, plan.arguments, plan.justification)
    else:
        _offer(work, plan.solution)


def _is_a_change(work: Work, plan: Plan | None) -> bool:
    changes = {tool.key for tool in work.tools if not tool.read_only}
    if changes and isinstance(plan, WalkOn):
        walk = work.walk()
        step = walk.upcoming() if walk else None
        return step is not None and step.tool in changes
    return isinstance(plan, UseTool) and plan.key in changes


def _offer(work: Work, solution: str) -> None:
    given = work.memory.solutions
    fingerprint = hashlib.sha256(normalize_text(solution).encode()).hexdigest()[:16]
    is_repeat = fingerprint in given or work.was_said_in_chat(solution)
    if not solution or is_repeat or len(given) >= work.turn.budget.solutions:
        work.run_out(Reason.SOLUTIONS_EXHAUSTED, "" if given else "The AI had no new solution to offer.")
        return
    if work.hand_off_if_it_failed_before(solution):
        return
    given.append(fingerprint)
    work.note_fix(solution)
    work.say(Kind.SOLUTION, solution, cite=True)


def _take_result(work: Work, call: ToolCall) -> None:
    work.memory.checked_at = None
    if call.source == Source.CHECK:
        change_is_next = bool(work.memory.held_call_id) or _is_a_change(work, work.memory.plan)
        checks.take_result(work, call, change_is_next=change_is_next)
    elif call.ruling == Ruling.CHECK_PASSES:
        work.hand_off(Reason.NOTHING_TO_FIX, f"{call.tool_key} did not run.")
    elif call.status == CallStatus.UNKNOWN:
        work.memory.unknown_call_id = call.pk
        if checks.failed_baseline(work):
            work.note_fix(call.description)
            work.memory.plan = Verify()
        else:
            work.hand_off_unknown_change()
    elif call.status == CallStatus.SUCCEEDED and call.tool_key == "escalate":
        work.hand_off(Reason.MODEL_REQUESTED, (call.result or {}).get("reason", ""))
    elif call.status == CallStatus.SUCCEEDED and not call.read_only:
        work.note_fix(call.description)
        work.memory.preface.append(f"{DONE_FOR_YOU}\n\n> {call.description}")
        work.memory.plan = Verify()
    elif call.source == Source.RUNBOOK:
        _after_a_step(work, call)
    else:
        _after_the_models_call(work, call)


def _after_a_step(work: Work, call: ToolCall) -> None:
    record = StepRecord.objects.get(walk__session=work.session, call=call)
    tries = work.session.tool_calls.filter(idempotency_key=call.idempotency_key)
    if call.retry_after is not None and tries.count() < MOST_TRIES_OF_A_STEP:
        record.call = calls.next_try(call)
        record.save(update_fields=["call"])
        work.memory.call_id = record.call.pk
        work.rest(Status.ANALYZING, until=timezone.now() + timedelta(seconds=call.retry_after))
        return
    work.memory.plan = WalkOn()  # a cancelled call leaves its step to be taken again
    if call.status == CallStatus.SUCCEEDED:
        record.leave(StepRecord.Outcome.DONE)
    elif call.status == CallStatus.DECLINED:
        record.leave(StepRecord.Outcome.DECLINED)
    elif call.status != CallStatus.CANCELLED:
        work.hand_off(Reason.TOOL_FAILED, f"{call.tool_key}: {call.error}")


def _after_the_models_call(work: Work, call: ToolCall) -> None:
    work.memory.plan = Diagnose()
    failed = work.session.tool_calls.filter(source=Source.MODEL, status=CallStatus.FAILED)
    if call.ruling == Ruling.OVER_BUDGET:
        work.hand_off(Reason.BUDGET_EXHAUSTED, call.error)
    elif failed.count() >= MOST_FAILURES:
        work.hand_off(Reason.TOOL_FAILED, f"{call.tool_key}: {call.error}")
    elif call.status == CallStatus.SUCCEEDED and call.tool_key == "search_knowledge":
        found = [article["key"] for article in (call.result or {})["articles"]]
        work.memory.cited = list(dict.fromkeys([*work.memory.cited, *found]))
