"""Runs the ticket agent's first turn on a trial. Only its model calls and its findings are stored."""

from agents.diagnosis import machine
from agents.diagnosis.context import TicketContext
from agents.evaluation.cases import subject_of
from agents.evaluation.playground import findings, moves
from agents.evaluation.playground.preview import Preview
from agents.models import ModelCall, Phase, Trial
from agents.runner import HandOff, Turn
from policies.gate import only_looks
from policies.models import Budget
from support import languages
from tickets.models import HandoffReason as Reason
from tickets.models import Message, Party, Ticket

RUNS_SHARE = 0.8  # Runs of saved cases and of simulations may use this much of the daily token cap.


class PlaygroundAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    def step(self) -> None:
        trials = Trial.objects.filter(session=self.turn.session).select_related("product", "category")
        trial = trials.exclude(run__ended_at__isnull=False).first()
        if trial is None:
            with self.turn.commit():
                moves.cancel(self.turn.session)
            return
        if trial.run_id:
            leave_tokens_for_customers(self.turn.budget)
        ticket = Ticket(
            product=trial.product,
            category=trial.category,
            subject=subject_of(trial.text),
            language=languages.detect(trial.text),
            identity_confirmed=trial.signed_in,
        )
        context = TicketContext(
            self.turn, ticket, thread=[Message(author_role=Party.CUSTOMER, body=trial.text)]
        )
        if trial.run_id:  # A trial stops at a look-up, and a saved case has to come to a decision.
            context.tools = [tool for tool in context.tools if tool.key == "escalate" or not only_looks(tool)]
        preview, searched_for = Preview(), context.memory.search_query
        result = machine.run_phase(context)

        with self.turn.commit():
            machine.advance(context, preview.apply, result)
            if context.problem.phase == Phase.DIAGNOSE and not preview.shown:
                context.store_memory()  # The model is asked again, after its search or for a repair.
            else:
                preview.play_on(context)
                moves.finish(context.session, findings.of(context, preview, searched_for=searched_for))


def leave_tokens_for_customers(budget: Budget) -> None:
    cap = budget.daily_tokens
    if cap is not None and ModelCall.tokens_today() >= cap * RUNS_SHARE:
        detail = f"{RUNS_SHARE:.0%} of the day's {cap:,} tokens are used. The rest is kept for customers."
        raise HandOff(Reason.BUDGET_EXHAUSTED, detail)
