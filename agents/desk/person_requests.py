"""Finds a written request for a person with no model, since no session reads a ticket that staff have."""

from agents.chats.transcript import steps_before
from agents.grounding.keywords import wants_person
from agents.models import ChatStep
from tickets.models import Party, Ticket


def was_written(ticket: Ticket) -> bool:
    """The patterns miss some requests. After a hand-back the model reads the messages, and catches those."""
    in_chat = [step.text for step in steps_before(ticket) if step.kind == ChatStep.Kind.CUSTOMER]
    messages = ticket.messages.filter(author_role=Party.CUSTOMER).values_list("body", flat=True)
    return any(map(wants_person, [ticket.subject, *in_chat, *messages]))
