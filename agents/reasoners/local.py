"""For trying Proofdesk with no key. It understands nothing: it ranks articles and quotes them."""

from collections.abc import Callable
from typing import Any

from agents.authoring.task import ToWriteArticle, copy_the_answers
from agents.chats import local_rules
from agents.chats.ask.answering import ToAnswer
from agents.chats.ask.router import ToRoute
from agents.chats.helpdesk.specialists import ToClarify, ToClassify, ToDraft
from agents.chats.helpdesk.supervisor import ToSupervise
from agents.diagnosis import local_rule
from agents.diagnosis.schema import DiagnosisTask
from agents.reasoners.base import Answer, Failure, Output, ReasonerError, Task

RULES: dict[type, Callable[[Any], Any]] = {
    DiagnosisTask: local_rule.diagnose,
    ToAnswer: local_rules.answer,
    ToRoute: local_rules.route,
    ToSupervise: local_rules.supervise,
    ToClarify: local_rules.clarify,
    ToClassify: local_rules.classify,
    ToDraft: local_rules.write_draft,
    ToWriteArticle: copy_the_answers,
}


class LocalReasoner:
    model = "local"

    def answer(self, task: Task[Output], *, seconds: float) -> Answer[Output]:
        if type(task) not in RULES:
            raise ReasonerError(Failure.REJECTED, f"The local reasoner has no rule for “{task.prompt}”.")
        return Answer(RULES[type(task)](task), model=self.model)
