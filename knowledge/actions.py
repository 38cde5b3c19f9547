from django.db import transaction
from django.db.models import QuerySet

from knowledge.models import Article, Revision
from support.models import User


@transaction.atomic
def set_status(*, articles: QuerySet[Article], status: Article.Status, actor: User) -> int:
    """Returns how many changed. Saved one by one, because a bulk update would leave no history."""
    chosen = Article.objects.filter(pk__in=articles.values("pk")).exclude(status=status)
    # Every edit takes this lock first, so no colleague's edit lands between the read and the save.
    Revision.advance(*chosen.product_ids())
    for article in chosen:
        article.status = status
        article._history_user = actor  # type: ignore[attr-defined]
        article.save()
    return len(chosen)
