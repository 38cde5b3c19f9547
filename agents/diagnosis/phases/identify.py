"""Names the problem after a confident diagnosis. The first one also starts its runbook."""

from agents.diagnosis import checks, tool_calls, walks
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, EndWalk, Result, Save
from agents.diagnosis.matching import CLOSING_READINGS
from agents.diagnosis.messages import keep_what_must_be_said
from agents.diagnosis.transitions import Event
from agents.models import ProblemKind, StepRecord, Walk


def run(context: TicketContext) -> Result:
    problem, diagnosis = context.problem, context.diagnosis
    is_first = not problem.is_identified
    is_new = is_first or diagnosis.problem_type != problem.problem_type
    is_handed_back = not is_new and problem.diagnosis is None  # It has its type from an earlier session.
    effects = _start_afresh(context) if is_new and not is_first else []

    # A fault never turns into a question, or the model could spare it its review.
    was_a_fault = not is_first and problem.kind == ProblemKind.FAULT
    is_a_fault = was_a_fault or checks.covering(context, diagnosis.problem_type)
    if is_a_fault:
        problem.kind = ProblemKind.FAULT
    elif is_new or diagnosis.reading not in CLOSING_READINGS:  # "That worked" makes no fault of a question.
        problem.kind = diagnosis.kind
    problem.diagnosis, problem.problem_type = diagnosis, diagnosis.problem_type
    if is_new:
        problem.summary = diagnosis.summary or problem.summary
    context.reading = diagnosis.reading if _reading_applies(context, is_new=is_new) else ""
    if is_new or is_handed_back:
        effects += _start_runbook(context, is_handed_back=is_handed_back)
    return Result(Event.IDENTIFIED, *effects)


def _reading_applies(context: TicketContext, *, is_new: bool) -> bool:
    """Whether what the model read in the customer's reply is about this problem's latest fix."""
    reading, fixed_at = context.diagnosis.reading, context.problem.fixed_at
    if context.is_draft:  # Staff need a reply to send, whatever the customer said.
        return False
    if is_new:
        return reading == "fixed"
    return reading == "question" or not (fixed_at and context.last_written.created_at < fixed_at)


def _start_afresh(context: TicketContext) -> list[Effect]:
    """The problem has turned out to be of another type. What it has used of its caps still counts."""
    problem = context.problem
    keep_what_must_be_said(context)
    effects = tool_calls.cancel(problem, "The problem turned out to be another.")
    if problem.walk:
        effects.append(EndWalk(problem.walk, Walk.Outcome.ABANDONED))
    problem.walk = problem.baseline = problem.fixed_at = None
    problem.fix, problem.awaits_proof, problem.was_told_check_passes = "", False, False
    return effects


def _start_runbook(context: TicketContext, *, is_handed_back: bool) -> list[Effect]:
    offered = walks.on_offer(context, [context.problem.problem_type])
    if not offered:
        return []
    walk = context.problem.walk = offered[0]
    walk.diagnosis, replied_to = context.diagnosis, context.answer.task.step
    if not (is_handed_back and replied_to and replied_to == walk.upcoming()):
        return [Save(walk)]
    # The customer replied to this step while staff had the ticket, so it is not given again.
    walk.latest_record = StepRecord(walk=walk, step_id=replied_to.id)
    return [Save(walk), Save(walk.latest_record)]
