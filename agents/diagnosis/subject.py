"""Tells the runner how to lock a ticket, what to read with it, and how to give up on it."""

from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from agents.diagnosis import actions
from agents.diagnosis.decision import INTERIM
from agents.models import CallStatus, Chat, Diagnosis, Session, ToolCall
from agents.subjects import Subject
from tickets import actions as desk
from tickets.models import Message, Party, Ticket

_written = Message.objects.filter(ticket=OuterRef("ticket"), author_role=Party.CUSTOMER)
_diagnoses = Diagnosis.objects.exclude(decision__in=INTERIM)
_other_tickets = Ticket.objects.filter(
    ~Q(pk=OuterRef("pk")), requester=OuterRef("requester"), product=OuterRef("product")
)


def _lock(session: Session) -> None:
    """Locking forgets the ticket's related rows. The product is kept, which spares the next step a query."""
    ticket = session.its_ticket
    product = ticket.product
    desk.lock(ticket)
    ticket.product = product


def _has_a_change_to_check(session: Session) -> bool:
    """Its check may prove that it worked, which would spare staff the ticket."""
    in_doubt = [CallStatus.STARTED, CallStatus.UNKNOWN]
    return session.tool_calls.filter(read_only=False, status__in=in_doubt).exists()


TICKET = Subject(
    give_up=lambda session, reason, detail: actions.escalate(session=session, reason=reason, detail=detail),
    product_id=lambda session: session.its_ticket.product_id,
    lock=_lock,
    is_worth_another_try=_has_a_change_to_check,
    annotations={
        "last_customer_message_id": Coalesce(Subquery(_written.order_by("-id").values("id")[:1]), 0),
        # Most tickets have none of the following, so each flag spares a step a query.
        "ticket_has_tool_calls": Exists(ToolCall.objects.filter(session__ticket=OuterRef("ticket"))),
        "owes_reports": Exists(ToolCall.objects.filter(session=OuterRef("pk"), is_report_owed=True)),
        "ticket_has_chats": Exists(Chat.objects.filter(ticket=OuterRef("ticket"))),
        "ticket_was_diagnosed": Exists(_diagnoses.filter(session__ticket=OuterRef("ticket"))),
        # A join to the ticket would lock it too, so it is reached by a subquery.
        "customer_has_other_tickets": Exists(
            Ticket.objects.filter(Exists(_other_tickets), pk=OuterRef("ticket"))
        ),
    },
)
