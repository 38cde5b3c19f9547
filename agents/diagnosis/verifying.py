"""After a fix: runs the check again, and resolves the ticket or goes on."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import actions, checks
from agents.diagnosis.memory import Diagnose, Verify, WalkOn
from agents.diagnosis.verdicts import Conclusion, conclude
from agents.diagnosis.work import Kind, Work
from agents.models import Check, Evidence, Interaction, Status, StepRecord, states
from policies.outcomes import Verdict
from tickets import actions as desk
from tickets.models import HandoffReason as Reason
from tickets.models import Party

SECOND_TRY_AFTER = timedelta(seconds=20)
DID_IT_HELP = "Did that solve the problem?"
PROVEN = (
    "This is fixed. Our check of your account failed before the fix, and the same check passes now, "
    "so I have marked the ticket resolved. If anything is still wrong, reply and a person will pick it up."
)
NOT_PROVEN = {
    Verdict.FAILED: "Our check of your account still shows the problem, so it is not fixed yet.",
    Verdict.INCONCLUSIVE: "Our check of your account could not confirm the fix, so let's keep going.",
}


def verify(work: Work, plan: Verify) -> None:
    states.move(work.session, Status.VERIFYING)
    before = checks.failed_baseline(work)
    if not (before or plan.says_fixed):
        # This proves nothing, but the check may now find the problem, or turn out to keep erring.
        before = checks.inconclusive_baseline(work)
    after = Check.objects.select_related("call").get(pk=plan.check_id) if plan.check_id else None
    if before and before.call.tool and not after:
        plan.check_id = checks.run(work, before.call.tool, Check.Phase.AFTER).pk
        return

    # One that the gate refused, or that was edited in between, is not the same check passing.
    ran = before and after and after.call.started_at and after.call.fingerprint == before.call.fingerprint
    verdict = Verdict(after.call.verdict) if after and ran else None
    if verdict == Verdict.PASSED and before and not _failed_before_a_fix(work, before):
        verdict = None  # It came right by itself, or was never seen to fail.
    conclusion = conclude(
        verdict,
        is_second_try=plan.is_second_try,
        says_fixed=plan.says_fixed,
        false_claims=work.memory.false_claims,
    )
    if conclusion == Conclusion.TRY_AGAIN:
        plan.check_id, plan.is_second_try = None, True
        work.rest(Status.VERIFYING, until=timezone.now() + SECOND_TRY_AFTER)
        return
    work.memory.plan = None
    if conclusion == Conclusion.PROVEN:
        assert before and after
        _resolve(work, before, after)
        return

    states.move(work.session, Status.ANALYZING)
    if work.memory.unknown_call_id:
        work.hand_off_unknown_change()
    elif conclusion == Conclusion.UNVERIFIED:
        work.hand_off(Reason.UNVERIFIED_FIX)
    elif conclusion == Conclusion.ASK_IF_IT_HELPED:
        work.say(Kind.FOLLOW_UP, plan.follow_up or DID_IT_HELP)
    else:
        assert verdict
        _go_on(work, conclusion, verdict)


def _failed_before_a_fix(work: Work, baseline: Check) -> bool:
    fixed_at, ran_at = work.memory.problem.fixed_at, baseline.call.finished_at
    return baseline.call.verdict == Verdict.FAILED and bool(fixed_at and ran_at and ran_at <= fixed_at)


def _resolve(work: Work, before: Check, after: Check) -> None:
    problem = work.memory.problem
    assert problem.fixed_at
    said = work.ticket.messages.filter(author_role=Party.CUSTOMER, created_at__gte=problem.fixed_at).last()
    work.session.evidence = Evidence.objects.create(
        before=before, after=after, fix=problem.fix, fixed_at=problem.fixed_at, customer_message=said
    )
    diagnosis = work.diagnosis
    # From every diagnosis of this problem: one that reads a bare "done" may well forget them.
    listed = work.session.diagnoses.filter(problem_type=problem.type).values_list("other_problems", flat=True)
    if others := dict.fromkeys(other for each in listed for other in each):
        work.hand_off(Reason.OTHER_PROBLEMS, "\n".join(others))
        return
    if work.ticket.is_known_issue:  # Other customers follow it, so only staff may end it.
        work.hand_off(Reason.SOLVED_FOR_ONE)
        return
    message = desk.resolve_with_proof(ticket=work.ticket, body=work.with_preface(PROVEN))
    Interaction.objects.create(session=work.session, kind=Kind.NOTICE, message=message, diagnosis=diagnosis)
    actions.end(session=work.session, status=Status.RESOLVED)


def _go_on(work: Work, conclusion: Conclusion, verdict: Verdict) -> None:
    memory, walk = work.memory, work.walk()
    at = walk and walk.position()
    # A question with branches, or a tool that has not run, is still to be taken.
    if at and at.is_with_customer and not at.step.answers:
        at.leave(StepRecord.Outcome.CHECK_FAILED)
    if conclusion != Conclusion.GO_ON:
        memory.false_claims += 1
        memory.problem.claim_was_disproved = True
        memory.preface.append(NOT_PROVEN[verdict])

    if conclusion == Conclusion.VERIFICATION_FAILED:
        work.hand_off(Reason.VERIFICATION_FAILED)
    elif walk:
        memory.plan = WalkOn()
    elif len(memory.solutions) >= work.turn.budget.solutions:
        work.run_out(Reason.SOLUTIONS_EXHAUSTED)
    else:
        memory.plan = Diagnose()
