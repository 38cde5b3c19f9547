"""Shows the customer a runbook's `ask`, `say` or `collect` step, and reads their answer to one that asks."""

from agents.diagnosis import collecting, earlier_answers, messages
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Save
from agents.diagnosis.messages import Kind, say
from agents.diagnosis.transitions import Event
from agents.diagnosis.translations import needs
from agents.diagnosis.walks import record_for
from agents.models import StepRecord, Walk
from policies.expressions.scope import Origin, Scope, names_in
from policies.expressions.templates import fill_words
from runbooks.steps import NO, YES, Ask, Collect, Say
from support import markdown
from support.limits import shorten
from support.notices import Notice
from tickets.models import HandoffReason as Reason

LONGEST_VALUE = 1000


def show(context: TicketContext, walk: Walk, step: Ask | Say | Collect) -> Result:
    """Raises Undecided if the step lacks a value."""
    if given := earlier_answers.answer_to(context, walk, step):
        record = record_for(context, step).leave(StepRecord.Outcome.ANSWERED, given.label)
        record.quote = given.words
        return Result(Event.NEEDS_A_FIX, Save(record))
    scope = context.scope_for(step.names)
    text = filled(step.text, scope)
    translation = needs.of_step(context, walk, step)
    shown = filled(translation["text"], scope) if translation else text
    # A step is never skipped, so a person takes over from one that has failed before, in either language.
    for advice in dict.fromkeys([text, shown]) if isinstance(step, Say) else ():
        if handed_off := messages.hand_off_if_it_failed_before(context, advice):
            return handed_off

    record = record_for(context, step)
    record.text = "" if text == step.text else text
    record.translation = translation and translation | {"text": shown}
    if isinstance(step, Collect) and not record.options:  # A button that is on show keeps its meaning.
        record.options, record.origin = collecting.options(step, scope), _origin(step, scope)
    if isinstance(step, Say):
        context.problem.record_fix(shown)
    message = "\n\n".join(filter(None, [shown, _choices(record)]))
    return Result(Event.REPLIED, Save(record), say(context, Kind.STEP, message))


def read_answer(context: TicketContext, record: StepRecord) -> Result:
    """A question that the reply does not answer is asked again."""
    step, proposed = record.step, context.answer.proposal.step_answer
    is_clear = context.reading not in ("", "unclear")
    if isinstance(step, Collect):
        try:
            record.value = collecting.read(
                step, proposed if is_clear else None, reply=context.answer.task.new_text
            )
        except collecting.Unusable as refusal:
            return _ask_again(context, record, refusal.notice)
        return Result(Event.NEEDS_A_FIX, Save(record.leave(StepRecord.Outcome.ANSWERED)))
    # The model may have seen an option, and the reply that spells it out, only as "[email]".
    reply = context.answer.task.new_text
    spelled_out = record.answer_named(reply) if record.options or record.translation else None
    chosen = spelled_out or record.answer_named(proposed or "")
    if spelled_out or (is_clear and (chosen or not step.labels)):
        answered = record.leave(StepRecord.Outcome.ANSWERED, chosen.label if chosen else "")
        return Result(Event.NEEDS_A_FIX, Save(answered))
    return _ask_again(context, record, "") if record.options else Result(Event.NEEDS_A_FIX)


def _ask_again(context: TicketContext, record: StepRecord, why: str | Notice) -> Result:
    record.wrong_answers += 1
    if record.wrong_answers >= collecting.MOST_WRONG_ANSWERS:
        detail = (
            f"The customer gave {record.wrong_answers} answers that do not fit step “{record.step_id}”. {why}"
        )
        return messages.hand_off(context, Reason.QUESTIONS_EXHAUSTED, detail.strip(), first=[Save(record)])
    # The model may have written "Sure, 5 GB it is", not knowing that the answer would be refused.
    messages.keep_what_must_be_said(context)
    messages.say_next(context, why)
    return Result(Event.NEEDS_A_FIX, Save(record))


def filled(template: str, scope: Scope) -> str:
    """A service's value stays plain text, unless it is a link that the tool may pass on."""

    def encode(value: str) -> str:
        return value if value in scope.links else markdown.inert(shorten(value, LONGEST_VALUE))

    return fill_words(template, scope, encode=encode)


def _origin(step: Collect, scope: Scope) -> Origin:
    if step.choose_from:
        return scope.origin_of(names_in(step.choose_from.source))
    return Origin.FIXED if step.menu else Origin.TYPED


def _choices(record: StepRecord) -> str:
    """Mail has no buttons, so the answers are listed, unless they are only yes and no."""
    if {label.casefold() for label in record.step.labels} <= {YES, NO}:
        return ""
    is_text = record.options or record.translation  # Only the author's own labels are Markdown.
    return "\n".join(f"- {markdown.inert(label) if is_text else label}" for label in record.shown_labels)
