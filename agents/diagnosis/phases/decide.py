"""Puts the model's proposal to the confidence policy, and records the diagnosis."""

from agents.diagnosis import facts, matching, refusals, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.decision import INTERIM, Decision, decide
from agents.diagnosis.effects import Dismiss, Effect, Result, Save, SuggestLanguage, SuggestPriority
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind
from agents.diagnosis.recording import diagnosis_of, read_thanks
from agents.diagnosis.transitions import Event
from agents.models import Interaction
from agents.models.translations import language_of
from agents.runner import Stale
from policies.models import ConfidencePolicy, Severity
from support import languages
from tickets.models import HandoffReason as Reason
from tickets.models import Priority

PRIORITIES: dict[str, Priority] = {
    Severity.LOW: Priority.LOW,
    Severity.MEDIUM: Priority.NORMAL,
    Severity.HIGH: Priority.HIGH,
    Severity.CRITICAL: Priority.URGENT,
}


def run(context: TicketContext) -> Result:
    session, ticket, memory, answer = context.session, context.ticket, context.memory, context.answer
    proposal, call, last_read_id = answer.proposal, context.problem.call, context.last_written.pk or 0
    if context.turn.state.last_customer_message_id > last_read_id or (call and call.is_finished):
        raise Stale  # The model has not seen the new message, or that the call was declined.

    # A draft's ticket is with a person already.
    wants_person = not context.is_draft and proposal.wants_person and bool(answer.task.new_text)
    if answer.task.may_search and proposal.search_query and not wants_person:
        memory.search_query = proposal.search_query[:500]
        return _ask_the_model_again(context, Kind.SEARCH, memory.search_query)

    texts = f"{proposal.reply}\n{proposal.question}"
    sources = answer.grounding.require_current(ticket.product_id, reply=texts)
    policy = ConfidencePolicy.ruling(product_id=ticket.product_id, category_id=ticket.category_id)
    diagnosis = diagnosis_of(context, policy)
    context.target = matching.problem_of(context, diagnosis)
    if session.solved_press_id == last_read_id and context.target is context.problem:
        diagnosis.reading = "fixed"  # Their last word is a press of "That solved it".
    read_thanks(context, diagnosis)
    refusals.correct_reading(context, diagnosis)
    decision = decide(facts.gather(context, policy, diagnosis, wants_person=wants_person))
    if decision == Decision.REPAIR:
        memory.grounding_errors = diagnosis.grounding_faults
        return _ask_the_model_again(context, Kind.REPAIR, "\n".join(diagnosis.grounding_faults))

    diagnosis.decision = "escalate" if isinstance(decision, Reason) else decision
    context.diagnosis, context.decision = diagnosis, decision
    memory.remember_cited([hit.key for hit in answer.grounding.cited])
    memory.fetched = []  # The model may narrow a look-up, and no rule should then read that result.
    if decision == Decision.LOOK_UP:
        memory.search_query, memory.grounding_errors = "", []  # The result may call for another search.
        memory.wanted_look_up = tool_calls.wanted_by_the_model(context)
        return Result(Event.NEEDS_A_LOOK_UP, Save(diagnosis))
    if decision in (Decision.SPAM, Decision.THANKS):
        return Result(Event.WITHDREW, Save(diagnosis), Dismiss(as_spam=decision == Decision.SPAM))

    context.reply = Reply(
        text=proposal.reply,
        citations=answer.used_citations,
        sources=sources,
        read_before=session.read_message_id,
    )
    effects: list[Effect] = [Save(diagnosis), *_correct_language(context), *refusals.decline(context)]
    session.read_message_id, session.solved_press = last_read_id, None
    memory.draft_sources = sources if context.is_draft else None
    _forget_the_last_plan(context)
    if not context.turn.state.ticket_was_diagnosed and decision not in INTERIM:
        effects.append(SuggestPriority(PRIORITIES[proposal.severity]))
    return Result(Event.DECIDED, *effects)


def _correct_language(context: TicketContext) -> list[Effect]:
    task, current = context.answer.task, language_of(context.ticket)
    named = languages.to_tag(context.answer.proposal.customer_language)
    is_another = named and languages.base_of(named) not in (current, current.partition("-")[0])
    has_grounds = not context.turn.state.ticket_was_diagnosed or languages.says_enough(task.new_text)
    return [SuggestLanguage(named)] if is_another and has_grounds else []


def _ask_the_model_again(context: TicketContext, kind: Kind, detail: str) -> Result:
    return Result(Event.NEEDS_THE_MODEL, Save(Interaction(session=context.session, kind=kind, detail=detail)))


def _forget_the_last_plan(context: TicketContext) -> None:
    memory = context.memory
    memory.search_query, memory.grounding_errors = "", []
    memory.advice = memory.wanted_call = context.problem.last_check = None
