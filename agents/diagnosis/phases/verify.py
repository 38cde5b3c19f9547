"""Runs the problem's check again after a fix, and ends the problem on proof or on the customer's word."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import checks, endings, messages, notices, prerequisites, sequels
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Move, Result, Save, Wait
from agents.diagnosis.messages import NOT_PROVEN, Kind, hand_off, say, say_next
from agents.diagnosis.transitions import Event
from agents.diagnosis.verdicts import Conclusion, conclude
from agents.grounding.notices import from_reasoner
from agents.models import Check, Problem, ProblemKind, StepRecord
from policies.outcomes import Verdict
from support.models import Product
from tickets.models import HandoffReason as Reason

SECOND_TRY_AFTER = timedelta(seconds=20)


def run(context: TicketContext) -> Result:
    problem = context.problem
    if context.ticket.identity_confirmed:  # They have acted already, so it is too late for a first check.
        context.memory.check_awaits_sign_in = False
    if problem.last_check is None and (proposed := _propose_check(context)):
        return Result(Event.HAS_A_CALL, *proposed)

    verdict = _verdict(problem)
    if verdict == Verdict.FAILED and not checks.baseline_if(problem, Verdict.FAILED):
        problem.baseline = problem.last_check  # It has seen the problem at last, so a later pass counts.
    conclusion = conclude(
        verdict,
        is_second_try=problem.is_second_try,
        says_fixed=problem.says_fixed,
        false_claims=problem.false_claims,
    )
    if conclusion == Conclusion.TRY_AGAIN:
        problem.is_second_try = True
        return Result(Event.STAY, Wait(until=timezone.now() + SECOND_TRY_AFTER))
    problem.awaits_proof = False
    if conclusion == Conclusion.PROVEN:
        # Two fixes may come with no message between. With other problems open, the verdict may be theirs.
        if not any(each.is_open for each in context.problems if each is not problem):
            messages.drop_unsaid_verdict(context)
        sequels.pass_on_result(context)
        event, effects = endings.prove(context, problem)
        return Result(event, *effects)
    if problem.unknown_call:
        return messages.hand_off_unknown_call(context, problem.unknown_call)
    if conclusion == Conclusion.UNVERIFIED:
        return _on_their_word(context)
    if conclusion == Conclusion.ASK_IF_IT_HELPED:
        if at := sequels.change_with_more_to_come(context):
            return Result(Event.NEEDS_A_FIX, Save(at.leave(StepRecord.Outcome.DONE)))
        question = from_reasoner(problem.follow_up) or notices.DID_IT_HELP()
        return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, question))
    assert verdict
    return _after_a_failed_check(context, conclusion, verdict)


def _propose_check(context: TicketContext) -> list[Effect]:
    problem = context.problem
    # An inconclusive baseline proves nothing, but the check may now find the problem, or keep erring.
    before = checks.baseline_if(problem, Verdict.FAILED) or checks.baseline_if(problem, Verdict.INCONCLUSIVE)
    is_worth_a_run = problem.says_fixed or problem.baseline is None  # They may have signed in since the fix.
    tool = before.tool if before else checks.check_for(context) if is_worth_a_run else None
    is_ready = tool and (before or prerequisites.can_be_met(context, tool))
    return checks.propose(context, tool, Check.Phase.AFTER) if tool and is_ready else []


def _verdict(problem: Problem) -> Verdict | None:
    """The verdict after the fix, or None if it says nothing about the fix."""
    after, before = problem.last_check, checks.baseline_if(problem, Verdict.FAILED)
    if after is None or not after.started_at or after.tool_was_edited:
        return None  # There is no check, the gate refused it, or an admin edited it in between.
    if after.verdict == Verdict.PASSED:
        return Verdict.PASSED if checks.shows_it_is_gone(problem) else None
    if after.verdict == Verdict.INCONCLUSIVE and problem.says_fixed and not before:
        return None  # It has never seen the problem, so it cannot gainsay the customer.
    return Verdict(after.verdict)


def _on_their_word(context: TicketContext) -> Result:
    """The customer says that all is well, and no check has failed and then passed."""
    problem, after = context.problem, context.problem.last_check
    if checks.covering(context, problem.problem_type):
        never_failed = checks.baseline_if(problem, Verdict.PASSED) or not problem.fix
        if after and after.verdict == Verdict.PASSED and never_failed:
            return Result(Event.FOUND_NOTHING)
    elif problem.kind == ProblemKind.QUESTION:
        # Whoever is content with the last answer has had their chance to object to the earlier ones.
        earlier = [each for each in context.problems if each.is_open and each.is_answered_question]
        return Result(Event.SATISFIED, *(Move(each, Event.SATISFIED) for each in earlier))
    elif context.ticket.product.unproven_fixes == Product.UnprovenFixes.ACCEPT:
        return Result(Event.SATISFIED)
    return hand_off(context, Reason.UNVERIFIED_FIX)


def _after_a_failed_check(context: TicketContext, conclusion: Conclusion, verdict: Verdict) -> Result:
    problem, at = context.problem, context.walk and context.walk.position()
    effects: list[Effect] = []
    # A question whose answer is needed, or a tool that has not run, is still to be taken.
    if at and at.is_with_customer and not (at.step.labels or at.step.kind == "collect"):
        effects.append(Save(at.leave(StepRecord.Outcome.CHECK_FAILED)))
    if conclusion != Conclusion.GO_ON:
        problem.false_claims += 1
        problem.claim_was_disproved = True

    if conclusion == Conclusion.VERIFICATION_FAILED:
        return hand_off(context, Reason.VERIFICATION_FAILED, first=effects)
    messages.drop_unsaid_verdict(context)
    say_next(context, NOT_PROVEN[verdict](), must_be_said=True)
    if context.walk:
        return Result(Event.NEEDS_A_FIX, *effects)
    if context.has_used_its_solutions:
        return hand_off(context, messages.exhausted_reason(context, Reason.SOLUTIONS_EXHAUSTED))
    return Result(Event.NEEDS_THE_MODEL)
