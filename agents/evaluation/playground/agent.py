"""The ticket agent's first turn on a trial. Only its model calls and its findings are kept."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.diagnosis import prompt_context
from agents.diagnosis.agent import TicketAgent, require_knowledge
from agents.diagnosis.judging import Checked, check_grounding, judge
from agents.diagnosis.task import DiagnosisTask
from agents.evaluation.playground import findings, moves
from agents.evaluation.playground.preview import Rehearsal
from agents.grounding.conversation import PromptMessage
from agents.models import Trial
from agents.runner import HandOff
from agents.runner.budget import tokens_today
from tickets.models import HandoffReason as Reason
from tickets.models import Party

RUNS_SHARE = 0.8  # of the daily token cap


class PlaygroundAgent(TicketAgent):
    def step(self) -> None:
        trials = Trial.objects.filter(session=self.turn.session).select_related("product", "category")
        trial = trials.exclude(run__ended_at__isnull=False).first()
        if trial is None:
            with self.turn.commit():
                moves.cancel(self.turn.session)
            return
        if trial.run_id:
            self._leave_tokens_for_customers()
        work = Rehearsal(self.turn, trial)
        require_knowledge(work)
        brief = prompt_context.assemble(
            work, [PromptMessage(Party.CUSTOMER, trial.text, is_new=True, at=timezone.now())]
        )
        checked = check_grounding(brief, self.turn.ask(brief))

        with self.turn.commit():
            if found := self._rehearse(work, brief, checked):
                moves.finish(work.session, found)
            else:
                work.session.memory = work.memory.model_dump(mode="json")

    @transaction.atomic
    def _rehearse(self, work: Rehearsal, brief: DiagnosisTask, checked: Checked) -> dict[str, Any] | None:
        """None if the model is to be asked again first."""
        found, searched_for = None, work.memory.search_query
        if judged := judge(work, brief, checked):
            self.act(work, *judged, checked.answer.output, written_at=timezone.now())
            work.play_on()
            found = findings.of(work, brief, judged[0], searched_for=searched_for)
        # Its diagnosis, walk and tool calls must reach no worker, audit or figure.
        transaction.set_rollback(True)
        return found

    def _leave_tokens_for_customers(self) -> None:
        cap = self.turn.budget.daily_tokens
        if cap is not None and tokens_today() >= cap * RUNS_SHARE:
            detail = f"{RUNS_SHARE:.0%} of the day's {cap:,} tokens are used. The rest is kept for customers."
            raise HandOff(Reason.BUDGET_EXHAUSTED, detail)
