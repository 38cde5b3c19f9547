"""Matches a confident diagnosis to the open problem. The first names the problem and starts its runbook."""

from agents.diagnosis import tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, EndWalk, Result, Save
from agents.diagnosis.messages import keep_only_changes
from agents.diagnosis.transitions import Event
from agents.models import Walk
from runbooks.models import Version


def run(context: TicketContext) -> Result:
    problem, diagnosis = context.problem, context.diagnosis
    is_new = problem.diagnosis_id is None
    if not is_new and diagnosis.problem_type != problem.problem_type:
        return _switch_problem(context)

    problem.diagnosis, problem.problem_type = diagnosis, diagnosis.problem_type
    context.memory.language = (context.answer.proposal.customer_language or "")[:40]
    context.reading = diagnosis.reading if _reading_applies(context, is_new=is_new) else ""
    return Result(Event.IDENTIFIED, *(_start_runbook(context) if is_new else []))


def _reading_applies(context: TicketContext, *, is_new: bool) -> bool:
    """Whether what the model read in the customer's reply is about this problem's latest fix."""
    reading, fixed_at = context.diagnosis.reading, context.problem.fixed_at
    if context.is_draft:  # Staff need a reply to send, whatever the customer said.
        return False
    if is_new:
        return reading == "fixed"
    return reading == "question" or not (fixed_at and context.last_written.created_at < fixed_at)


def _switch_problem(context: TicketContext) -> Result:
    keep_only_changes(context)
    effects = tool_calls.cancel(context, "The problem turned out to be another.")
    if context.walk:
        effects.append(EndWalk(context.walk, Walk.Outcome.ABANDONED))
    return Result(Event.OTHER_PROBLEM, *effects, Save(context.problem))


def _start_runbook(context: TicketContext) -> list[Effect]:
    problem, session = context.problem, context.session
    if problem.problem_type.casefold() not in context.runbooks:
        return []
    version = Version.to_walk(product_id=context.ticket.product_id, problem_type=problem.problem_type)
    if version is None or session.walks.filter(version__runbook=version.runbook_id).exists():
        return []
    problem.walk = Walk(session=session, version=version, diagnosis=context.diagnosis)
    return [Save(problem.walk)]
