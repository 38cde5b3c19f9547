"""How the customer found the help: good or bad, with a comment if they like."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from support import limits
from support.errors import Conflict, Refused
from support.models import User
from tickets import access, notices
from tickets.actions.automatic import post_notice
from tickets.actions.core import change, check_write_rate, lock
from tickets.models import Event, Party, Rating, RatingRequest, Status, Ticket

COMMENT_CHARACTERS = 2000
ASK_AFTER = timedelta(hours=1)  # time enough to say that it is not resolved
ASK_UNTIL = timedelta(days=3)  # so that switching it on mails nobody about an old ticket


@transaction.atomic
def rate(*, ticket: Ticket, actor: User, score: str, comment: str | None = None) -> None:
    """Replaces an earlier rating. With no comment given, the earlier one stays unless it is outdated."""
    access.require_requester(actor, ticket)
    if score not in Rating.Score.values:
        raise Refused(_("Choose good or bad."))
    given = {"score": score}
    if comment is not None:
        given["comment"] = comment.strip() and limits.clean_text(
            comment, name=pgettext("a form's field", "comment"), limit=COMMENT_CHARACTERS
        )
    check_write_rate(actor)
    lock(ticket)
    if ticket.is_spam:
        raise Conflict(_("This ticket was set aside as spam, so there is no help to rate."))
    if not ticket.is_finished:
        raise Conflict(_("This ticket is still open. You can rate it once it is resolved or closed."))
    Rating.objects.filter(ticket=ticket, is_outdated=True).delete()
    if not Rating.objects.filter(ticket=ticket, **given).exists():
        Rating.objects.update_or_create(ticket=ticket, defaults={**given, "rated_at": timezone.now()})
        detail = f"as {score}, with a comment" if given.get("comment") else f"as {score}"
        change(ticket, Event.Kind.RATED, actor=actor, role=Party.CUSTOMER, detail=detail)


def ask_due() -> None:
    """When staff resolve a ticket, no other mail tells its customer so or carries the link."""
    now = timezone.now()
    resolutions = Event.objects.filter(ticket=OuterRef("pk"), kind=Event.Kind.RESOLVED)
    by_staff = resolutions.filter(actor_role=Party.STAFF, actor__isnull=False, created_at__gt=now - ASK_UNTIL)
    # Nobody is mailed about imported history that staff only tidied away.
    live_messages = access.public_messages(OuterRef("pk")).exclude(source__is_history=True)
    due = Ticket.objects.filter(
        Exists(by_staff),
        Exists(live_messages),
        Q(rating=None) | Q(rating__is_outdated=True),
        status=Status.RESOLVED,
        resolved_by=Party.STAFF,
        updated_at__range=(now - ASK_UNTIL, now - ASK_AFTER),
        product__ask_for_rating=True,
        requester__is_active=True,
        rating_request=None,
        has_unread_reply=False,
    )
    for ticket in list(due.order_by("id")):
        with transaction.atomic():
            lock(ticket)
            if due.filter(pk=ticket.pk).exists():  # a reply, or another worker, may have come first
                RatingRequest.objects.create(ticket=ticket)
                # Mail on a finished ticket carries the links.
                post_notice(ticket=ticket, body=notices.RESOLVED_BY_STAFF())
