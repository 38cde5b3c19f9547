"""Drives the AI as a worker and a customer would."""

from datetime import timedelta

from django.db.models import F, Min
from django.utils import timezone

from agents.diagnosis.watches.runs import run_watch
from agents.models import Evidence, Problem, Session, ToolCall, Watch
from agents.runner import run_turn
from tickets import actions
from tickets.models import Channel, Party

QUOTE = "Open the tray menu and choose Resume."


def proposal(**changes):
    """What the model might say of the usual ticket and article."""
    return {
        "search_query": None,
        "wants_person": False,
        "reading": "none",
        "summary": "Syncing is paused.",
        "citations": [{"article_key": "sync_paused", "quote": QUOTE}],
        "problem_type": "sync_paused",
        "feature": None,
        "possible_causes": ["Paused from the tray"],
        "other_problems": [],
        "severity": "medium",
        "confidence": 0.9,
        "question": "What colour is the tray icon?",
        "reply": "Choose Resume in the tray menu.",
        "step_answer": None,
        "tool_call": None,
        "lead_in": "",
        "customer_language": None,
    } | changes


def work():
    """Runs turns until none is due."""
    for _ in range(20):
        due = list(Session.objects.claimable().values_list("id", flat=True))
        if not due:
            return
        for session_id in due:
            run_turn(session_id)
    raise AssertionError("The sessions never came to rest.")


def let_pass(seconds):
    earlier = timedelta(seconds=seconds)
    Session.objects.update(due_at=F("due_at") - earlier, lease_until=F("lease_until") - earlier)


def run_watches():
    """Runs each due watch once, at no set pace, and then the turns that follow."""
    for watch in list(Watch.objects.claimable().order_by("priority", "due_at")):
        run_watch(watch, seconds=10)
        work()


def age_watches(seconds):
    """Moves the watches into the past, with the calls and the fixes whose times they are compared with."""
    for model, names in {
        Watch: "due_at lease_until started_at renewed_at",
        ToolCall: "created_at decided_at started_at finished_at",
        Problem: "fixed_at",
        Evidence: "fixed_at",
    }.items():
        model.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in names.split()})


def watch_for(seconds):
    """Lets that long pass for the watches, and runs each of them whenever it falls due."""
    while (due := Watch.objects.aggregate(first=Min("due_at"))["first"]) is not None:
        wait = max((due - timezone.now()).total_seconds(), 1)
        if wait > seconds:
            break
        age_watches(wait)
        run_watches()
        seconds -= wait
    age_watches(seconds)


def write(ticket, body):
    actions.write_as_customer(ticket=ticket, actor=ticket.requester, body=body, channel=Channel.PORTAL)


def reply(ticket, body):
    write(ticket, body)
    work()


def reopen(ticket, body):
    """A reply to a resolved ticket goes to staff unread, as when the AI cannot run."""
    write(ticket, body)
    if ticket.has_unread_reply:
        actions.reopen(ticket=ticket)


def session_of(ticket):
    return ticket.sessions.latest("id")


def outcomes(ticket):
    return [problem.outcome for problem in session_of(ticket).problems.all()]


def resolved_by(ticket):
    ticket.refresh_from_db()
    return ticket.resolved_by


def said_by_ai(ticket):
    return list(ticket.messages.filter(author_role=Party.AI).values_list("body", flat=True))


def handed_off(ticket):
    """The reason, once everything that a hand-off promises is seen to hold."""
    ticket.refresh_from_db()
    session = session_of(ticket)
    assert (session.status, ticket.status, ticket.handler) == ("escalated", "open", "human")
    assert ticket.handoff_reason == session.escalation.reason
    assert session.escalation.summary["problem"]
    notice = ticket.messages.latest("id")
    assert (notice.author_role, notice.internal, notice.mail.state) == ("system", False, "pending")
    return session.escalation.reason
