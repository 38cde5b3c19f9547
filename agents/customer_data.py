"""The AI's records of one customer: what their export holds, and their erasure."""

from typing import Any

from django.db.models import Q, QuerySet

from agents.authoring.actions import erase_drafts_of
from agents.chats.transcript import shown_steps
from agents.domains import DRAFTER
from agents.models import ArticleRequest, Chat, Session
from support.models import User
from tickets.records.archive import each_with, fields_of


def export(customer: User) -> dict[str, Any]:
    """Without what was written for staff: the drafting sessions and the hand-offs."""
    sessions = Session.objects.filter(ticket__requester=customer).exclude(agent=DRAFTER)
    sessions = sessions.prefetch_related("diagnoses", "tool_calls", "walks__steps", "walks__version__runbook")
    chats = customer.chats.select_related("session", "product")
    return {
        "sessions": [_session(session) for session in sessions],
        "chats": [_chat(chat) for chat in chats if chat.is_conversation],
        "answers": [_chat(chat) for chat in chats if not chat.is_conversation],
    }


def erase(customer: User) -> None:
    """Locked first, so a step that is committing finishes. A later one finds no session, and stops."""
    sessions = _sessions_of(customer)
    list(sessions.select_for_update().values_list("pk"))
    erase_drafts_of(customer)
    sessions.delete()


def _sessions_of(customer: User) -> QuerySet[Session]:
    authoring = ArticleRequest.objects.filter(ticket__requester=customer).values("pk")
    return Session.objects.filter(
        Q(ticket__in=customer.tickets.all()) | Q(pk__in=customer.chats.values("pk")) | Q(pk__in=authoring)
    )


def _session(session: Session) -> dict[str, Any]:
    return fields_of(session, "id ticket_id status started_at ended_at") | {
        "diagnoses": each_with(
            session.diagnoses.all(),
            "problem_type feature summary severity confidence possible_causes other_problems citations "
            "reading model band decision created_at",
        ),
        "tool_calls": each_with(
            session.tool_calls.all(),
            "tool_key description arguments justification risk status result created_at",
        ),
        "runbooks": [
            {
                "runbook": str(walk.version),
                "outcome": walk.outcome,
                "steps": each_with(walk.steps.all(), "step_id outcome answer created_at"),
            }
            for walk in session.walks.all()
        ],
    }


def _chat(chat: Chat) -> dict[str, Any]:
    return fields_of(chat, "question result draft outcome") | {
        "product": chat.product.name,
        "started_at": chat.session.started_at,
        "steps": each_with(shown_steps(chat), "kind text citations created_at"),
    }
