"""Runs the problem's check again after a fix, and resolves the ticket if that proves it."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import checks, messages
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Resolve, Result, Save, Wait
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import DID_IT_HELP, Kind, hand_off, say
from agents.diagnosis.transitions import Event
from agents.diagnosis.verdicts import Conclusion, conclude
from agents.models import Check, Evidence, Problem, StepRecord, ToolCall
from policies.outcomes import Verdict
from tickets.models import HandoffReason as Reason
from tickets.models import Party

SECOND_TRY_AFTER = timedelta(seconds=20)
PROVEN = (
    "This is fixed. Our check of your account failed before the fix, and the same check passes now, "
    "so I have marked the ticket resolved. If anything is still wrong, reply and a person will pick it up."
)
NOT_PROVEN = {
    Verdict.FAILED: "Our check of your account still shows the problem, so it is not fixed yet.",
    Verdict.INCONCLUSIVE: "Our check of your account could not confirm the fix, so let's keep going.",
}


def run(context: TicketContext) -> Result:
    problem = context.problem
    before, after = checks.baseline_if(problem, Verdict.FAILED), problem.last_check
    if not (before or problem.says_fixed):
        # An inconclusive baseline proves nothing, but the check may now find the problem, or keep erring.
        before = checks.baseline_if(problem, Verdict.INCONCLUSIVE)
    if before and before.tool and not after:
        _, proposed = checks.propose(context, before.tool, Check.Phase.AFTER)
        return Result(Event.HAS_A_CALL, *proposed)

    verdict = _verdict(problem, before, after) if before and after else None
    conclusion = conclude(
        verdict,
        is_second_try=problem.is_second_try,
        says_fixed=problem.says_fixed,
        false_claims=context.false_claims,
    )
    if conclusion == Conclusion.TRY_AGAIN:
        problem.is_second_try = True
        return Result(Event.STAY, Wait(until=timezone.now() + SECOND_TRY_AFTER))
    problem.awaits_proof = False
    if conclusion == Conclusion.PROVEN:
        assert before and after
        return _resolve(context, before, after)
    if problem.unknown_call:
        return messages.hand_off_unknown_call(context, problem.unknown_call)
    if conclusion == Conclusion.UNVERIFIED:
        return hand_off(context, Reason.UNVERIFIED_FIX)
    if conclusion == Conclusion.ASK_IF_IT_HELPED:
        return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, problem.follow_up or DID_IT_HELP))
    assert verdict
    return _after_a_failed_check(context, conclusion, verdict)


def _verdict(problem: Problem, before: ToolCall, after: ToolCall) -> Verdict | None:
    """The verdict after the fix, or None if it says nothing about the fix."""
    if not after.started_at or after.fingerprint != before.fingerprint:
        return None  # The gate refused the check, or an admin edited it in between.
    ran_first = problem.fixed_at and before.finished_at and before.finished_at <= problem.fixed_at
    if after.verdict == Verdict.PASSED and not (ran_first and before.verdict == Verdict.FAILED):
        return None  # The problem went by itself, or was never seen.
    return Verdict(after.verdict)


def _resolve(context: TicketContext, before: ToolCall, after: ToolCall) -> Result:
    problem, session = context.problem, context.session
    assert problem.fixed_at
    written = context.ticket.messages.filter(author_role=Party.CUSTOMER)
    session.evidence = problem.evidence = evidence = Evidence(
        before=before.as_check,
        after=after.as_check,
        fix=problem.fix,
        fixed_at=problem.fixed_at,
        customer_message=written.filter(created_at__gte=problem.fixed_at).last(),
    )
    # Every diagnosis of this problem counts, because one that reads a bare "done" may forget the others.
    diagnoses = session.diagnoses.filter(problem_type=problem.problem_type)
    if others := dict.fromkeys(other for each in diagnoses for other in each.other_problems):
        ending = hand_off(context, Reason.OTHER_PROBLEMS, "\n".join(others)).effects
    elif context.ticket.is_known_issue:  # Other customers follow it, so only staff may end it.
        ending = hand_off(context, Reason.SOLVED_FOR_ONE).effects
    else:
        ending = (Resolve(messages.with_preface(context, PROVEN)),)
    return Result(Event.CHECK_PASSED, Save(evidence), *ending)


def _after_a_failed_check(context: TicketContext, conclusion: Conclusion, verdict: Verdict) -> Result:
    problem, at = context.problem, context.walk and context.walk.position()
    effects: list[Effect] = []
    # A question with branches, or a tool that has not run, is still to be taken.
    if at and at.is_with_customer and not at.step.answers:
        effects.append(Save(at.leave(StepRecord.Outcome.CHECK_FAILED)))
    if conclusion != Conclusion.GO_ON:
        problem.false_claims += 1
        problem.claim_was_disproved = True
        context.memory.preface.append(Reply(text=NOT_PROVEN[verdict]))

    if conclusion == Conclusion.VERIFICATION_FAILED:
        return hand_off(context, Reason.VERIFICATION_FAILED, first=effects)
    if context.walk:
        return Result(Event.NEEDS_A_FIX, *effects)
    if context.solutions_given >= context.turn.budget.solutions:
        return hand_off(context, messages.exhausted_reason(context, Reason.SOLUTIONS_EXHAUSTED))
    return Result(Event.NEEDS_THE_MODEL)
