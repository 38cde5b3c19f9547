"""Turns a solved ticket into a draft article, in one model call."""

from agents.authoring import actions, moves
from agents.authoring.scrubber import Scrubber
from agents.authoring.task import WriteArticleTask
from agents.grounding.wording import one_line
from agents.runner import Turn
from knowledge.models import Article

# A long thread states its problem at the start, and finds the answer at the end.
FIRST_MESSAGES, LAST_MESSAGES = 5, 25
MOST_EXAMPLES = 5


class AuthorAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.request = turn, turn.session.article_request

    def step(self) -> None:
        ticket = self.request.ticket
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
            session = self.turn.session
            if obstacle:
                moves.fail(session=session, why=f"The AI found no article in it: {one_line(obstacle, 200)}")
            elif not (article.title and article.body):
                moves.fail(session=session, why="The AI wrote an article with no title or no text.")
            else:
                moves.store_draft(session=session, article=article)
