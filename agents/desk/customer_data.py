"""The AI's records of one customer: what their export holds, and their erasure."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agents.authoring.actions import erase_drafts_of
from agents.insights import counters
from agents.models import (
    ArticleRequest,
    Chat,
    Diagnosis,
    Session,
    StepRecord,
    ToolCall,
    TranslationRequest,
    Watch,
)
from agents.models.domains import DRAFTER
from policies.models import Risk
from support.models import User
from tickets import access
from tickets.records.archive import each_with, fields_of

STAFFS_STEPS = ("if", "hand_off")  # Even the id and the branch would say what staff have decided of them.
STRANGERS_CHATS_KEPT = timedelta(days=90)


def export(customer: User) -> dict[str, Any]:
    """Leaves out what is for staff: drafting sessions, hand-offs, tools' results and the model's reasons."""
    sessions = Session.objects.filter(ticket__in=access.own_tickets(customer)).exclude(agent=DRAFTER)
    sessions = sessions.prefetch_related("diagnoses", "tool_calls", "walks__steps", "walks__version__runbook")
    watches = Watch.objects.filter(problem__session__in=sessions)
    chats = _chats_of(customer).select_related("session", "product")
    return {
        "sessions": [_session(session) for session in sessions],
        "watches": [_watch(watch) for watch in watches.select_related("problem__session").order_by("id")],
        "chats": [_chat(chat) for chat in chats if chat.is_conversation],
        "answers": [_chat(chat) for chat in chats if not chat.is_conversation],
    }


def erase(customer: User) -> None:
    sessions = _sessions_of(customer)
    _prepare_to_delete(sessions)
    erase_drafts_of(customer)
    sessions.delete()


@transaction.atomic
def delete_strangers_chats() -> None:
    """Nobody can ask for these to be erased, because no address leads to them."""
    long_ago = timezone.now() - STRANGERS_CHATS_KEPT
    old = Chat.objects.filter(customer__is_stranger=True, ticket=None, updated_at__lt=long_ago)
    if ids := list(old.values_list("pk", flat=True)[:500]):
        sessions = Session.objects.filter(pk__in=ids)
        _prepare_to_delete(sessions)
        sessions.delete()


def _prepare_to_delete(sessions: QuerySet[Session]) -> None:
    """Locks the sessions first, so a step that is committing finishes. A later one finds none, and stops."""
    list(sessions.select_for_update().values_list("pk"))
    counters.keep_counts_of(sessions)


def _chats_of(customer: User) -> QuerySet[Chat]:
    """The chat behind a ticket that a stranger left for them is theirs too."""
    left_for_them = customer.tickets.exclude(left_by=None)
    return Chat.objects.filter(Q(customer=customer) | Q(ticket__in=left_for_them, customer__is_stranger=True))


def _sessions_of(customer: User) -> QuerySet[Session]:
    translating = TranslationRequest.objects.filter(ticket__requester=customer).values("pk")
    authoring = ArticleRequest.objects.filter(ticket__requester=customer).values("pk")
    # The stranger who left their address may well be them, and has often asked the same thing before.
    loose = Chat.objects.filter(customer__in=customer.tickets.values("left_by"), ticket=None)
    chats = Q(pk__in=_chats_of(customer).values("pk")) | Q(pk__in=loose.values("pk"))
    return Session.objects.filter(
        Q(ticket__in=customer.tickets.all()) | chats | Q(pk__in=authoring) | Q(pk__in=translating)
    )


def _session(session: Session) -> dict[str, Any]:
    calls = session.tool_calls.all()
    first_result = min((call.created_at for call in calls if call.result is not None), default=None)
    return fields_of(session, "id ticket_id status started_at ended_at") | {
        "diagnoses": [_diagnosis(diagnosis, first_result) for diagnosis in session.diagnoses.all()],
        "tool_calls": [_call(call) for call in calls],
        "runbooks": [
            {
                "runbook": str(walk.version),
                "outcome": walk.outcome,
                "steps": [_step(record) for record in walk.steps.all() if record.kind not in STAFFS_STEPS],
            }
            for walk in session.walks.all()
        ],
    }


def _diagnosis(diagnosis: Diagnosis, first_result: datetime | None) -> dict[str, Any]:
    """Once the model has read a tool's result, its own words may repeat it."""
    may_repeat_a_result = first_result is not None and diagnosis.created_at > first_result
    return fields_of(diagnosis, "problem_type severity created_at") | {
        "summary": None if may_repeat_a_result else diagnosis.summary
    }


def _call(call: ToolCall) -> dict[str, Any]:
    """As in the API, a customer gets no result, and the arguments only of a call that needed a decision."""
    needed_a_decision = call.risk in (Risk.MEDIUM, Risk.HIGH)
    return fields_of(call, "tool_key description risk status created_at") | {
        "summary": call.summary if needed_a_decision or not call.read_only else None,
        "arguments": call.customers_arguments if needed_a_decision else None,
    }


def _step(record: StepRecord) -> dict[str, Any]:
    """An option is given by its label, as the customer saw it."""
    return fields_of(record, "step_id outcome quote due_at created_at") | {"answer": record.given}


def _watch(watch: Watch) -> dict[str, Any]:
    problem = watch.problem
    about = {"ticket_id": problem.session.ticket_id, "problem_type": problem.problem_type}
    return about | fields_of(watch, "started_at due_at result")


def _chat(chat: Chat) -> dict[str, Any]:
    return fields_of(chat, "question result draft outcome") | {
        "product": chat.product.name,
        "started_at": chat.session.started_at,
        "steps": each_with(chat.shown_steps(), "kind text parts citations created_at"),
    }
