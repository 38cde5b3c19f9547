"""The settings that hold for the whole installation."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from simple_history.models import HistoricalRecords

from policies.models.confidence import SHARE
from support.models import Singleton


class ModelSettings(Singleton):
    class Effort(models.TextChoices):
        LOW = "low"
        MEDIUM = "medium"
        HIGH = "high"

    model = models.CharField(
        max_length=100,
        default="claude-sonnet-5-6",
        help_text="A model id, such as claude-sonnet-5-6, claude-opus-5-6 or claude-haiku-5-5.",
    )
    effort = models.CharField(
        max_length=10,
        choices=Effort,
        default=Effort.MEDIUM,
        blank=True,
        help_text="How much the model thinks before it answers. Leave empty for the model's own default.",
    )
    max_output_tokens = models.PositiveIntegerField(
        default=8000, validators=[MinValueValidator(1000)], help_text="For one call, thinking included."
    )
    sees_screenshots = models.BooleanField(
        "show screenshots to the model",
        default=False,
        help_text="Attached images cannot be redacted: a password or card number in one reaches Anthropic.",
    )
    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "model settings"


class Budget(Singleton):
    """Hard caps, checked before each step. Past one, the ticket goes to staff."""

    model_calls = models.PositiveIntegerField("model calls a session", default=30)
    tool_calls = models.PositiveIntegerField(
        "tool calls a session", default=10, help_text="Those that the model proposes, refused ones included."
    )
    tokens = models.PositiveIntegerField(
        "tokens a session", default=200_000, help_text="The provider's counts, with cache reads at a tenth."
    )
    solutions = models.PositiveSmallIntegerField("solutions a problem", default=2)
    call_seconds = models.PositiveSmallIntegerField(
        "seconds a call", default=60, validators=[MinValueValidator(1)]
    )
    turn_seconds = models.PositiveSmallIntegerField(
        "seconds of work a turn",
        default=180,
        validators=[MinValueValidator(1)],
        help_text="Waiting for a customer or for a retry does not count.",
    )
    retry_seconds = models.PositiveSmallIntegerField(
        "seconds to wait out an outage",
        default=120,
        help_text="How long a ticket's turn keeps trying while the model is overloaded or out of reach.",
    )
    daily_sessions = models.PositiveIntegerField(
        "sessions a customer a day", default=20, help_text="In any 24 hours."
    )
    daily_tokens = models.PositiveBigIntegerField(
        "tokens a day",
        null=True,
        blank=True,
        help_text="For the whole installation, in any 24 hours. Optional.",
    )
    watch_calls = models.PositiveSmallIntegerField(
        "background checks a second",
        default=5,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="For each product, over all workers. Checks past this wait their turn.",
    )
    history = HistoricalRecords()


class KillSwitch(Singleton):
    on = models.BooleanField(
        "stop the AI",
        default=False,
        help_text="Active sessions end and all tickets go to staff. The desk and portal keep working.",
    )
    reason = models.CharField(max_length=300, blank=True)
    flipped_by = models.CharField(max_length=300, editable=False)
    flipped_at = models.DateTimeField(null=True, editable=False)
    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "kill switch"

    @classmethod
    def stops_the_ai(cls) -> bool:
        return settings.HELPDESK_AGENT_KILL_SWITCH or cls.current().on


def _model_for(role: str) -> "models.CharField[str, str]":
    return models.CharField(f"{role}'s model", max_length=100, blank=True)


class AskSettings(Singleton):
    """Settings for the help that a customer gets before there is a ticket."""

    router_enabled = models.BooleanField(
        default=False, help_text="A model call before each answer picks the agent that suits the question."
    )
    router_floor = models.FloatField(
        default=0.6, validators=SHARE, help_text="At or above this confidence, the router's pick is offered."
    )
    web_search = models.BooleanField(default=False, help_text="Each search needs the customer's consent.")
    web_domains = models.JSONField(default=list, blank=True, help_text="One on each line. Empty allows any.")

    steps = models.PositiveSmallIntegerField("supervisor steps a chat", default=8)
    questions = models.PositiveSmallIntegerField("clarifying questions a chat", default=2)
    tool_uses = models.PositiveSmallIntegerField("uses of each read tool a chat", default=2)
    tokens = models.PositiveIntegerField("tokens a chat", default=50_000)
    daily_chats = models.PositiveIntegerField("chats a customer a day", default=10)
    daily_answers = models.PositiveIntegerField(
        "answers, summaries and drafts a customer a day",
        default=100,
        help_text="Past this they use no model.",
    )
    stranger_daily = models.PositiveIntegerField("uses a stranger a day", default=10)
    stranger_network_daily = models.PositiveIntegerField(
        "uses a network address a day", default=40, help_text="An office's visitors may all share one."
    )
    all_strangers_daily = models.PositiveIntegerField(
        "uses by all strangers a day", default=200, help_text="With 0, strangers never reach the model."
    )

    # An empty field means the model in ModelSettings.
    router_model = _model_for("router")
    supervisor_model = _model_for("supervisor")
    clarifier_model = _model_for("clarifier")
    classifier_model = _model_for("classifier")
    draft_writer_model = _model_for("draft writer")

    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "Ask settings"
