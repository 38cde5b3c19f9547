"""What the routes of chats and of single questions have in common."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.grounding.source_links import SourceLinks
from agents.models import ChatStep
from support import limits
from support.api.inputs import Input, ProductField, TextField
from tickets.api.serializers import CitationSerializer, PartSerializer


def as_id(given: object) -> int:
    """Returns 0, which matches no row, for a value that cannot be an id."""
    return int(str(given)) if re.fullmatch(r"[0-9]{1,18}", str(given)) else 0


class QuestionSerializer(Input):
    product = ProductField()
    question = TextField(name="question", limit=limits.MESSAGE_CHARACTERS)


class NewDraftSerializer(Input):
    subject = TextField(name="subject", limit=limits.SUBJECT_CHARACTERS)
    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS)
    category = TextField(name="category", limit=100, required=False, allow_null=True, allow_blank=True)
    product = ProductField(required=False)


class SourceSerializer(CitationSerializer):
    url = serializers.URLField(required=False, help_text="Only for a page from the web.")


class ChatStepSerializer(serializers.ModelSerializer[ChatStep]):
    session_id = serializers.IntegerField(source="chat_id")
    parts = PartSerializer(many=True, help_text="The text, piece by piece. Empty if it holds no notice.")
    citations = serializers.SerializerMethodField()

    class Meta:
        model = ChatStep
        fields = ["id", "session_id", "kind", "text", "parts", "citations", "created_at"]

    @extend_schema_field(SourceSerializer(many=True))
    def get_citations(self, step: ChatStep) -> Any:
        return SourceSerializer(step.citations and SourceLinks(step.chat)(step.citations), many=True).data


class DraftSerializer(serializers.Serializer):
    subject = serializers.CharField()
    body = serializers.CharField()
    category = serializers.CharField(allow_null=True)
    product = serializers.CharField()
