"""For trying Proofdesk with no key. It understands nothing: it ranks articles and quotes them."""

from collections.abc import Callable
from typing import Any

from agents.ask.answering import ToAnswer
from agents.ask.router import ToRoute
from agents.authoring.task import ToWriteArticle, copy_the_answers
from agents.diagnosis.schema import Brief
from agents.helpdesk.specialists import ToClarify, ToClassify, ToDraft
from agents.helpdesk.supervisor import ToSupervise
from agents.reasoners import local_chats, local_tickets
from agents.reasoners.base import Answer, Failure, Output, ReasonerError, Task

RULES: dict[type, Callable[[Any], Any]] = {
    Brief: local_tickets.diagnose,
    ToAnswer: local_chats.answer,
    ToRoute: local_chats.route,
    ToSupervise: local_chats.supervise,
    ToClarify: local_chats.clarify,
    ToClassify: local_chats.classify,
    ToDraft: local_chats.write_draft,
    ToWriteArticle: copy_the_answers,
}


class LocalReasoner:
    model = "local"

    def answer(self, task: Task[Output], *, seconds: float) -> Answer[Output]:
        if type(task) not in RULES:
            raise ReasonerError(Failure.REJECTED, f"The local reasoner has no rule for “{task.prompt}”.")
        return Answer(RULES[type(task)](task), model=self.model)
