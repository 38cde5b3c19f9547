"""Single questions: an answer, a summary or a draft. Each starts with a result that needs no model."""

from pydantic import TypeAdapter

from agents.chats import actions as chats
from agents.chats import moves
from agents.chats.ask import agent
from agents.chats.helpdesk import specialists
from agents.chats.ticket_drafts import plain_draft
from agents.grounding.conversation import PromptMessage
from agents.grounding.wording import one_line
from agents.models import Chat
from agents.models.domains import KB_ANSWER, WRITE_UP
from agents.runner import Turn
from support import languages
from support.errors import Refused
from support.models import Product, User

_CONVERSATION = TypeAdapter(list[PromptMessage])


def ask(*, actor: User, product: Product, question: str, language: str = "") -> Chat:
    """The chat's `result` has answer, citations and metadata."""
    language = languages.choose(question, hint=language)
    fallback = agent.result(language=language)
    return chats.create(actor, product, question, KB_ANSWER, language=language, fallback=fallback)


def write_up(*, actor: User, product: Product, conversation: list[PromptMessage], language: str = "") -> Chat:
    """The chat's `result` has summary and draft."""
    written = specialists.typed_by_customer(conversation)
    if not written:
        raise Refused("There is no message from the customer.")
    fallback = {"summary": one_line(" ".join(written), 500), "draft": plain_draft(written)}
    memory = {"conversation": _CONVERSATION.dump_python(conversation, mode="json")}
    return chats.create(
        actor, product, written[0], WRITE_UP, language=language, fallback=fallback, memory=memory
    )


class WriteUpAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.session = turn, turn.session

    def step(self) -> None:
        conversation = _CONVERSATION.validate_python(self.session.memory["conversation"])
        written = specialists.write_draft(self.turn, self.session.chat.product, conversation)
        with self.turn.commit():
            chat = self.session.chat
            chat.result = written or chat.result
            moves.finish(chat, moves.Outcome.ANSWERED)
