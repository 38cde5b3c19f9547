"""What became of a ticket's latest request for an article."""

from django.db.models import OuterRef, Subquery
from django.db.models.functions import JSONObject

from agents.models import ArticleRequest


def latest_request() -> Subquery:
    """A subquery, so that it is read with the ticket and costs no query of its own."""
    state = JSONObject(
        ended_at="session__ended_at",
        failure="failure",
        article_id="article_id",
        title="article__title",
        status="article__status",
    )
    requests = ArticleRequest.objects.filter(ticket=OuterRef("pk")).order_by("-pk")
    return Subquery(requests.values(state=state)[:1])
