"""Sorts what the customer wrote among the session's problems, and turns to the one that was diagnosed."""

from agents.diagnosis import checks, notices, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.decision import Decision
from agents.diagnosis.effects import Effect, Move, Result, Save
from agents.diagnosis.messages import hand_off, keep_what_must_be_said, say_next
from agents.diagnosis.schema import Update
from agents.diagnosis.transitions import Event, open_problem
from agents.grounding.quotes import normalize_text
from agents.models import Problem, ProblemKind, StepRecord
from tickets.models import HandoffReason as Reason

MOST_PROBLEMS = 12
OWED_A_PERSON = (Reason.HUMAN_REQUESTED, Reason.UPSET, Reason.POLICY)


def run(context: TicketContext) -> Result:
    current, diagnosis = context.problem, context.diagnosis
    if context.is_draft:  # Staff get one reply, whatever the ticket holds.
        return Result(Event.SORTED)
    known = len(context.problems)
    target = context.target or _add(context, diagnosis.summary)
    if target.is_open and not target.is_identified and context.decision != Decision.TALK:
        target.summary, target.kind = diagnosis.summary or target.summary, diagnosis.kind
    others = _add_other_problems(context)
    # A problem's number follows its id, so the current one is saved ahead of the new ones.
    added = context.problems[known:]
    saved = [Save(each) for each in ([current, *added] if added else [])]
    if len(context.problems) > MOST_PROBLEMS:
        detail = f"The ticket holds more than {MOST_PROBLEMS} problems."
        return hand_off(context, Reason.BUDGET_EXHAUSTED, detail, first=saved)

    if current.unknown_call_id and context.decision not in OWED_A_PERSON:
        _check_first(context, is_about_it=target is current)
        # The check, or a look-up for it, may be unsent. The search for proof proposes it again.
        cancelled = tool_calls.cancel(current, "The customer wrote first.")
        return Result(Event.NEEDS_PROOF, *cancelled, *saved, *_updates(context, besides=current))

    is_hand_off = isinstance(context.decision, Reason)
    if target is current or (is_hand_off and (current.unknown_call_id or not target.is_open)):
        if others and not _is_a_plain_question(context):
            say_next(context, notices.ONE_AT_A_TIME())
        return Result(Event.SORTED, *saved, *_updates(context, besides=current))

    keep_what_must_be_said(context)
    effects = [*saved, *_set_aside(context, current), *_updates(context, besides=target)]
    return Result(Event.SET_ASIDE, *effects, *([Move(target, Event.DIAGNOSED)] if target.is_open else []))


def _check_first(context: TicketContext, *, is_about_it: bool) -> None:
    """A change of unknown outcome may have worked, whatever the reply says. Only its check can tell."""
    reading = context.diagnosis.reading if is_about_it else ""
    context.problem.await_proof(confirmation=context.last_written if reading == "fixed" else None)
    if reading == "question" and context.decision == Decision.PROCEED:
        context.memory.preface.append(context.reply)


def _add(context: TicketContext, summary: str) -> Problem:
    problem = open_problem(context.session, Event.RAISED)
    problem.summary = summary
    context.problems.append(problem)
    return problem


def _add_other_problems(context: TicketContext) -> list[Problem]:
    """Only a new message can raise a problem."""
    raised = [] if context.answer.task.problem_to_diagnose else context.diagnosis.other_problems
    known = {normalize_text(problem.summary) for problem in context.problems + context.ended_earlier}
    fresh = {normalize_text(summary): summary for summary in raised[:MOST_PROBLEMS]}
    return [_add(context, summary) for words, summary in fresh.items() if words not in known]


def _is_a_plain_question(context: TicketContext) -> bool:
    """Its answer goes out at once, with no call and no runbook, and the turn then goes on."""
    diagnosis = context.diagnosis
    if context.decision != Decision.PROCEED or diagnosis.kind != ProblemKind.QUESTION:
        return False
    has_runbook = diagnosis.problem_type in context.answer.task.runbooks
    needs_calls = context.answer.proposal.tool_call or checks.covering(context, diagnosis.problem_type)
    return not (has_runbook or needs_calls)


def _is_on_the_side(context: TicketContext) -> bool:
    """The diagnosed problem ends or has its answer at once, so the turn comes back to the current one."""
    target, reading = context.target, context.diagnosis.reading
    if target is None:
        return _is_a_plain_question(context)
    if not target.is_open or reading == "withdrawn":
        return True
    if not target.is_answered_question or context.decision == Decision.ASK:
        return False
    return reading == "fixed" or (reading not in ("done", "unclear") and _is_a_plain_question(context))


def _set_aside(context: TicketContext, problem: Problem) -> list[Effect]:
    """A request for consent or approval outlasts a word on the side, but not another problem."""
    call = problem.call
    if call is None or (not call.read_only and _is_on_the_side(context)):
        return []
    problem.is_our_move = True
    return tool_calls.cancel(problem, "The customer turned to another problem.")


def _updates(context: TicketContext, *, besides: Problem) -> list[Effect | Move]:
    updates = context.answer.proposal.updates if context.answer.task.is_reply else []
    if context.answer.proposal.declines:  # A no to an action withdraws no problem.
        updates = [each for each in updates if each.reading != "withdrawn"]
    effects: list[Effect | Move] = []
    for number, update in {each.problem_number: each for each in updates}.items():
        problem = context.numbered(number)
        was_listed = number <= len(context.answer.task.problems)
        if problem and was_listed and problem.is_open and problem is not besides:
            effects += _update(context, problem, update)
    return effects


def _update(context: TicketContext, problem: Problem, update: Update) -> list[Effect | Move]:
    """Applies the customer's word to a queued problem. Any check that it calls for waits its turn."""
    if update.reading in ("withdrawn", "fixed"):
        cancelled = tool_calls.cancel(problem, "The customer no longer needs it.")
        if update.reading == "withdrawn" or not problem.is_identified:
            return [*cancelled, Move(problem, Event.WITHDREW)]
        problem.await_proof(confirmation=context.last_written)
        is_a_question = problem.kind == ProblemKind.QUESTION
        return [*cancelled, Move(problem, Event.SATISFIED) if is_a_question else Save(problem)]

    at = problem.walk and problem.walk.position()
    if problem.call or (at and not at.is_with_customer):
        return []
    if at and at.step.kind in ("ask", "collect"):
        chosen = at.answer_named(update.step_answer or "")
        return [Save(at.leave(StepRecord.Outcome.ANSWERED, chosen.label))] if chosen else []
    if update.reading == "done" and problem.fix and problem.kind == ProblemKind.FAULT:
        problem.await_proof()
    elif update.reading == "not_helped":
        problem.is_our_move, problem.awaits_proof, problem.last_check = True, False, None
        if at:
            return [Save(at.leave(StepRecord.Outcome.NOT_HELPED)), Save(problem)]
    return [Save(problem)]
