"""Finds the tickets that an article would answer. Nothing is stored, so a gap returns if the article goes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Q
from django.db.models.functions import Left

from agents.insights.gaps import edits
from agents.insights.gaps.clusters import meaning_of
from knowledge.embedding import Embedder
from knowledge.index import current_ranker
from knowledge.markup import as_seen
from knowledge.models import Article, Audience
from knowledge.ranking import Hit
from knowledge.terms import stems_of
from policies.models import ConfidencePolicy
from tickets.models import Message, Party

CHARACTERS_READ = 1000  # The rest is mostly logs.
MOST_OF_A_SUBJECT = 0.75  # This is a share of its words.


def answered(product_id: int, tickets: Sequence[Any], embedder: Embedder | None) -> dict[int, Article]:
    """Maps each ticket to its best article, if that reaches the high threshold and has news for it.

    An article that the AI already had when it gave up has been tried, however well it matches.
    """
    words = _words_of(tickets)
    best = _confident_keys(product_id, tickets, words, embedder)
    versions = _Versions(product_id, set(best.values()))
    return {
        ticket.pk: versions.articles[best[ticket.pk]]
        for ticket in tickets
        if ticket.pk in best
        and versions.has_news(best[ticket.pk], words[ticket.pk], since=ticket.lacked_at, embedder=embedder)
    }


def _words_of(tickets: Sequence[Any]) -> dict[int, str]:
    """Returns what each customer wrote before the hand-off, or else the later problem that led to it."""
    by_id = {ticket.pk: ticket for ticket in tickets if not ticket.later_problem}
    words = {ticket.pk: _subject(ticket) for ticket in tickets}
    written = Message.objects.filter(ticket__in=by_id, author_role=Party.CUSTOMER).order_by("id")
    for pk, at, body in written.values_list("ticket", "created_at", Left("body", CHARACTERS_READ)):
        if at <= by_id[pk].lacked_at:
            words[pk] = f"{words[pk]}\n{body}"[:CHARACTERS_READ]
    return words


def _subject(ticket: Any) -> str:
    return (ticket.later_problem or ticket.subject)[:CHARACTERS_READ]


def _confident_keys(
    product_id: int, tickets: Sequence[Any], words: dict[int, str], embedder: Embedder | None
) -> dict[int, str]:
    ranker = current_ranker(product_id, for_staff=False, embedder=embedder)
    if ranker is None:
        return {}
    ruling, keys = cache(ConfidencePolicy.ruling), {}
    for ticket in tickets:
        policy, query = ruling(product_id=product_id, category_id=ticket.category_id), words[ticket.pk]
        hits = ranker.rank(query, meaning_of(query, embedder) if embedder else None, limit=1)
        if hits and hits[0].confidence >= _threshold(hits[0], _subject(ticket), policy.thresholds.high):
            keys[ticket.pk] = hits[0].key
    return keys


def _threshold(hit: Hit, subject: str, high: float) -> float:
    """An article on a neighbouring subject often reaches `high`, and must not hide the gap."""
    asked = set(stems_of(subject))
    covered = asked.intersection(stems_of("\n".join([hit.title, *hit.passages])))
    return high if len(covered) >= MOST_OF_A_SUBJECT * len(asked) else (1 + high) / 2


class _Versions:
    """Compares some articles with their earlier versions."""

    def __init__(self, product_id: int, keys: set[str]) -> None:
        self.articles = {each.key: each for each in Article.objects.filter(product=product_id, key__in=keys)}
        # History is matched by key too, since an article that is deleted and imported again is no news.
        ids = [article.pk for article in self.articles.values()]
        history = Article.history.filter(Q(id__in=ids) | Q(product=product_id, key__in=keys))
        self._rows: dict[int | str, list[Any]] = defaultdict(list)
        columns = ["history_id", "history_date", "history_type", "id", "key", "product", "status", "audience"]
        for row in history.order_by("-history_date", "-history_id").values_list(*columns, named=True):
            self._rows[row.id].append(row)
            self._rows[row.key].append(row)
        self._added = cache(self._added_since)

    def has_news(self, key: str, words: str, *, since: datetime, embedder: Embedder | None) -> bool:
        article = self.articles.get(key)
        if article is None:  # It has just been deleted.
            return False
        history = self._rows[article.pk] + self._rows[key]
        then = next((row for row in history if row.history_date <= since), None)
        if then is None:
            return article.updated_at > since
        in_use = (article.product_id, Article.Status.VALIDATED, Audience.PUBLIC)
        if then.history_type == "-" or (then.product, then.status, then.audience) != in_use:
            return True
        return edits.bear_on(self._added(key, then.history_id), words, embedder)

    def _added_since(self, key: str, history_id: int) -> list[edits.Addition]:
        return edits.additions(_text(Article.history.get(pk=history_id)), _text(self.articles[key]))


def _text(article: Any) -> str:
    return "\n".join([article.title, as_seen(article.body), *article.examples])
