"""Flips the kill switch, and ends the sessions that it stops."""

from contextlib import suppress

from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from agents.models import Session
from agents.registry import subject_of
from policies.models import KillSwitch
from support import limits
from support.models import User
from tickets.models import HandoffReason


def set_kill_switch(*, on: bool, reason: str, by: str, actor: User | None = None) -> None:
    """`by` names who or what flipped the switch, for the record."""
    switch = KillSwitch.current()
    switch.on, switch.flipped_by, switch.flipped_at = on, by[:300], timezone.now()
    switch.reason = reason.strip() and limits.clean_text(reason, name="reason", limit=300)
    switch._history_user = actor  # type: ignore[attr-defined]
    switch.save()
    # Ending many sessions takes a while, so every worker must be able to see the switch first.
    transaction.on_commit(end_sessions_if_killed)


def end_sessions_if_killed() -> None:
    """Locks each session in turn, so a step that was committing has finished when this returns."""
    if not KillSwitch.stops_the_ai():
        return
    active = Session.objects.active()
    for session in active.select_related("ticket__product").order_by(F("ticket").asc(nulls_last=True), "id"):
        subject = subject_of(session)
        with transaction.atomic():
            with suppress(ObjectDoesNotExist):  # The customer was erased, and the session with them.
                subject.lock(session)
            if locked := active.select_for_update(no_key=True).filter(pk=session.pk).first():
                locked.ticket = session.ticket  # The lock has just read it afresh.
                # Only a ticket's hand-off is read by staff, for whom the reason is meant.
                detail = KillSwitch.current().reason if locked.ticket_id else ""
                subject.give_up(locked, HandoffReason.KILL_SWITCH, detail)
