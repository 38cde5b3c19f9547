"""Holds a reply to its articles as they are when it is sent, which may be days after it was written."""

from collections.abc import Iterable, Sequence

from django.db.models import Q
from pydantic import BaseModel

from agents.grounding.edits import Edit, edits_that_matter
from agents.wording import numbers
from knowledge.models import Article
from knowledge.retrieval import Hit
from knowledge.vectors import document_of


class Snapshot(BaseModel):
    """An article as it was when a reply was written from it."""

    article_id: int | None = None  # It outlasts a change of key. A search result has none.
    key: str
    title: str
    text: str
    is_excerpt: bool = False

    @classmethod
    def of(cls, article: Article) -> "Snapshot":
        return cls(
            article_id=article.pk, key=article.key, title=article.title, text=document_of(article).body
        )

    @classmethod
    def of_hits(cls, hits: Iterable[Hit]) -> list["Snapshot"]:
        return [
            cls(key=hit.key, title=hit.title, text="\n".join(hit.passages), is_excerpt=hit.is_excerpt)
            for hit in {hit.key: hit for hit in hits}.values()
        ]


class Comparison:
    """Snapshots beside the articles of today. It takes one query."""

    def __init__(self, snapshots: Sequence[Snapshot], *, product_id: int, reply: str) -> None:
        self.current: dict[str, Snapshot] = {}  # by the key that each had then
        self.edits: list[Edit] = []
        self.is_withdrawn = False
        found = _public_articles(snapshots, product_id)
        by_id, by_key = {each.pk: each for each in found}, {each.key: each for each in found}
        for then in snapshots:
            if article := by_id.get(then.article_id or 0) or by_key.get(then.key):
                self.current[then.key] = now = Snapshot.of(article)
                self.edits += _edits_between(then, now, reply)
            else:
                self.is_withdrawn = True

    @property
    def is_outdated(self) -> bool:
        return self.is_withdrawn or bool(self.edits)


def _public_articles(snapshots: Sequence[Snapshot], product_id: int) -> list[Article]:
    ids = [each.article_id for each in snapshots if each.article_id]
    wanted = Q(pk__in=ids) | Q(key__in=[each.key for each in snapshots])
    return list(Article.objects.retrievable().filter(wanted, product=product_id)) if snapshots else []


def _edits_between(then: Snapshot, now: Snapshot, reply: str) -> list[Edit]:
    edits = edits_that_matter(then.text, now.text, reply=reply, is_excerpt=then.is_excerpt)
    # A title only names the subject, unless it has a figure.
    if numbers(then.title) - numbers(now.title):
        edits.append(Edit(then.title, now.title))
    return edits
