"""Tells the customer, once, what came of each change and of each action that someone allowed.

A call carries `is_report_owed` until its report is stored. While the AI has the ticket, its next message
begins with the report. After that the desk posts it, so no ending can lose it.
"""

from contextlib import suppress
from typing import NamedTuple

from django.db import transaction

from agents.diagnosis import notices
from agents.models import CallStatus, Session, ToolCall
from agents.models.calls import UNSENT
from agents.tools import wording
from support.notices import NoticeKind, Words
from tickets import actions as desk
from tickets.models import Ticket


class Voice(NamedTuple):
    done: NoticeKind
    looked_up: NoticeKind
    failed: NoticeKind
    unknown: NoticeKind
    not_sent: NoticeKind


AI = Voice(notices.I_DID, notices.I_LOOKED_UP, notices.I_FAILED, notices.I_AM_UNSURE, notices.I_DID_NOT)
DESK = Voice(
    notices.WE_DID, notices.WE_LOOKED_UP, notices.WE_FAILED, notices.WE_ARE_UNSURE, notices.WE_DID_NOT
)


def take(session: Session, voice: Voice) -> list[Words]:
    """Returns the reports that are ready, and marks them as given. The caller holds the ticket's lock."""
    owed = session.tool_calls.filter(is_report_owed=True)
    # The tries of a call share its key, and only the last one says what came of it.
    last_tries = {call.idempotency_key: call for call in owed.defer("result")}
    ready = {key: call for key, call in last_tries.items() if call.is_finished}
    if ready:
        owed.filter(idempotency_key__in=ready).update(is_report_owed=False)
    return [_report(call, voice) for call in ready.values()]


def post(session: Session) -> None:
    """Has the desk give the reports of a session that has ended. The caller holds the ticket's lock."""
    if words := take(session, DESK):
        desk.post_notice(ticket=session.its_ticket, body=words)


@transaction.atomic
def post_if_ended(session: Session) -> None:
    """A call's result may arrive after its session's end. The lock waits for an ending that is under way."""
    with suppress(Ticket.DoesNotExist):  # The customer was erased.
        desk.lock(session.its_ticket)
        if Session.objects.filter(pk=session.pk).exclude(ended_at=None).exists():
            post(session)


def sweep() -> None:
    """Gives the reports that a worker did not live to give."""
    ready = ToolCall.objects.filter(is_report_owed=True).exclude(status__in=[*UNSENT, CallStatus.STARTED])
    ended = Session.objects.filter(pk__in=ready.values("session")).exclude(ended_at=None)
    for session in ended.select_related("ticket"):
        post_if_ended(session)


def _report(call: ToolCall, voice: Voice) -> Words:
    """The model cannot cite a change's result, so its links, such as a receipt's, are given here."""
    links = call.links if call.status == CallStatus.SUCCEEDED and not call.read_only else []
    return [wording.quoted(_opening(call, voice)(), call), *links]


def _opening(call: ToolCall, voice: Voice) -> NoticeKind:
    if call.status == CallStatus.SUCCEEDED:
        return voice.looked_up if call.read_only else voice.done
    if call.status == CallStatus.FAILED:
        return voice.failed
    return voice.unknown if call.status == CallStatus.UNKNOWN else voice.not_sent
