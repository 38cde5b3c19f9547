"""The ticket agent. Each step makes one outside call at most, and commits what follows from it."""

from django.db.models import QuerySet

from agents.diagnosis import live, machine, reports
from agents.diagnosis.context import TicketContext
from agents.diagnosis.messages import is_outdated
from agents.diagnosis.transitions import ASKS_THE_MODEL
from agents.models import ToolCall
from agents.runner import Turn
from agents.tools import calls, executor
from support.prepared import prepared, with_related


class TicketAgent:
    def __init__(self, turn: Turn, apply: machine.Apply = live.apply) -> None:
        self.turn, self.apply = turn, apply

    def step(self) -> None:
        context = TicketContext(self.turn, self.turn.session.its_ticket)
        machine.take_news(context)
        asks_the_model = context.problem.phase in ASKS_THE_MODEL
        result = machine.run_phase(context) if asks_the_model else None

        with self.turn.commit():
            _reload_call(context)
            _drop_outdated_answers(context)
            machine.advance(context, self.apply, result)
            context.store_memory()
            if context.session.is_active:  # An ending saves the problem itself.
                context.problem.save()

        if call := context.call_to_send:
            calls.finish(call, executor.run(call, seconds=self.turn.budget.call_seconds))
            if call.is_report_owed:
                reports.post_if_ended(context.session)


def _reload_call(context: TicketContext) -> None:
    """Someone may have decided on the open call before this step took the lock."""
    problem = context.problem
    if problem.call and not problem.call.is_finished:
        problem.call = _call(problem.call.pk)[0]
        problem.call.session = context.session
        if problem.baseline == problem.call:
            problem.baseline = problem.call


@prepared
def _call(call_id: int) -> QuerySet[ToolCall]:
    return with_related(ToolCall.objects.filter(pk=call_id), "tool__connection")


def _drop_outdated_answers(context: TicketContext) -> None:
    """An outdated answer's question counts as unread again, so that the model answers it afresh."""
    session, preface = context.session, context.memory.preface
    for answer in [part for part in preface if is_outdated(context, part)]:
        preface.remove(answer)
        session.read_message_id = min(session.read_message_id, answer.read_before)
