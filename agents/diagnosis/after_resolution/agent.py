"""The agent that only reads. It makes one diagnosis, has no tools, and stores no problem."""

from agents.diagnosis.after_resolution import actions
from agents.diagnosis.after_resolution.meaning import meaning_of
from agents.diagnosis.context import TicketContext
from agents.diagnosis.phases import diagnose
from agents.diagnosis.recording import diagnosis_of
from agents.diagnosis.transitions import Event
from agents.models import Problem
from agents.models.domains import DRAFTER
from agents.runner import Stale, Turn
from policies.models import ConfidencePolicy

MOST_SHOWN = 12


class ReaderAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    def step(self) -> None:
        session, ticket = self.turn.session, self.turn.session.its_ticket
        context = TicketContext(self.turn, ticket)
        problems = Problem.objects.filter(session__ticket=ticket).select_related("diagnosis")
        earlier = list(problems.exclude(session__agent=DRAFTER))[-MOST_SHOWN:]
        context.problems, context.tools = [*earlier, context.problem], []
        if diagnose.run(context).event == Event.STAY:  # It has only restated the messages.
            with self.turn.commit():
                context.store_memory()
            return

        with self.turn.commit():
            if self.turn.state.last_customer_message_id > context.last_written.pk:
                raise Stale  # The model has not seen the newest message.
            policy = ConfidencePolicy.ruling(product_id=ticket.product_id, category_id=ticket.category_id)
            diagnosis = diagnosis_of(context, policy)
            meaning = meaning_of(
                context.answer.proposal,
                diagnosis,
                earlier=earlier,
                could_be_thanks=context.answer.task.could_be_thanks,
            )
            diagnosis.decision = meaning
            diagnosis.save()
            actions.finish(session=session, meaning=meaning, is_upset=context.answer.proposal.is_upset)
