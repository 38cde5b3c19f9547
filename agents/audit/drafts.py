"""That a draft was fit to suggest, and that its record says what staff did."""

from collections.abc import Iterator

from django.db.models import QuerySet

from agents.models import Suggestion
from tickets.models import Party


def suggestions() -> QuerySet[Suggestion]:
    return Suggestion.objects.select_related("diagnosis", "message")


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
