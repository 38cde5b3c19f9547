"""Ties a written reply to the request for consent that its writer had before them.

Words can decline that action and no other. They never allow one: a mail can be forged or forwarded, and a
model can misread a "yes".
"""

import re
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext

from agents.diagnosis import approvals, notices, pending
from agents.models import CallStatus, Interaction, Session, ToolCall
from support.languages import speaking
from tickets.models import Channel, Message, Party

# A reply that does not say what it answers is taken for a repeat, if the same words declined this recently.
REPEATED_WITHIN = timedelta(minutes=10)

_PLAIN_NO = re.compile(r"(?i)(?:(?P<bare>no|nope)|decline|(?:no|nope|decline),? thank(?:s| you))[.!]*")


def take_reply(
    *, session: Session, message: Message, channel: Channel, seen_at: datetime | None
) -> ToolCall | None:
    """Returns the call that the reply is about, and declines it on a plain no. The caller holds the locks."""
    call = pending.call_awaiting_consent(session.its_ticket)
    if call is None:
        return None
    if seen_at is None and (channel == Channel.MAIL or _repeats_a_refusal(session, message)):
        return None
    seen_at = seen_at or message.created_at
    if seen_at < call.created_at:
        return None
    said_no = _PLAIN_NO.fullmatch(message.body)
    is_about_another_question = said_no and said_no["bare"] and _was_asked_something_else(session, seen_at)
    if is_plain_no(message.body, session.its_ticket.language) and not is_about_another_question:
        approvals.decline_in_words(call=call, session=session)
    return call


def is_plain_no(text: str, language: str) -> bool:
    """The words that the request told them to reply with count too."""
    with speaking(language):
        suggested = gettext(notices.NO_THANKS)
    return bool(_PLAIN_NO.fullmatch(text.strip())) or _bare(text) == _bare(suggested)


def _bare(text: str) -> str:
    return re.sub(r"[\s.,!。、\N{FULLWIDTH EXCLAMATION MARK}]", "", text).casefold()


def _repeats_a_refusal(session: Session, message: Message) -> bool:
    return session.interactions.filter(
        message__body__iexact=message.body,
        call__status=CallStatus.DECLINED,
        call__decided_at__gt=timezone.now() - REPEATED_WITHIN,
    ).exists()


def _was_asked_something_else(session: Session, seen_at: datetime) -> bool:
    said = session.interactions.filter(message__author_role=Party.AI, message__created_at__lte=seen_at)
    return said.values_list("kind", flat=True).last() == Interaction.Kind.QUESTION
