from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from support import languages, limits
from support.api.auth import caller
from support.api.inputs import Input, ProductField, TextField
from support.models import User
from tickets import extensions
from tickets.actions.staff import PUBLIC_TITLE_CHARACTERS
from tickets.api.attachments import AttachmentSerializer, WithFiles
from tickets.models import Message, Priority, Ticket

PRIORITIES = {priority.name.lower(): priority for priority in Priority}


class PriorityField(serializers.ChoiceField):
    default_error_messages = {"invalid_choice": f"Choose one of {', '.join(PRIORITIES)}."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(choices=list(PRIORITIES), **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        return PRIORITIES.get(str(data)) or self.fail("invalid_choice")

    def to_representation(self, value: Any) -> str:
        return Priority(value).name.lower()


class TicketSerializer(serializers.ModelSerializer[Ticket]):
    """Only staff are given `assignee`, `handoff_reason` and `identity_confirmed`."""

    STAFF_ONLY = ["assignee", "handoff_reason", "identity_confirmed"]

    product = serializers.CharField(source="product.slug")
    category = serializers.CharField(source="category.name", allow_null=True)
    requester = serializers.EmailField(source="requester.email")
    assignee = serializers.EmailField(source="assignee.email", allow_null=True, required=False)
    priority = PriorityField()

    class Meta:
        model = Ticket
        fields = [
            *["id", "subject", "status", "handler", "resolved_by", "product", "category", "priority"],
            *["requester", "channel", "follows", "public_title", "created_at", "updated_at"],
            *["is_spam", "has_unread_reply", "language"],
            *["assignee", "handoff_reason", "identity_confirmed"],
        ]
        extra_kwargs = {
            "resolved_by": {"allow_null": True},
            "language": {"allow_null": True},
            "public_title": {"allow_null": True},
            "handoff_reason": {"allow_null": True},
            "identity_confirmed": {"required": False},
        }

    def to_representation(self, instance: Ticket) -> dict[str, Any]:
        hidden = [] if caller(self.context["request"]).on_team else self.STAFF_ONLY
        shown = super().to_representation(instance)
        return {name: None if value == "" else value for name, value in shown.items() if name not in hidden}


class TicketDetailSerializer(TicketSerializer):
    pending = serializers.SerializerMethodField()

    class Meta(TicketSerializer.Meta):
        fields = [*TicketSerializer.Meta.fields, "pending"]

    def get_pending(self, ticket: Ticket) -> dict[str, Any] | None:
        return extensions.pending_choice(ticket)


class CitationSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    quote = serializers.CharField()
    help_url = serializers.URLField(
        default=None, allow_null=True, help_text="Its page in the help centre, if it is a public article."
    )


class PartSerializer(serializers.Serializer):
    text = serializers.CharField(help_text="As it was sent.")
    kind = serializers.CharField(default=None, allow_null=True, help_text="Null unless it is a notice.")
    values = serializers.DictField(default=dict)


class MessageSerializer(serializers.ModelSerializer[Message]):
    parts = PartSerializer(many=True, help_text="The body, piece by piece. Empty if it holds no notice.")
    citations = serializers.SerializerMethodField()
    attachments = AttachmentSerializer(many=True)

    class Meta:
        model = Message
        fields = [
            "id",
            "ticket",
            "author_role",
            "body",
            "parts",
            "verbatim",
            "internal",
            "offers_solution",
            "citations",
            "attachments",
            "created_at",
        ]

    @extend_schema_field(CitationSerializer(many=True))
    def get_citations(self, message: Message) -> Any:
        if message.citations and "with_links" not in self.context:  # A list holds one ticket's messages.
            self.context["with_links"] = extensions.source_links(message.ticket)  # type: ignore[index]
        linked = message.citations and self.context["with_links"](message.citations)
        return CitationSerializer(linked, many=True).data


class NewTicketSerializer(Input):
    also_known = ["files"]

    product = ProductField()
    subject = TextField(name="subject", limit=limits.SUBJECT_CHARACTERS)
    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS)
    category = TextField(name="category", limit=100, default=None, allow_null=True, allow_blank=True)
    requester = serializers.EmailField(
        source="caller_email",
        max_length=254,
        default=None,
        allow_null=True,
        help_text="Staff only: the caller's address.",
    )
    language = serializers.CharField(
        max_length=languages.LONGEST_TAG,
        default="",
        allow_blank=True,
        allow_null=True,
        help_text="The customer's, such as de or pt-BR. It counts if the text does not show a language.",
    )

    def validate_language(self, given: str | None) -> str:
        tag = languages.to_tag(given)
        if given and not tag:
            raise serializers.ValidationError("Use a language tag, such as de or pt-BR.")
        return tag

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        product, name = attrs["product"], attrs["category"]
        category = product.category_named(name) if name else None
        if name and category is None:
            known = ", ".join(each.name for each in product.categories.all()) or "none"
            raise serializers.ValidationError(
                {"category": f"{product} has no category “{name}”. It has: {known}."}
            )
        return attrs | {"category": category}


class NewMessageSerializer(Input):
    also_known = ["files"]

    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS)
    internal = serializers.BooleanField(
        default=False, help_text="Staff only: a note that the customer never sees."
    )
    awaits_customer = serializers.BooleanField(
        default=False, help_text="Staff's replies only: remind the customer if they do not answer."
    )
    in_reply_to = serializers.IntegerField(
        default=None,
        allow_null=True,
        help_text="Customers only: the `id` of the newest message that they were shown. "
        "The reply then declines no action that was proposed later.",
    )


class NewTicketWithFilesSerializer(WithFiles, NewTicketSerializer):
    pass


class NewMessageWithFilesSerializer(WithFiles, NewMessageSerializer):
    pass


class AssigneeSerializer(Input):
    assignee = serializers.EmailField(
        allow_null=True, help_text="A team member's address, or null for nobody."
    )

    def validate_assignee(self, email: str | None) -> User | None:
        member = User.objects.team().filter(email=email.lower()).first() if email else None
        if email and member is None:
            raise serializers.ValidationError(f"{email} is not on the team.")
        return member


class KnownIssueSerializer(Input):
    title = TextField(
        name="public title", limit=PUBLIC_TITLE_CHARACTERS, help_text="Any customer may be told it."
    )


class PrioritySerializer(Input):
    priority = PriorityField()
