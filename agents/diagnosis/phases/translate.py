"""Has the model translate the runbook's next step. The customer gets the author's words as well."""

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.task import TranslateTask
from agents.diagnosis.transitions import Event
from agents.grounding.evidence import Evidence
from policies.expressions.errors import Undecided
from policies.expressions.templates import Placeholder, split


def run(context: TicketContext) -> Result:
    step = context.walk and context.walk.upcoming()
    assert step
    task = TranslateTask(step.text, context.memory.language, context.ticket.product.guidance)
    translation = context.turn.ask(task).output.translation
    # A translation that adds a link or a figure, or changes what is filled in, is left out.
    is_faithful = _braces(translation) == _braces(step.text)
    is_faithful = is_faithful and not Evidence(trusted=[step.text]).faults(translation)
    context.memory.translation = translation if is_faithful else ""
    return Result(Event.TRANSLATED)


def _braces(text: str) -> list[str] | None:
    try:
        return sorted(part.expression for part in split(text, escapes=True) if isinstance(part, Placeholder))
    except Undecided:
        return None
