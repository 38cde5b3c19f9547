"""How the author's session ends. The caller holds its lock, as it does inside `turn.commit()`."""

from itertools import count

from agents import states
from agents.models import ArticleRequest, Session, Status
from agents.subjects import Subject
from knowledge.models import Article, Revision
from tickets.models import HandoffReason as Reason


def store_draft(*, session: Session, article: Article) -> None:
    request = session.article_request
    Revision.advance(article.product_id)  # every edit takes this lock, so a key that is free stays free
    article.fill_defaults()
    stem = article.key[:180] or "article"
    keys = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    siblings = Article.objects.filter(product=article.product_id)
    article.key = article.problem_type = next(key for key in keys if not siblings.filter(key=key).exists())
    article.status = Article.Status.DRAFT
    article._history_user = request.actor  # type: ignore[attr-defined]
    article._change_reason = f"Drafted by the AI from ticket {request.ticket_id}"  # type: ignore[attr-defined]
    article.save()
    request.article = article
    request.save(update_fields=["article"])
    states.move(session, Status.RESOLVED)
    session.save()


def fail(*, session: Session, why: str) -> None:
    ArticleRequest.objects.filter(session=session).update(failure=why)
    states.move(session, Status.CANCELLED)
    session.save()


def _give_up(session: Session, reason: Reason, detail: str) -> None:
    fail(session=session, why=f"{reason.label}. {detail}".strip())


ARTICLE = Subject(give_up=_give_up, product_id=lambda session: session.article_request.ticket.product_id)
