"""Has the model translate the runbook's next step. The customer gets the author's words as well."""

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.task import TranslateTask
from agents.diagnosis.transitions import Event
from agents.grounding.evidence import Evidence


def run(context: TicketContext) -> Result:
    step = context.walk and context.walk.upcoming()
    assert step
    task = TranslateTask(step.text, context.memory.language, context.ticket.product.guidance)
    translation = context.turn.ask(task).output.translation
    # A translation that adds a link or a figure is left out.
    context.memory.translation = "" if Evidence(trusted=[step.text]).faults(translation) else translation
    return Result(Event.TRANSLATED)
