"""What the Ask and chat routes take."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.grounding.conversation import PromptMessage
from agents.models.domains import HELPDESK
from support import limits
from support.api.inputs import (
    BoundedListField,
    Input,
    ProductField,
    TextField,
    probably_meant,
    refuse_unknown,
)
from tickets.models import Party

MOST_MESSAGES = 200
ROLES = {"user": Party.CUSTOMER, "assistant": Party.AI} | {party.value: party for party in Party}


def as_id(given: object) -> int:
    """Whatever cannot be an id becomes 0, which nothing has."""
    return int(str(given)) if re.fullmatch(r"[0-9]{1,18}", str(given)) else 0


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class IdField(serializers.Field):
    def to_internal_value(self, data: object) -> int:
        if type(data) not in (int, str):
            raise serializers.ValidationError("Give the id as a whole number or a string.")
        return as_id(data)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "object", "additionalProperties": True}]})
class SaidField(serializers.Field):
    def to_internal_value(self, data: object) -> PromptMessage | None:
        given = {"content": data} if isinstance(data, str) else data
        if not isinstance(given, dict):
            raise serializers.ValidationError("A message is a string, or an object with role and content.")
        # It may hold whatever the caller's own records do, but a misspelt `internal` would let a note in.
        refuse_unknown((name for name in given if probably_meant(name, ["internal"])), ["internal"])
        if given.get("internal"):
            return None  # a staff note, which must not end up in a customer's ticket
        role = given.get("role") or given.get("author_role") or Party.CUSTOMER
        if not isinstance(role, str) or role not in ROLES:
            raise serializers.ValidationError(f"The role must be one of {', '.join(ROLES)}.")
        text = given.get("content") or given.get("body") or given.get("text")
        if not text and given.get("attachments"):
            return None
        if not text:
            raise serializers.ValidationError("The message has no content, body or text.")
        text = TextField(name="message", limit=limits.MESSAGE_CHARACTERS).run_validation(text)
        return PromptMessage(ROLES[role], text, is_new=False)


class QuestionSerializer(Input):
    product = ProductField()
    question = TextField(name="question", limit=limits.MESSAGE_CHARACTERS)


class StartSerializer(QuestionSerializer):
    domain = TextField(
        name="domain", limit=50, default=HELPDESK, allow_null=True, help_text="An answer's `offered_domain`."
    )

    def validate_domain(self, domain: str | None) -> str:
        return domain or HELPDESK


class ConversationSerializer(Input):
    product = ProductField()
    messages = BoundedListField(
        child=SaidField(),
        allow_empty=False,
        max_length=MOST_MESSAGES,
        help_text="Oldest first. Each is the customer's text, or an object with `role` and `content`.",
    )

    def validate_messages(self, messages: list[PromptMessage | None]) -> list[PromptMessage]:
        public = [said for said in messages if said]
        # They must fit in one ticket's body, which is the draft when no model can be used.
        if len("\n\n".join(said.text for said in public)) > limits.MESSAGE_CHARACTERS:
            raise serializers.ValidationError(
                f"Together they are over the limit of {limits.MESSAGE_CHARACTERS:,} characters."
            )
        return public


class NewDraftSerializer(Input):
    subject = TextField(name="subject", limit=limits.SUBJECT_CHARACTERS)
    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS)
    category = TextField(name="category", limit=100, required=False, allow_null=True, allow_blank=True)
    product = ProductField(required=False)


class NewIssueSerializer(Input):
    draft = NewDraftSerializer()
    product = ProductField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        products = {attrs.get("product"), attrs["draft"].get("product")} - {None}
        if len(products) != 1:
            raise serializers.ValidationError({"product": "Name one product, in the draft or beside it."})
        return attrs | {"product": products.pop()}


class DraftEditsSerializer(NewDraftSerializer):
    subject = TextField(name="subject", limit=limits.SUBJECT_CHARACTERS, required=False)
    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS, required=False)


class OnAChatSerializer(Input):
    session_id = IdField()


class ReplySerializer(OnAChatSerializer):
    prompt_id = IdField(help_text="From the chat: the prompt that this answers.")
    text = TextField(
        name="reply", limit=limits.MESSAGE_CHARACTERS, default="", allow_blank=True, allow_null=True
    )
    accept = serializers.BooleanField(
        default=None, allow_null=True, help_text="Yes or no to a solution, a web search or a link."
    )

    def validate_text(self, text: str | None) -> str:
        return text or ""


class ConfirmSerializer(OnAChatSerializer):
    draft = DraftEditsSerializer(required=False, allow_null=True, help_text="Only the fields that change.")
