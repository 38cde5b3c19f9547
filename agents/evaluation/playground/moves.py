"""Starts and ends trials. The caller has a transaction, and holds the lock of a session that ends."""

from typing import Any

from django.db.models import Count, F, Sum
from django.utils import timezone

from agents.diagnosis import handoff
from agents.diagnosis.decision import could_proceed
from agents.diagnosis.subject import TICKET
from agents.evaluation.cases import UNSCORED_REASONS
from agents.models import CaseResult, CaseRun, SavedCase, Session, Status, Trial
from agents.models.domains import PLAYGROUND
from agents.subjects import Subject
from agents.waking import create_due_session, wake_session
from tickets.models import HandoffReason as Reason

FAILURES_IN_A_ROW = 3
_STOPS_A_RUN = {Reason.KILL_SWITCH, Reason.BUDGET_EXHAUSTED}


def start(trial: Trial) -> Trial:
    trial.session = create_due_session(agent=PLAYGROUND, trigger=Session.Trigger.STAFF)
    trial.save()
    wake_session(trial.pk)
    return trial


def start_next_case(run: CaseRun) -> None:
    """Cases join the back of the queue one at a time, so a run holds one thread and tickets go between."""
    waiting, broken = run.results.filter(decision="").select_related("case"), SavedCase.objects.broken()
    result = waiting.first()
    if result and broken.filter(pk=result.case_id).exists():  # Its article has gone since the run began.
        waiting.filter(case__in=broken.values("pk")).delete()
        result = waiting.first()
    if result:
        case = result.case
        start(Trial(product=case.product, category=case.category, text=case.text, run=run, result=result))
    else:
        end_run(run)


def end_run(run: CaseRun, why: str = "") -> None:
    CaseRun.objects.filter(pk=run.pk, ended_at=None).update(ended_at=timezone.now(), stopped_because=why)


def finish(session: Session, findings: dict[str, Any]) -> None:
    """`findings` has the diagnosis, and what would follow from it."""
    diagnosis, citations = findings["diagnosis"], findings["diagnosis"]["citations"]
    if trial := _end(session, findings):
        CaseResult.objects.filter(trial=trial).update(
            model=diagnosis["model"],
            confidence=diagnosis["confidence"],
            cited=citations[0]["key"] if citations else "",
            grounded=could_proceed(citations, diagnosis["grounding_faults"]),
            decision=diagnosis["decision"],
            retrieved=diagnosis["retrieved"],
            judged_at=timezone.now(),
        )
        _continue_run(trial)


def _give_up(session: Session, reason: Reason, detail: str) -> None:
    """The trial came to no diagnosis, so a real ticket would have gone to staff."""
    trial = _end(session, {"effects": handed_off(reason, detail)})
    if trial is None:
        return
    why = f"{reason.label}. {detail}".strip()
    if trial.run and reason in _STOPS_A_RUN:
        end_run(trial.run, why)
    else:
        failure = why if reason in UNSCORED_REASONS else ""
        CaseResult.objects.filter(trial=trial).update(decision="escalate", failure=failure)
    _continue_run(trial)


# No product's mode stops it: a trial is how an admin tries a product before it goes live.
TRIAL = Subject(give_up=_give_up, product_id=lambda session: None, annotations=TICKET.annotations)


def cancel(session: Session) -> None:
    """Ends a trial whose run was stopped, or whose case or product has been deleted."""
    if trial := _end(session, {}):
        _continue_run(trial)


def handed_off(reason: Reason, detail: str, language: str = "") -> list[dict[str, Any]]:
    return [
        {"kind": "hand_off", "reason": reason.label, "detail": detail},
        {"kind": "message", "body": handoff.notice(reason).in_language(language)},
    ]


def _end(session: Session, findings: dict[str, Any]) -> Trial | None:
    session.move_to(Status.CANCELLED)  # It has resolved nothing, and handed nothing to staff.
    session.memory = {}
    session.save()
    Trial.objects.filter(session=session).update(findings=findings)
    return Trial.objects.filter(session=session).select_related("run").first()


def _continue_run(trial: Trial) -> None:
    """Runs in the transaction that ends a case, so that no crash leaves a run with nothing due."""
    if trial.run is None:
        return
    used = trial.session.model_calls.aggregate(calls=Count("id"), tokens=Sum("budget_tokens", default=0))
    run = CaseRun.objects.filter(pk=trial.run.pk)
    run.update(model_calls=F("model_calls") + used["calls"], tokens=F("tokens") + used["tokens"])
    trial.delete()  # Its session stays, so that its tokens count toward the daily cap.

    latest = trial.run.results.exclude(decision="").order_by("-id")[:FAILURES_IN_A_ROW]
    failures = [result.failure for result in latest if result.failure]
    if len(failures) == FAILURES_IN_A_ROW:
        end_run(trial.run, f"{FAILURES_IN_A_ROW} cases in a row failed. {failures[0]}")
    elif run.filter(ended_at=None).exists():
        start_next_case(trial.run)
