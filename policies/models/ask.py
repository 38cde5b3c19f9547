from django.db import models
from simple_history.models import HistoricalRecords

from policies.models.confidence import SHARE
from support.models import Singleton


def _model_for(role: str) -> "models.CharField[str, str]":
    return models.CharField(f"{role}'s model", max_length=100, blank=True)


class AskSettings(Singleton):
    """Help before there is a ticket."""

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

    # Empty means the one in the model settings.
    router_model = _model_for("router")
    supervisor_model = _model_for("supervisor")
    clarifier_model = _model_for("clarifier")
    classifier_model = _model_for("classifier")
    draft_writer_model = _model_for("draft writer")

    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "Ask settings"
