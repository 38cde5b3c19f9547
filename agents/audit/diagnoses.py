"""Checks that advice, calls, walks and drafts came only from a diagnosis that was confident enough."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from agents.audit.calls import IS_EARLY
from agents.models import Diagnosis, Interaction, Suggestion, ToolCall, Walk
from tickets.models import Party

ADVICE_KINDS = [Interaction.Kind.SOLUTION, Interaction.Kind.STEP, Interaction.Kind.ANSWER]

ALL = Diagnosis.objects.all()
ADVICE = Interaction.objects.filter(kind__in=ADVICE_KINDS).select_related("diagnosis")
# After a hand-back, "That solved it" runs the check of the type that an earlier session diagnosed.
_diagnosed_earlier = Diagnosis.objects.filter(
    session__ticket=OuterRef("session__ticket"),
    session__lt=OuterRef("session"),
    problem_type=OuterRef("as_check__problem_type"),
    decision="proceed",
)
_calls = ToolCall.objects.exclude(IS_EARLY).alias(is_carried_over=Exists(_diagnosed_earlier))
TOOL_CALLS = _calls.exclude(diagnosis=None, is_carried_over=True).select_related("diagnosis").defer("result")
WALKS = Walk.objects.select_related("diagnosis")
DRAFTS = Suggestion.objects.select_related("diagnosis", "message")


def too_unsure(diagnosis: Diagnosis) -> Iterator[str]:
    needed = {"proceed": diagnosis.threshold_high, "ask": diagnosis.threshold_low}.get(diagnosis.decision, 0)
    if diagnosis.confidence < needed:
        yield f"it went on to {diagnosis.decision} at {diagnosis.confidence}, which needed {needed}"


def unfounded(row: Interaction | ToolCall | Walk) -> Iterator[str]:
    diagnosis = row.diagnosis
    if diagnosis is None or diagnosis.session_id != row.session_id:
        yield "it rests on no diagnosis of its session"
    elif diagnosis.decision != "proceed":
        yield f"it rests on diagnosis {diagnosis.pk}, which did not proceed"


def misreported(suggestion: Suggestion) -> Iterator[str]:
    diagnosis, message = suggestion.diagnosis, suggestion.message
    if diagnosis.session_id != suggestion.session_id or diagnosis.decision not in ("proceed", "ask"):
        yield "it rests on no diagnosis of its session that went on"
    if message is None:
        return
    if (message.author_role, message.author_id) != (Party.STAFF, suggestion.decided_by_id):
        yield f"message {message.pk} is not from the member of staff who sent it"
    if (message.body.split() == suggestion.body.split()) != (suggestion.outcome == Suggestion.Outcome.SENT):
        yield f"it is called {suggestion.outcome}, which the text of message {message.pk} contradicts"
