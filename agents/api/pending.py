"""What a ticket waits for its customer to choose, and the routes that take the choice."""

from functools import partial
from typing import Any

from rest_framework import serializers

from agents.diagnosis import pending
from agents.duplicates import offers
from support.api.inputs import Input, TextField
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
    step = TextField(name="step", source="step_id", limit=100, help_text="From the ticket's `pending`.")
    answer = TextField(name="answer", source="label", limit=200, help_text="One of its `answers`.")


class LinkSerializer(Input):
    issue = serializers.IntegerField(help_text="The `id` of the `known_issue` in the ticket's `pending`.")
    accept = serializers.BooleanField()


_answer_step = partial(pending.answer_step, channel=Channel.API)
answer = action_view(_answer_step, "Answer a runbook's question", takes=AnswerSerializer, staff_only=False)
answer_offer = action_view(
    offers.answer, "Accept or decline a known issue", takes=LinkSerializer, staff_only=False
)
