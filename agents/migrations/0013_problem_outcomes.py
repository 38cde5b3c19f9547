"""Gives each released problem its outcome, and a row to each problem that an open session has yet to reach."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.migrations.exceptions import IrreversibleError
from django.db.models import Exists, OuterRef, Subquery

WAITING = ["await_answer", "await_reply", "await_sign_in", "await_decision"]


def upgrade(apps: Apps, schema_editor: object) -> None:
    Problem, Diagnosis = apps.get_model("agents", "Problem"), apps.get_model("agents", "Diagnosis")
    summaries = Diagnosis.objects.filter(pk=OuterRef("diagnosis")).values("summary")
    Problem.objects.exclude(diagnosis=None).update(summary=Subquery(summaries))
    Problem.objects.filter(phase__in=WAITING).update(is_our_move=False)

    for session in apps.get_model("agents", "Session").objects.filter(ended_at=None, ticket__isnull=False):
        _rename_in_memory(session, "reports_a_change", "must_be_said")
        if session.agent == "diagnosis":
            _queue_what_is_left(Problem, session)

    events = apps.get_model("tickets", "Event").objects.filter(
        ticket=OuterRef("session__ticket"),
        created_at__range=(OuterRef("session__started_at"), OuterRef("session__ended_at")),
    )
    cancelled = Problem.objects.filter(phase="cancelled")
    by_customer = cancelled.filter(Exists(events.filter(kind="resolved", actor_role="customer")))
    by_customer.filter(baseline=None).exclude(fix="").update(phase="confirmed")
    by_customer.filter(baseline__verdict="passed").update(phase="nothing_wrong")
    by_customer.update(phase="withdrawn")
    cancelled.filter(Exists(events.filter(kind="closed", actor_role="system"))).update(phase="silent")
    cancelled.update(phase="handed_off")
    Problem.objects.filter(phase="abandoned").update(phase="withdrawn")


def _queue_what_is_left(Problem: Any, session: Any) -> None:
    """The release would have handed off for these after a proof, or forgotten them."""
    problems = list(session.problems.select_related("baseline").order_by("id"))
    if not problems:
        return
    current = problems[-1].problem_type
    diagnoses = session.diagnoses.filter(problem_type=current) if current else []
    left = [other for diagnosis in diagnoses for other in diagnosis.other_problems]
    for problem in problems[:-1]:
        if problem.baseline and problem.baseline.verdict == "failed" and problem.problem_type != current:
            left.append(problem.summary or problem.problem_type)
    Problem.objects.bulk_create(
        Problem(session=session, phase="queued", summary=summary) for summary in dict.fromkeys(left)
    )


def _rename_in_memory(session: Any, old: str, new: str) -> None:
    if parts := [part for part in session.memory.get("preface", []) if old in part]:
        for part in parts:
            part[new] = part.pop(old)
        session.save(update_fields=["memory"])


def downgrade(apps: Apps, schema_editor: object) -> None:
    """`restore` goes back while the database is empty. An open session would lose its place."""
    Problem = apps.get_model("agents", "Problem")
    if Problem.objects.filter(session__ended_at=None).exists():
        raise IrreversibleError("Some AI sessions are still open. End them first, with the kill switch.")
    Problem.objects.exclude(phase__in=["proven", "handed_off"]).update(phase="cancelled")


class Migration(migrations.Migration):
    dependencies = [("agents", "0012_several_problems"), ("tickets", "0016_leases")]

    operations = [migrations.RunPython(upgrade, downgrade)]
