"""What a turn must know before it goes on. It is read with the session, so each check is one statement."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from agents.models import Session
from policies.models import KillSwitch
from support.models import Product
from tickets.models import Message, Party

_KILL_SWITCH = Exists(KillSwitch.objects.filter(on=True))
_WRITTEN = Message.objects.filter(ticket=OuterRef("ticket"), author_role=Party.CUSTOMER)
_NEWEST_WRITTEN = Subquery(_WRITTEN.order_by("-id").values("id")[:1])


def standing(session: Session) -> QuerySet[Any]:
    """Finds the session only while it is active, and no other worker has claimed it since."""
    product = Product.objects.filter(pk=_ruling_product(session) or 0)
    return Session.objects.filter(pk=session.pk, fence=session.fence, ended_at=None).annotate(
        kill_switch_is_on=_KILL_SWITCH,
        product_mode=Subquery(product.order_by().values("mode")),
        newest_written_id=_NEWEST_WRITTEN,
    )


def _ruling_product(session: Session) -> int | None:
    """The one whose mode may stop the session."""
    if session.is_trial:
        return None  # a trial is how an admin tries a product before it goes live
    if session.writes_article:
        return session.article_request.ticket.product_id
    return (session.ticket or session.chat).product_id
