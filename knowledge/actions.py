from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from knowledge.models import Article, Revision, Vote
from support.models import User


@transaction.atomic
def set_status(*, articles: QuerySet[Article], status: Article.Status, actor: User) -> int:
    """Returns how many articles changed."""
    chosen = Article.objects.filter(pk__in=articles.values("pk")).exclude(status=status)
    # Every edit takes this lock first, so no colleague's edit lands between the read and the save.
    Revision.advance(*chosen.product_ids())
    changed = list(chosen)
    # In bulk, since a whole import of drafts may be validated at once.
    chosen.update(status=status, updated_at=timezone.now())
    for article in changed:
        article.status = status
    Article.history.bulk_history_create(changed, batch_size=500, update=True, default_user=actor)
    return len(changed)


def vote(*, article: Article, voter: str, is_helpful: bool) -> None:
    """`voter` stands for the actor, who may have no account. Their later answer replaces an earlier one."""
    Vote.objects.bulk_create(
        [Vote(article=article, voter=voter, is_helpful=is_helpful)],
        update_conflicts=True,
        unique_fields=["article", "voter"],
        update_fields=["is_helpful"],
    )
