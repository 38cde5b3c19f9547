"""How the author's session ends. The caller holds its lock, as it does inside `turn.commit()`."""

from agents.models import ArticleRequest, Session, Status
from agents.subjects import Subject
from knowledge.models import Article, edits
from tickets.models import HandoffReason as Reason


def store_draft(*, session: Session, article: Article) -> None:
    request = session.article_request
    article.imported_digests = edits.written_here()
    article.status = Article.Status.DRAFT
    article._history_user = request.actor  # type: ignore[attr-defined]
    article._change_reason = f"Drafted by the AI from ticket {request.ticket_id}"  # type: ignore[attr-defined]
    article.save()
    request.article = article
    request.save(update_fields=["article"])
    session.move_to(Status.RESOLVED)
    session.save()


def fail(*, session: Session, why: str) -> None:
    ArticleRequest.objects.filter(session=session).update(failure=why)
    session.move_to(Status.CANCELLED)
    session.save()


def _give_up(session: Session, reason: Reason, detail: str) -> None:
    fail(session=session, why=f"{reason.label}. {detail}".strip())


ARTICLE = Subject(give_up=_give_up, product_id=lambda session: session.article_request.ticket.product_id)
