"""What the Ask and chat routes give."""

from typing import Any

from rest_framework import serializers

from agents.chats.transcript import shown_steps
from agents.models import Chat, ChatStep
from tickets.api.serializers import CitationSerializer


class SourceSerializer(CitationSerializer):
    url = serializers.URLField(required=False, help_text="Only for a page from the web.")


class ChatStepSerializer(serializers.ModelSerializer[ChatStep]):
    session_id = serializers.IntegerField(source="chat_id")
    citations = SourceSerializer(many=True)

    class Meta:
        model = ChatStep
        fields = ["id", "session_id", "kind", "text", "citations", "created_at"]


class DraftSerializer(serializers.Serializer):
    subject = serializers.CharField()
    body = serializers.CharField()
    category = serializers.CharField(allow_null=True)
    product = serializers.CharField()


class ChatSerializer(serializers.Serializer):
    session_id = serializers.IntegerField()
    domain = serializers.CharField()
    product = serializers.CharField()
    waiting_for = serializers.ChoiceField(
        Chat.Waiting.values, allow_null=True, help_text="Null while the agent works, and once it has ended."
    )
    prompt_id = serializers.IntegerField(allow_null=True)
    prompt = ChatStepSerializer(allow_null=True)
    draft = DraftSerializer(allow_null=True)
    outcome = serializers.ChoiceField(Chat.Outcome.values, allow_null=True)
    ticket_id = serializers.IntegerField(allow_null=True, help_text="Only ever a ticket of your own.")
    known_issue = serializers.CharField(allow_null=True, help_text="The public title of a linked issue.")
    steps = ChatStepSerializer(many=True)


def describe(chat: Chat) -> dict[str, Any]:
    steps, ticket = list(shown_steps(chat)), chat.ticket
    facts = {
        "session_id": chat.pk,
        "domain": chat.session.agent,
        "product": chat.product.slug,
        "waiting_for": chat.waiting_for or None,
        "prompt_id": chat.prompt_id,
        "prompt": next((step for step in steps if step.pk == chat.prompt_id), None),
        "draft": chat.draft and chat.draft | {"product": chat.product.slug},
        "outcome": chat.outcome or None,
        "ticket_id": ticket.pk if ticket and ticket.requester_id == chat.customer_id else None,
        "known_issue": (ticket and ticket.public_title) or None,
        "steps": steps,
    }
    return ChatSerializer(facts).data


class RouterDecisionSerializer(serializers.Serializer):
    domain = serializers.CharField()
    confidence = serializers.FloatField()
    reason = serializers.CharField()


class AnswerMetadataSerializer(serializers.Serializer):
    kb_resolved = serializers.BooleanField()
    router_decision = RouterDecisionSerializer()
    offer_helpdesk = serializers.BooleanField(help_text="Whether to offer “Get help with this”.")
    offered_domain = serializers.CharField(allow_null=True, help_text="The `domain` to start a chat with.")
    offered_by = serializers.CharField(allow_null=True, help_text="`kb_unresolved` or `llm_router`.")


class AskAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(help_text="In Markdown.")
    citations = CitationSerializer(many=True)
    metadata = AnswerMetadataSerializer()


class SummarySerializer(serializers.Serializer):
    summary = serializers.CharField()


class TicketDraftSerializer(serializers.Serializer):
    draft = DraftSerializer()
