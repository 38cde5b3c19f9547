"""Ends a problem on proof, and ends the ticket once all its problems have ended."""

from typing import NamedTuple

from agents.diagnosis import checks, messages, notices, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Escalate, Move, Resolve, ResolveOnTheirWord, Save
from agents.diagnosis.messages import Kind, say
from agents.diagnosis.transitions import TRANSITIONS, Event
from agents.models import Evidence, Phase, Problem, Translation
from agents.models.problems import WITH_PROOF
from support.notices import Notice, NoticeKind
from tickets.models import HandoffReason as Reason


class Finding(NamedTuple):
    """How a problem's outcome is told. Among several problems, a proof names the one that it is about."""

    unnamed: NoticeKind
    named: NoticeKind | None = None


FINDINGS: dict[str, Finding] = {
    Phase.PROVEN: Finding(notices.PROVEN, notices.PROVEN_BY_NAME),
    Phase.RECOVERED: Finding(notices.RECOVERED, notices.RECOVERED_BY_NAME),
    Phase.CONFIRMED: Finding(notices.CONFIRMED),
    Phase.NOTHING_WRONG: Finding(notices.NOTHING_WRONG),
    Phase.WITHDRAWN: Finding(notices.WITHDRAWN),
}
CLOSINGS: dict[str, Finding] = {
    Phase.PROVEN: Finding(notices.RESOLVED_PROVEN, notices.RESOLVED_PROVEN_BY_NAME),
    Phase.RECOVERED: Finding(notices.RESOLVED_RECOVERED, notices.RESOLVED_RECOVERED_BY_NAME),
    Phase.CONFIRMED: Finding(notices.RESOLVED_CONFIRMED),
    Phase.NOTHING_WRONG: Finding(notices.RESOLVED_NOTHING_WRONG),
    Phase.WITHDRAWN: Finding(notices.RESOLVED_WITHDRAWN),
}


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
            finding = _told(context, problem, FINDINGS[TRANSITIONS[Phase.QUEUED, event]])
            effects += [*proof, Move(problem, event), say(context, Kind.NOTICE, finding)]
    return effects


def mention(context: TicketContext, problem: Problem) -> None:
    """Has the next message, which is about another problem, begin with how this one ended."""
    if not problem.is_open:
        finding = _told(context, problem, FINDINGS[problem.phase])
        messages.say_next(context, finding, must_be_said=problem.phase in WITH_PROOF)


def end_ticket(context: TicketContext) -> list[Effect]:
    """The AI resolves it only if it has proof of every problem that was not withdrawn."""
    last = context.problem
    unproven_earlier = [each for each in context.ended_earlier if each.phase not in WITH_PROOF]
    outcomes = {problem.phase for problem in context.problems + unproven_earlier} - {Phase.WITHDRAWN}
    has_proof = bool(outcomes) and outcomes.issubset(WITH_PROOF)
    if context.ticket.is_known_issue:  # Other customers follow it, so only staff may end it.
        ending = Escalate(Reason.SOLVED_FOR_ONE, "") if has_proof else ResolveOnTheirWord("")
        return [*messages.say_what_must_be_said(context), ending]
    words = messages.with_preface(context, _told(context, last, CLOSINGS[last.phase]))
    return [Resolve(words) if has_proof else ResolveOnTheirWord(words)]


def _told(context: TicketContext, problem: Problem, finding: Finding) -> Notice:
    if finding.named and len(context.problems) > 1 and problem.title:
        return finding.named(title=Translation.of_text(context.ticket, problem.title))
    return finding.unnamed()
