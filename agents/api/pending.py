"""What a ticket waits for its customer to choose, and the routes that take the choice."""

from typing import Any

from rest_framework import serializers

from agents.diagnosis import pending
from agents.duplicates import offers
from support.api.inputs import Input, TextField
from support.models import User
from tickets.api.views import action_view
from tickets.models import Channel, Ticket


def describe(ticket: Ticket) -> dict[str, Any] | None:
    if not ticket.is_with_ai:
        return None
    if call := pending.call_awaiting_consent(ticket):
        return {
            "type": "consent",
            "id": call.pk,
            "tool": call.tool_key,
            "description": call.description,
            "arguments": call.arguments,
        }
    if record := pending.step_awaiting_answer(ticket):
        step = record.step
        return {"type": "answers", "step": step.id, "question": step.text, "answers": step.labels}
    return None


class AnswerSerializer(Input):
    step = TextField(name="step", limit=100, help_text="From the ticket's `pending`.")
    answer = TextField(name="answer", limit=200, help_text="One of its `answers`.")


def answer(*, ticket: Ticket, actor: User, step: str, answer: str) -> None:
    pending.answer_step(ticket=ticket, actor=actor, step_id=step, label=answer, channel=Channel.API)


class LinkSerializer(Input):
    issue = serializers.IntegerField(help_text="The `id` of the `known_issue` in the ticket's `pending`.")
    accept = serializers.BooleanField()


answer_offer = action_view(
    offers.answer, "Accept or decline a known issue", takes=LinkSerializer, staff_only=False
)
