"""What a runbook does after a change may be its sequel, and not another remedy to try if that one fails."""

from contextlib import suppress

from agents.diagnosis import prerequisites, spoken_steps
from agents.diagnosis.context import TicketContext
from agents.diagnosis.memory import Reply
from agents.diagnosis.translations import needs
from agents.models import StepRecord
from policies.expressions.errors import Undecided
from runbooks.engine import authored_id
from runbooks.steps import NO, YES, HandOff, If, Say, Step, Wait


def change_with_more_to_come(context: TicketContext) -> StepRecord | None:
    """It is too early to ask whether a change helped, if the next step waits, hands off or reads it."""
    if not (at := _change(context)):
        return None
    with suppress(Undecided):
        following = _following(context, at)
        if isinstance(following, Wait | HandOff) or (following and _reads(context, following, at)):
            return at
    return None


def pass_on_result(context: TicketContext) -> None:
    """Proof ends the runbook, but a `say` that shows the change's result, such as a receipt, is still due."""
    if not (at := _change(context)):
        return
    with suppress(Undecided):
        following = _following(context, at)
        if isinstance(following, Say) and _reads(context, following, at):
            template = needs.of_step(context, at.walk, following).get("text", following.text)
            text = spoken_steps.filled(template, context.scope_for(following.names))
            context.memory.preface.append(Reply(text=text, must_be_said=True))


def _change(context: TicketContext) -> StepRecord | None:
    at = context.walk and context.walk.position()
    return at if at and at.call and at.is_with_customer else None


def _following(context: TicketContext, change: StepRecord) -> Step | None:
    """Looks past any `if` about the change, since one that leads to the end leaves nothing to come."""
    flow = change.walk.flow
    step = flow.after(change.step_id)
    while isinstance(step, If) and _reads(context, step, change):
        step = flow.after(step.id, YES if context.scope_for(step.names).holds(step.condition) else NO)
    return step


def _reads(context: TicketContext, step: Step, change: StepRecord) -> bool:
    assert change.call
    names = {f"steps.{authored_id(change.step_id)}", f"results.{change.call.tool_key}"}
    return not names.isdisjoint(prerequisites.names_of_step(context, step))
