"""The button that drafts an article, on the desk's ticket page, and what that page shows of the result."""

from django.db.models import OuterRef, Subquery
from django.db.models.functions import JSONObject

from agents.authoring import actions
from agents.models import ArticleRequest
from support.models import User
from tickets.models import Ticket


def latest_request() -> Subquery:
    """Read with the ticket, so that it costs no query."""
    state = JSONObject(
        ended_at="session__ended_at",
        failure="failure",
        article_id="article_id",
        title="article__title",
        status="article__status",
    )
    requests = ArticleRequest.objects.filter(ticket=OuterRef("pk")).order_by("-pk")
    return Subquery(requests.values(state=state)[:1])


def press(ticket: Ticket, actor: User, argument: str) -> None:
    actions.request_article(ticket=ticket, actor=actor)
