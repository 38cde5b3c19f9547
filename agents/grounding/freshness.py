"""Checks that the articles still support a reply when it is sent, which may be days after it was written."""

from collections.abc import Sequence

from django.db.models import Q
from pydantic import BaseModel

from agents.grounding.edits import Edit, edits_that_matter
from agents.grounding.wording import numbers
from knowledge.models import Article
from knowledge.retrieval import Hit
from knowledge.vectors import document_of

RECENT_VERSIONS = 10


class Snapshot(BaseModel):
    """An article as it was when a reply was written from it."""

    article_id: int | None = None  # The id survives a change of key. A search result has none.
    key: str
    title: str
    text: str
    is_excerpt: bool = False
    version: str = ""

    @classmethod
    def of(cls, article: Article) -> "Snapshot":
        text = document_of(article).body
        return cls(
            article_id=article.pk, key=article.key, title=article.title, text=text, version=article.version
        )

    @classmethod
    def of_hit(cls, hit: Hit) -> "Snapshot":
        text = "\n".join(hit.passages)
        return cls(key=hit.key, title=hit.title, text=text, is_excerpt=hit.is_excerpt, version=hit.version)


class ArticleChanges:
    """Compares snapshots with the current articles, in one query unless a long article has changed."""

    def __init__(self, snapshots: Sequence[Snapshot], *, product_id: int, reply: str) -> None:
        self.current: dict[str, Snapshot] = {}  # The keys are the snapshots', and may be out of date.
        self.edits: list[Edit] = []
        self.is_withdrawn = False
        found = _public_articles(snapshots, product_id)
        by_id, by_key = {each.pk: each for each in found}, {each.key: each for each in found}
        for then in snapshots:
            article = by_id.get(then.article_id or 0) or by_key.get(then.key)
            if article is None:
                self.is_withdrawn = True
            elif article.version == then.version:  # This is the usual case, so it parses no text.
                self.current[then.key] = then.model_copy(
                    update={"article_id": article.pk, "key": article.key}
                )
            else:
                self.current[then.key] = now = Snapshot.of(article)
                self.edits += _edits_between(_in_full(then, article), now, reply)

    @property
    def is_outdated(self) -> bool:
        return self.is_withdrawn or bool(self.edits)


def _public_articles(snapshots: Sequence[Snapshot], product_id: int) -> list[Article]:
    ids = [each.article_id for each in snapshots if each.article_id]
    wanted = Q(pk__in=ids) | Q(key__in=[each.key for each in snapshots])
    return list(Article.objects.retrievable().filter(wanted, product=product_id)) if snapshots else []


def _in_full(then: Snapshot, article: Article) -> Snapshot:
    """An excerpt cannot show what was added since. The article's history has the whole of that version."""
    versions = (each.instance for each in article.history.all()[:RECENT_VERSIONS]) if then.is_excerpt else ()
    return next((Snapshot.of(each) for each in versions if each.version == then.version), then)


def _edits_between(then: Snapshot, now: Snapshot, reply: str) -> list[Edit]:
    edits = edits_that_matter(then.text, now.text, reply=reply, is_excerpt=then.is_excerpt)
    # A title only names the subject, unless it has a figure.
    if numbers(then.title) - numbers(now.title):
        edits.append(Edit(then.title, now.title))
    return edits
