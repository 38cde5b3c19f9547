"""Gives each released session of the ticket agent its Problem row, from what its JSON memory held."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.migrations.exceptions import IrreversibleError
from django.db.models import Exists, OuterRef, Q

BATCH = 500
DONE_FOR_YOU = "I have done this for you:"


def create_problems(apps: Apps, schema_editor: object) -> None:
    Session, Diagnosis = apps.get_model("agents", "Session"), apps.get_model("agents", "Diagnosis")
    was_diagnosed = Exists(Diagnosis.objects.filter(session=OuterRef("pk")))
    sessions = Session.objects.filter(Q(ended_at=None) | was_diagnosed).order_by("pk")
    sessions = sessions.filter(agent__in=["diagnosis", "draft", "playground"])
    last_id = 0
    while batch := list(sessions.filter(pk__gt=last_id)[:BATCH]):
        _convert(apps, batch)
        last_id = batch[-1].pk


def _convert(apps: Apps, sessions: list[Any]) -> None:
    Session, Problem, Diagnosis, Check, Walk, ToolCall = (
        apps.get_model("agents", name) for name in ["Session", "Problem", "Diagnosis", "Check", "Walk", "ToolCall"]
    )
    diagnoses = Diagnosis.objects.filter(session__in=sessions).only("problem_type").in_bulk()
    check_calls = dict(Check.objects.filter(call__session__in=sessions).values_list("pk", "call"))
    walks = dict(Walk.objects.filter(session__in=sessions).exclude(outcome="abandoned").values_list("session", "pk"))

    problems = []
    for session in [each for each in sessions if each.ticket_id]:  # A playground trial stores no problem.
        memory, old = session.memory, session.memory.get("problem", {})
        problem = Problem(
            session=session,
            walk_id=walks.get(session.pk),
            baseline_id=check_calls.get(old.get("baseline_id")),
            evidence_id=session.evidence_id,
            **_pick(old, "fix", "fixed_at", "claim_was_disproved"),
            **_pick(memory, "questions", "solutions", "false_claims", "unknown_call_id"),
        )
        if diagnosis := diagnoses.get(old.get("diagnosis_id")):
            problem.diagnosis, problem.problem_type = diagnosis, diagnosis.problem_type
        if session.ended_at is None:
            _resume(problem, session, ToolCall.objects.filter(pk=memory.get("call_id")).first())
        elif session.evidence_id:
            problem.phase = "proven"
        else:
            problem.phase = "handed_off" if session.status == "escalated" else "cancelled"
        problems.append(problem)
    Problem.objects.bulk_create(problems)

    # Nothing reads the memory of an ended session, apart from the articles of a draft.
    still_read = [each for each in sessions if each.ended_at is None or each.agent == "draft"]
    for session in still_read:
        session.memory = _new_memory(session)
    Session.objects.bulk_update(still_read, ["memory"])


def _resume(problem: Any, session: Any, call: Any) -> None:
    """Puts an open problem in the phase that does what the release would have done next."""
    plan = session.memory.get("plan", {"do": "diagnose"}) or {"do": None}
    problem.call, problem.held_call_id = call, session.memory.get("held_call_id")
    if plan["do"] == "verify":
        problem.awaits_proof, problem.is_second_try = True, plan["is_second_try"]
        problem.says_fixed, problem.follow_up = plan["says_fixed"], plan["follow_up"]

    if plan["do"] == "diagnose":
        problem.phase = "diagnose"
        # Advice was dropped as outdated while its check was open. The next diagnosis cancels an unsent check.
        if call and call.read_only and call.status in ("approved", "started"):
            call.status, call.started_at = "approved", None
            call.save(update_fields=["status", "started_at"])
        else:
            problem.call = None
    elif session.status == "asking":
        problem.phase = "await_answer"
    elif call and call.status in ("awaiting_consent", "awaiting_approval"):
        problem.phase = "await_decision"
    elif call:
        problem.phase = "call_tool" if call.status == "approved" else "read_result"
    elif plan["do"] == "walk_on" and session.due_at is None:
        problem.phase = "await_sign_in"
    else:
        problem.phase = {None: "await_reply", "verify": "verify"}.get(plan["do"], "prepare_fix")


def _new_memory(session: Any) -> dict[str, Any]:
    old = session.memory
    plan, replies = old.get("plan") or {"do": None}, old.get("replies", [])  # Version 1 kept no replies.
    by_text = {reply["text"]: reply for reply in replies}
    new = _pick(old, "cited", "search_query", "language", "sign_in_link_sent")
    new["grounding_errors"], new["translation"] = old.get("faults", []), plan.get("translation")
    new["preface"] = [
        by_text.get(text, {"text": text, "reports_a_change": text.startswith(DONE_FOR_YOU)})
        for text in old.get("preface", [])
    ]
    if plan["do"] == "offer":
        new["advice"] = by_text.get(plan["solution"], {"text": plan["solution"]})
    if plan["do"] == "use_tool":
        new["wanted_call"] = _pick(plan, "key", "arguments", "justification")
    if replies and session.agent == "draft":
        new["draft_sources"] = replies[-1]["sources"]
    return new


def _pick(source: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: source[name] for name in names if name in source}


def delete_problems(apps: Apps, schema_editor: object) -> None:
    """`restore` goes back while the database is empty. An open session would lose its place."""
    Problem = apps.get_model("agents", "Problem")
    if Problem.objects.filter(session__ended_at=None).exists():
        raise IrreversibleError("Some AI sessions are still open. End them first, with the kill switch.")
    Problem.objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("agents", "0010_problems")]

    operations = [migrations.RunPython(create_problems, delete_problems)]
