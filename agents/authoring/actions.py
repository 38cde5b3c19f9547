"""Asking for an article, and erasing those that nobody has checked."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents import actions
from agents.domains import AUTHOR
from agents.models import ArticleRequest, Session
from knowledge.models import Article
from support.celery import wake
from support.errors import Conflict, Unavailable
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.models import Event, Message, Party, Ticket
from tickets.models import HandoffReason as Reason


@transaction.atomic
def request_article(*, ticket: Ticket, actor: User) -> ArticleRequest:
    """A second request joins the first, unless that failed or its article has been deleted."""
    access.require_team(actor)
    desk.lock(ticket)
    earlier = ticket.article_requests.select_related("session", "article").last()
    if earlier and (earlier.session.is_active or earlier.article):
        return earlier
    if not ticket.resolved_by:
        raise Conflict("An article is drafted from a solved ticket. Resolve this one first.")
    if not conversation(ticket).exclude(author_role=Party.CUSTOMER).exists():
        raise Conflict("This ticket has no public answer to draft an article from. Notes are never used.")
    match actions.why_stopped(ticket.product_id, agent=AUTHOR):
        case Reason.KILL_SWITCH:
            raise Unavailable("The kill switch is on, so the AI drafts no articles.")
        case Reason.AI_OFF:
            raise Conflict(f"The AI is off for {ticket.product}.")

    session = Session.objects.create(agent=AUTHOR, trigger=Session.Trigger.STAFF, due_at=timezone.now())
    desk.record(ticket, Event.Kind.ARTICLE_ASKED, actor=actor, role=Party.STAFF)
    wake("agents.run_turn", session.pk)
    return ArticleRequest.objects.create(session=session, ticket=ticket, actor=actor)


def conversation(ticket: Ticket) -> QuerySet[Message]:
    return access.public_messages(ticket).exclude(author_role=Party.SYSTEM).exclude(body="")


def erase_drafts_of(customer: User) -> None:
    """Nobody has yet checked these for the customer's details. One that was validated is the product's."""
    drafted = ArticleRequest.objects.filter(ticket__requester=customer).values("article")
    checked = Article.history.filter(id__in=drafted, status=Article.Status.VALIDATED).values("id")
    unchecked = Article.objects.filter(pk__in=drafted, status=Article.Status.DRAFT).exclude(pk__in=checked)
    numbers = list(unchecked.values_list("pk", flat=True))
    Article.objects.filter(pk__in=numbers).delete()
    Article.history.filter(id__in=numbers).delete()
