"""Takes the step that the runbook is at, or comes to next. The model has no say in which that is."""

from agents.diagnosis import earlier_answers, messages, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import EndWalk, Result, Save
from agents.diagnosis.messages import Kind, say
from agents.diagnosis.transitions import Event
from agents.models import StepRecord, ToolCall, Walk
from policies.gate import waits_for_identity
from runbooks.steps import Step, UseTool
from tickets.models import HandoffReason as Reason

SIGN_IN_FIRST = "The next step acts on your account, so I will carry on once you have signed in:"


def run(context: TicketContext) -> Result:
    walk = context.walk
    assert walk
    step = walk.upcoming()
    if step is None:
        reason = messages.exhausted_reason(context, Reason.RUNBOOK_EXHAUSTED)
        return messages.hand_off(context, reason, first=[EndWalk(walk, Walk.Outcome.EXHAUSTED)])
    if step.kind == "tool":
        return _use_tool(context, walk, step)
    if given := earlier_answers.answer_to(context, walk, step):
        record = _record_for(context, walk, step).leave(StepRecord.Outcome.ANSWERED, given.label)
        record.quote = given.words
        return Result(Event.NEEDS_A_FIX, Save(record))
    # A step is never skipped, so a person takes over from one that has failed before.
    if step.kind == "say" and (handed_off := messages.hand_off_if_it_failed_before(context, step.text)):
        return handed_off
    translated, context.memory.translation = context.memory.translation, None
    if context.memory.language and translated is None:
        return Result(Event.NEEDS_TRANSLATION)

    record = _record_for(context, walk, step)
    if step.kind == "say":
        context.problem.record_fix(step.text)
    translation = f"---\n\n{translated}" if translated else ""
    text = "\n\n".join(filter(None, [step.text, _choices(step), translation]))
    return Result(Event.REPLIED, Save(record), say(context, Kind.STEP, text))


def _use_tool(context: TicketContext, walk: Walk, step: UseTool) -> Result:
    confirmed = context.ticket.identity_confirmed
    if any(tool.key == step.tool and waits_for_identity(tool, confirmed=confirmed) for tool in context.tools):
        # Any earlier link is repeated, because a customer who reads this as a mail sees nothing above it.
        context.memory.sign_in_link_sent = True
        notice = say(context, Kind.NOTICE, f"{SIGN_IN_FIRST} {messages.sign_in_link(context)}")
        return Result(Event.NEEDS_SIGN_IN, notice)
    record = _record_for(context, walk, step)
    record.call, proposed = tool_calls.propose(context, ToolCall.Source.RUNBOOK, step.tool, step.arguments)
    return Result(Event.HAS_A_CALL, *proposed, Save(record))


def _record_for(context: TicketContext, walk: Walk, step: Step) -> StepRecord:
    """A step that is taken again, such as a question that got no clear answer, keeps its record."""
    if at := walk.position():
        return at
    context.problem.claim_was_disproved = False
    walk.latest_record = StepRecord(walk=walk, step_id=step.id)
    return walk.latest_record


def _choices(step: Step) -> str:
    """Mail has no buttons, so the answers are listed, unless they are only yes and no."""
    if {label.casefold() for label in step.labels} <= {"yes", "no"}:
        return ""
    return "\n".join(f"- {label}" for label in step.labels)
