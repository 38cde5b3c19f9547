"""Applies a phase's effects for a draft: what the customer would have been told is left for staff."""

from agents.diagnosis import live
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Escalate, PostNotice, Say
from agents.models import Suggestion
from support.notices import text_of
from tickets.models import HandoffReason


def apply(context: TicketContext, effect: Effect) -> None:
    if isinstance(effect, Say):
        assert effect.diagnosis
        body = text_of(effect.words, context.ticket.language)
        Suggestion.objects.create(
            session=context.session, diagnosis=effect.diagnosis, body=body, citations=effect.citations
        )
        live.apply(context, Escalate(HandoffReason.DRAFTED, ""))
    elif not isinstance(effect, PostNotice):
        live.apply(context, effect)
