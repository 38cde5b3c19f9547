"""A mark's buttons on the desk's ticket page, and the search for the right article."""

from django.db.models import Case, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.evaluation.calibration import actions
from agents.models import Diagnosis, Mark
from knowledge.models import Article
from support.errors import Refused
from support.models import SignedInRequest, User
from tickets import access
from tickets.access import team_only
from tickets.desk.sidebar import sidebar_for
from tickets.models import Ticket
from tickets.pages import posted_number

MOST_ARTICLES = 6
SEARCH_CHARACTERS = 200


@team_only
def right_article(request: SignedInRequest, ticket_id: int, diagnosis_id: int) -> HttpResponse:
    """The ticket's side panel loads its list of articles from this page."""
    ticket = access.get_ticket(request.user, ticket_id)
    diagnosis = _diagnosis(ticket, diagnosis_id)
    words = request.GET.get("q", "")[:SEARCH_CHARACTERS]
    cited = actions.keys_now(diagnosis, [citation["key"] for citation in diagnosis.citations[:1]])
    articles = _articles(ticket).exclude(key__in=cited)
    for word in words.split():
        articles = articles.filter(Q(title__icontains=word) | Q(key__icontains=word))
    keys = actions.keys_now(diagnosis, diagnosis.retrieved)
    retrieved = [When(key=key, then=rank) for rank, key in enumerate(keys)]
    articles = articles.order_by(Case(*retrieved, default=len(retrieved)), "title")
    context = {
        "ticket": ticket,
        "diagnosis": diagnosis,
        "words": words,
        "articles": articles.only("title")[:MOST_ARTICLES],
        **sidebar_for(request.user),
    }
    return render(request, "agents/right_article.html", context)


def press(ticket: Ticket, actor: User, argument: str) -> None:
    """`argument` holds the diagnosis, the event of the mark on the page, and the verdict: `7:0:right`."""
    access.require_team(actor)
    diagnosis_id, _, rest = argument.partition(":")
    event_id, _, said = rest.partition(":")
    diagnosis, seen = _diagnosis(ticket, posted_number(diagnosis_id)), posted_number(event_id)
    if said == "clear":
        actions.unmark(diagnosis=diagnosis, actor=actor, seen=seen)
    elif said in Mark.Verdict.values:
        actions.mark(diagnosis=diagnosis, actor=actor, verdict=Mark.Verdict(said), seen=seen)
    elif article := _articles(ticket).filter(pk=posted_number(said)).first():
        actions.mark(diagnosis=diagnosis, actor=actor, verdict=Mark.Verdict.WRONG, article=article, seen=seen)
    else:
        raise Refused("That article is no longer in use. Choose another.")


def _diagnosis(ticket: Ticket, diagnosis_id: int) -> Diagnosis:
    return get_object_or_404(Diagnosis, session__ticket=ticket, pk=diagnosis_id)


def _articles(ticket: Ticket) -> QuerySet[Article]:
    return Article.objects.retrievable(for_staff=True).filter(product=ticket.product_id)
