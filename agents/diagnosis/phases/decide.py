"""Puts the model's proposal to the confidence policy, and records the diagnosis."""

from agents.diagnosis.context import ModelAnswer, TicketContext
from agents.diagnosis.decision import Facts, Move, decide
from agents.diagnosis.effects import Effect, Result, Save, SuggestPriority
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind, hand_off
from agents.diagnosis.transitions import Event
from agents.models import Diagnosis, Interaction
from agents.runner import Stale
from policies.models import Band, ConfidencePolicy, Severity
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
    diagnosis = _diagnosis(context, policy)
    move = decide(
        Facts(
            wants_person=wants_person,
            band=Band(diagnosis.band),
            is_grounded=not diagnosis.grounding_faults,
            was_repaired=bool(memory.grounding_errors),
            always_a_person=not context.is_draft and _is_always_for_a_person(policy, diagnosis, answer),
            questions_left=policy.max_questions - context.questions_asked,
        )
    )
    errors = "\n".join(diagnosis.grounding_faults)
    if move == Move.REPAIR:
        memory.grounding_errors = diagnosis.grounding_faults
        return _ask_the_model_again(context, Kind.REPAIR, errors)

    diagnosis.decision = "escalate" if isinstance(move, Reason) else move
    context.diagnosis = diagnosis
    context.reply = Reply(
        text=proposal.reply,
        citations=answer.used_citations,
        sources=sources,
        read_before=session.read_message_id,
    )
    session.read_message_id = last_read_id
    memory.draft_sources = sources if context.is_draft else None
    memory.remember_cited([hit.key for hit in answer.grounding.cited])
    _forget_the_last_plan(context)
    effects: list[Effect] = [Save(diagnosis)]
    if not context.turn.state.ticket_was_diagnosed:
        effects.append(SuggestPriority(PRIORITIES[proposal.severity]))
    if isinstance(move, Reason):
        return hand_off(context, move, errors if move == Reason.UNGROUNDED else "", first=effects)
    return Result(Event.UNSURE if move == Move.ASK else Event.CONFIDENT, *effects)


def _ask_the_model_again(context: TicketContext, kind: Kind, detail: str) -> Result:
    return Result(Event.NEEDS_THE_MODEL, Save(Interaction(session=context.session, kind=kind, detail=detail)))


def _is_always_for_a_person(policy: ConfidencePolicy, diagnosis: Diagnosis, answer: ModelAnswer) -> bool:
    """A confident reply draws on every article that it cites, so the problem type of each one counts."""
    cited = {hit.problem_type for hit in answer.grounding.cited if diagnosis.band == Band.HIGH}
    return policy.wants_person(problem_types={diagnosis.problem_type, *cited}, severity=diagnosis.severity)


def _forget_the_last_plan(context: TicketContext) -> None:
    memory = context.memory
    memory.search_query, memory.grounding_errors = "", []
    memory.advice = memory.wanted_call = memory.translation = context.problem.last_check = None


def _diagnosis(context: TicketContext, policy: ConfidencePolicy) -> Diagnosis:
    answer = context.answer
    proposal, article = answer.proposal, answer.article
    band = policy.thresholds.band(proposal.confidence)
    return Diagnosis(
        session=context.session,
        feature=((article and article.feature) or proposal.feature or "")[:200],
        problem_type=article.problem_type if article else proposal.problem_type[:200],
        summary=proposal.summary,
        severity=proposal.severity,
        confidence=proposal.confidence,
        possible_causes=proposal.possible_causes,
        other_problems=[problem for problem in proposal.other_problems if problem],
        citations=answer.grounding.citations,
        grounding_faults=answer.errors_if_proceeding if band == Band.HIGH else answer.errors_if_asking,
        retrieved=[hit.key for hit in answer.task.articles],
        reading=proposal.reading if answer.task.is_reply and proposal.reading != "none" else "",
        model=answer.model,
        band=band,
        threshold_high=policy.high,
        threshold_low=policy.low,
    )
