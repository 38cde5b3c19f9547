"""Consent to and approval of tool calls, and their expiry. Each action takes its own locks."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.diagnosis import actions, notices
from agents.models import CallStatus, Session, ToolCall
from agents.models.calls import APPROVAL_LIFETIME, AWAITING
from agents.tools import calls, wording
from agents.waking import make_due
from policies.models import KillSwitch, Risk, Tool
from support.errors import Conflict, Forbidden, Unavailable
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.models import Event, Party, Ticket
from tickets.models import HandoffReason as Reason


def visible_calls(user: User) -> QuerySet[ToolCall]:
    """A customer sees only the calls that needed someone's decision."""
    rows = ToolCall.objects.filter(access.on_visible_tickets(user, "session__ticket"))
    rows = rows.select_related("session__ticket")
    return rows if user.on_team else rows.filter(risk__in=[Risk.MEDIUM, Risk.HIGH])


def awaiting_approval(tickets: list[Ticket]) -> QuerySet[ToolCall]:
    """Returns the calls that wait for staff, oldest first."""
    calls = ToolCall.objects.filter(session__ticket__in=tickets, status=CallStatus.AWAITING_APPROVAL)
    return calls.select_related("diagnosis", "session__ticket__requester", "session__ticket__product")


def approve(*, call: ToolCall, actor: User) -> None:
    _decide(call, actor, approved=True)


def reject(*, call: ToolCall, actor: User) -> None:
    _decide(call, actor, approved=False)


DECISIONS = {"approve": approve, "reject": reject}


def decline_in_words(*, call: ToolCall, session: Session) -> None:
    """The customer's reply refuses a call that waits for their consent. The caller holds the locks."""
    call.session = session
    _record_decision(call, session.its_ticket.requester, approved=False)


def sweep() -> None:
    """Ends the wait for each call that has expired, or whose tool was edited."""
    now = timezone.now()
    awaiting = ToolCall.objects.filter(status__in=AWAITING).order_by()
    overdue = awaiting.filter(status=CallStatus.AWAITING_APPROVAL, created_at__lte=now - APPROVAL_LIFETIME)
    current = [tool.fingerprint for tool in Tool.objects.filter(pk__in=awaiting.values("tool"))]
    for call in (overdue | awaiting.exclude(fingerprint__in=current)).select_related("session__ticket"):
        _cancel_if_expired_or_edited(call)
    # No turn will ever come back to a call whose session ended while it was out, or to a watch's.
    long_ago = now - 8 * Session.LEASE
    of_a_watch = Q(source=ToolCall.Source.WATCH)
    is_lost = (of_a_watch & Q(started_at__lt=long_ago)) | (~of_a_watch & Q(session__ended_at__lt=long_ago))
    orphans = ToolCall.objects.filter(is_lost, status=CallStatus.STARTED)
    orphans.update(status=CallStatus.UNKNOWN, error="The worker stopped during the call.")


def _decide(call: ToolCall, actor: User, *, approved: bool) -> None:
    ticket = call.session.its_ticket
    is_consent = call.risk == Risk.MEDIUM
    if is_consent and actor.pk != ticket.requester_id:
        raise Forbidden("Only the customer may consent to this.")
    if not is_consent and not actor.may_approve:
        raise Forbidden(_("Only staff with the approval permission may decide this."))
    if not is_consent and not access.may_approve_on(actor, ticket):
        raise Forbidden("This is your own ticket, so a colleague must decide.")
    if KillSwitch.stops_the_ai():
        raise Unavailable(_("The AI is stopped, so this action will not run."))
    _cancel_if_expired_or_edited(call)

    with transaction.atomic():
        session = _lock(call)
        if session is None or not call.is_awaiting:
            if is_consent:
                raise Conflict(_("This action no longer waits for a decision."))
            raise Conflict(
                f"This action no longer waits for a decision: {call.get_status_display().lower()}."
            )
        # A mail from elsewhere may have put their identity in doubt since the request.
        if is_consent and not ticket.is_strangers_word:
            desk.confirm_identity(ticket=ticket, actor=actor)
        _record_decision(call, actor, approved=approved)
        if call.status == CallStatus.REJECTED:
            detail = f"{actor} rejected {wording.for_staff(call)}."
            actions.escalate(session=session, reason=Reason.APPROVAL_REJECTED, detail=detail, actor=actor)
        else:
            make_due(session=session)


def _record_decision(call: ToolCall, actor: User, *, approved: bool) -> None:
    is_consent = call.risk == Risk.MEDIUM
    refusal = CallStatus.DECLINED if is_consent else CallStatus.REJECTED
    call.status = CallStatus.APPROVED if approved else refusal
    call.decided_by, call.decided_at = actor, timezone.now()
    call.decider_could_approve = actor.may_approve
    call.is_report_owed = approved
    call.save()
    desk.record_decision(
        ticket=call.session.its_ticket,
        kind=Event.Kind.APPROVED if approved else Event.Kind.REJECTED,
        action=wording.for_staff(call),
        actor=actor,
        role=Party.CUSTOMER if is_consent else Party.STAFF,
    )
    if is_consent:
        line = (notices.ALLOWED if approved else notices.DECLINED)(action=wording.in_markdown(call))
        desk.leave_line(ticket=call.session.its_ticket, body=line, verbatim=call.shown_arguments)


@transaction.atomic
def _cancel_if_expired_or_edited(call: ToolCall) -> None:
    session = _lock(call)
    if session is None or not call.is_awaiting:
        return
    if call.status == CallStatus.AWAITING_APPROVAL and call.expires_at <= timezone.now():
        calls.cancel(call, "Nobody decided within 72 hours.", status=CallStatus.EXPIRED)
        detail = f"{wording.for_staff(call)} did not run."
        actions.escalate(session=session, reason=Reason.APPROVAL_EXPIRED, detail=detail)
    elif call.tool_was_edited:
        calls.cancel(call, "The tool was edited.")
        make_due(session=session)


def _lock(call: ToolCall) -> Session | None:
    """Locks and returns the call's session if it is still active, and reloads the call."""
    ticket = call.session.its_ticket
    desk.lock(ticket)
    session = actions.active_session(ticket)
    call.refresh_from_db()
    if session is None or session.pk != call.session_id:
        return None
    call.session = session
    return session
