"""Requests an article from the AI, and erases the drafts that nobody has checked."""

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import JSONObject

from agents.models import ArticleRequest, Session
from agents.models.domains import AUTHOR
from agents.runner import stop_reasons
from agents.waking import create_due_session, wake_session
from knowledge.models import Article
from support.errors import Conflict
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.models import Event, Message, Party, Ticket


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
    if reason := stop_reasons.why_stopped(ticket.product_id, agent=AUTHOR):
        raise stop_reasons.refusal(reason, ticket.product)

    session = create_due_session(agent=AUTHOR, trigger=Session.Trigger.STAFF)
    desk.record(ticket, Event.Kind.ARTICLE_ASKED, actor=actor, role=Party.STAFF)
    wake_session(session.pk)
    return ArticleRequest.objects.create(session=session, ticket=ticket, actor=actor)


def latest_request() -> Subquery:
    """Annotates a ticket with what became of its latest request for an article, at no extra query."""
    state = JSONObject(
        ended_at="session__ended_at",
        failure="failure",
        article_id="article_id",
        title="article__title",
        status="article__status",
    )
    requests = ArticleRequest.objects.filter(ticket=OuterRef("pk")).order_by("-pk")
    return Subquery(requests.values(state=state)[:1])


def conversation(ticket: Ticket) -> QuerySet[Message]:
    return access.public_messages(ticket).exclude(author_role=Party.SYSTEM).exclude(body="")


def erase_drafts_of(customer: User) -> None:
    """A draft may hold the customer's details. An article that was ever validated has been checked."""
    drafted = ArticleRequest.objects.filter(ticket__requester=customer).values("article")
    checked = Article.history.filter(id__in=drafted, status=Article.Status.VALIDATED).values("id")
    unchecked = Article.objects.filter(pk__in=drafted, status=Article.Status.DRAFT).exclude(pk__in=checked)
    ids = list(unchecked.values_list("pk", flat=True))
    Article.objects.filter(pk__in=ids).delete()
    Article.history.filter(id__in=ids).delete()
