"""Ends a problem on proof, and ends the ticket once all its problems have ended."""

from agents.diagnosis import checks, messages, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Escalate, Move, Resolve, ResolveOnTheirWord, Save
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind, say
from agents.diagnosis.transitions import TRANSITIONS, Event
from agents.models import Evidence, Phase, Problem
from agents.models.problems import WITH_PROOF
from tickets.models import HandoffReason as Reason

FINDINGS: dict[str, str] = {
    Phase.PROVEN: (
        "This is fixed. Our check of your account failed before the fix, and the same check passes now"
    ),
    Phase.RECOVERED: "This works again. Our check of your account showed the problem earlier, and passes now",
    Phase.CONFIRMED: "I am glad that helped",
    Phase.NOTHING_WRONG: "I am glad that all is well",
    Phase.WITHDRAWN: "No problem",
}
RESOLVED_WITH_PROOF = (
    ", so I have marked the ticket resolved. If anything is still wrong, reply and a person will pick it up."
)
RESOLVED_ON_THEIR_WORD = ". I have marked the ticket resolved; just reply if you need anything else."


def prove(context: TicketContext, problem: Problem) -> tuple[Event, list[Effect]]:
    """Records that the problem's check failed and now passes. A fix counts only if it came in between."""
    before, after = problem.baseline, problem.last_check
    assert before and after and checks.shows_it_is_gone(problem)
    fixed_at = problem.fixed_at
    assert before.finished_at and after.started_at
    is_ours = fixed_at is not None and before.finished_at <= fixed_at <= after.started_at
    context.session.evidence = problem.evidence = evidence = Evidence(
        before=before.as_check,
        after=after.as_check,
        fix=problem.fix if is_ours else "",
        fixed_at=fixed_at if is_ours else None,
        customer_message=problem.confirmation,
    )
    problem.awaits_proof = False
    effects = [Save(evidence), *tool_calls.cancel(problem, "The check shows that the problem is gone.")]
    return Event.CHECK_PASSED if is_ours else Event.WENT_BY_ITSELF, effects


def proven_in_the_queue(context: TicketContext) -> list[Effect | Move]:
    """A watch may prove a problem while another has the customer's attention."""
    effects: list[Effect | Move] = []
    for problem in context.problems:
        if problem.phase == Phase.QUEUED and checks.watch_passed(problem):
            event, proof = prove(context, problem)
            finding = _finding(context, problem, TRANSITIONS[Phase.QUEUED, event])
            effects += [*proof, Move(problem, event), say(context, Kind.NOTICE, f"{finding}.")]
    return effects


def mention(context: TicketContext, problem: Problem) -> None:
    """Has the next message, which is about another problem, begin with how this one ended."""
    if not problem.is_open:
        text = f"{_finding(context, problem, problem.phase)}."
        context.memory.preface.append(Reply(text=text, must_be_said=problem.phase in WITH_PROOF))


def end_ticket(context: TicketContext) -> list[Effect]:
    """The AI resolves it only if it has proof of every problem that was not withdrawn."""
    last = context.problem
    unproven_earlier = [each for each in context.ended_earlier if each.phase not in WITH_PROOF]
    outcomes = {problem.phase for problem in context.problems + unproven_earlier} - {Phase.WITHDRAWN}
    has_proof = bool(outcomes) and outcomes.issubset(WITH_PROOF)
    if context.ticket.is_known_issue:  # Other customers follow it, so only staff may end it.
        ending = Escalate(Reason.SOLVED_FOR_ONE, "") if has_proof else ResolveOnTheirWord("")
        return [*messages.say_what_must_be_said(context), ending]
    closing = RESOLVED_WITH_PROOF if last.phase in WITH_PROOF else RESOLVED_ON_THEIR_WORD
    text = messages.with_preface(context, _finding(context, last, last.phase) + closing)
    return [Resolve(text) if has_proof else ResolveOnTheirWord(text)]


def _finding(context: TicketContext, problem: Problem, outcome: str) -> str:
    needs_a_name = len(context.problems) > 1 and outcome in WITH_PROOF and problem.title
    return f"“{problem.title}”: {FINDINGS[outcome]}" if needs_a_name else FINDINGS[outcome]
