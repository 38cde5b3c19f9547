"""Drives the AI as a worker and a customer would."""

from datetime import timedelta

from django.db.models import F

from agents.models import Session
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


def write(ticket, body):
    actions.write_as_customer(ticket=ticket, actor=ticket.requester, body=body, channel=Channel.PORTAL)


def reply(ticket, body):
    write(ticket, body)
    work()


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
