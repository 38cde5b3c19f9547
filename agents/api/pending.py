"""What a ticket waits for its customer to choose, and the routes that take the choice."""

from typing import Any

from rest_framework import serializers

from agents.api.serializers import as_id
from agents.diagnosis import pending
from agents.duplicates import offers
from support.api.inputs import Input, TextField
from support.errors import Refused
from support.models import User
from tickets.api.views import action_view
from tickets.models import Channel, Ticket

DONE_STEP = "message:"
LONGEST_STEP = 320  # A step's id has up to 300 characters, and its version's id may follow it.


def describe(ticket: Ticket) -> dict[str, Any] | None:
    if not ticket.is_with_ai:
        return None
    if call := pending.call_awaiting_consent(ticket):
        return {
            "type": "consent",
            "id": call.pk,
            "tool": call.tool_key,
            "description": call.customers_action,
            "arguments": call.customers_arguments,
        }
    if record := pending.step_awaiting_answer(ticket):
        name, text = pending.button_name(record), record.shown_text
        return {"type": "answers", "step": name, "question": text, "answers": record.shown_labels}
    if advice := pending.advice_awaiting_done(ticket):
        # It has the shape of a question, so a client that can show those can show it too.
        question = {"step": f"{DONE_STEP}{advice.pk}", "question": advice.body, "answers": [pending.DONE]}
        return {"type": "answers", **question, "message": advice.pk}
    return None


class AnswerSerializer(Input):
    step = TextField(
        name="step", source="step_id", limit=LONGEST_STEP, help_text="From the ticket's `pending`."
    )
    answer = TextField(name="answer", source="label", limit=200, help_text="One of its `answers`.")


class LinkSerializer(Input):
    issue = serializers.IntegerField(help_text="The `id` of the `known_issue` in the ticket's `pending`.")
    accept = serializers.BooleanField()


def _answer(*, ticket: Ticket, actor: User, step_id: str, label: str) -> None:
    message_id = as_id(step_id.removeprefix(DONE_STEP)) if step_id.startswith(DONE_STEP) else 0
    if not message_id:
        pending.answer_step(ticket=ticket, actor=actor, step_id=step_id, label=label, channel=Channel.API)
    elif label.casefold() == pending.DONE.casefold():
        pending.report_done(ticket=ticket, actor=actor, message_id=message_id, channel=Channel.API)
    else:
        raise Refused(f"The only answer to this is: {pending.DONE}.")


answer = action_view(_answer, "Give one of the `pending` answers", takes=AnswerSerializer, staff_only=False)
answer_offer = action_view(
    offers.answer, "Accept or decline a known issue", takes=LinkSerializer, staff_only=False
)
