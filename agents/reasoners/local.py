"""The local reasoner lets someone try Proofdesk with no key. Each task answers by its own rule."""

from agents.reasoners.base import Answer, Output, Task


class LocalReasoner:
    model = "local"

    def answer(self, task: Task[Output], *, seconds: float) -> Answer[Output]:
        return Answer(task.local_answer(), model=self.model)
