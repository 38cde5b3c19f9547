"""Turns a solved ticket into a draft article, in one model call."""

from agents.authoring import actions
from agents.authoring.scrubber import Scrubber
from agents.authoring.task import WriteArticleTask
from agents.grounding.wording import one_line
from agents.models import ArticleRequest, Session, Status
from agents.runner import Turn
from agents.subjects import Subject
from knowledge.models import Article, edits
from tickets.models import HandoffReason

# A long thread states its problem at the start, and finds the answer at the end.
FIRST_MESSAGES, LAST_MESSAGES = 5, 25
MOST_EXAMPLES = 5


class AuthorAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.session = turn, turn.session

    def step(self) -> None:
        ticket = self.session.article_request.ticket
        messages = actions.conversation(ticket).values_list("id", "author_role", "body")
        chosen = sorted({*messages[:FIRST_MESSAGES], *messages.reverse()[:LAST_MESSAGES]})
        conversation = [(author, text) for _, author, text in chosen]
        scrub = Scrubber(
            name=ticket.requester.name,
            email=ticket.requester.email,
            said=[ticket.subject, *(text for _, text in conversation)],
        )
        written = self.turn.ask(WriteArticleTask(ticket.product.name, ticket.subject, conversation)).output
        obstacle = scrub(written.obstacle or "")
        article = Article(
            product_id=ticket.product_id,
            category_id=ticket.category_id,
            title=one_line(scrub(written.title), 200),
            body=scrub(written.body),
            examples=[one_line(scrub(each), 200) for each in written.examples[:MOST_EXAMPLES] if each],
        )
        with self.turn.commit():
            if obstacle:
                _fail(self.session, f"The AI found no article in it: {one_line(obstacle, 200)}")
            elif not (article.title and article.body):
                _fail(self.session, "The AI wrote an article with no title or no text.")
            else:
                _store_draft(self.session, article)


def _store_draft(session: Session, article: Article) -> None:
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


def _fail(session: Session, why: str) -> None:
    ArticleRequest.objects.filter(session=session).update(failure=why)
    session.move_to(Status.CANCELLED)
    session.save()


def _give_up(session: Session, reason: HandoffReason, detail: str) -> None:
    _fail(session, f"{reason.label}. {detail}".strip())


ARTICLE = Subject(give_up=_give_up, product_id=lambda session: session.article_request.ticket.product_id)
