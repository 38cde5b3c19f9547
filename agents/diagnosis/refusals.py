"""Acts on a refusal that the model has read. Which action a reply may decline was settled in consent.py."""

from agents.diagnosis import consent
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Decline, Effect, Save
from agents.models import CallStatus, Diagnosis, StepRecord
from policies.models import Risk

# After a refusal, each of these would drop the problem or leave it waiting, when it needs another fix.
MISREADINGS = ("", "unclear", "later", "withdrawn")


def correct_reading(context: TicketContext, diagnosis: Diagnosis) -> None:
    """A no to an action, even a stale one, does not mean that the customer needs no more help."""
    task = context.answer.task
    was_asked = any(call.risk == Risk.MEDIUM for call in task.calls)
    says_no = context.answer.proposal.declines or consent.is_plain_no(task.new_text, context.ticket.language)
    refuses = was_asked and says_no
    if refuses and task.is_reply and context.target is context.problem and diagnosis.reading in MISREADINGS:
        diagnosis.reading = "declined"


def decline(context: TicketContext) -> list[Effect]:
    """Moves the problem past the refused call at once, so that the same diagnosis picks what comes next."""
    if not context.answer.proposal.declines:
        return []
    unread = context.session.interactions.filter(message__gt=context.session.read_message_id)
    named = unread.filter(call__status=CallStatus.AWAITING_CONSENT).values_list("call", flat=True).first()
    problem = next((each for each in context.problems if named and each.call_id == named), None)
    if problem is None or problem.call is None:
        return []
    effects: list[Effect] = [Decline(problem.call), Save(problem)]
    problem.call, problem.is_our_move = None, True
    if at := problem.walk and problem.walk.position():
        effects.append(Save(at.leave(StepRecord.Outcome.DECLINED)))
    return effects
