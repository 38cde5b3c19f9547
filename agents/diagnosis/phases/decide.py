"""Puts the model's proposal to the confidence policy, and records the diagnosis."""

from agents.diagnosis import matching, refusals, tool_calls
from agents.diagnosis.context import ModelAnswer, TicketContext
from agents.diagnosis.decision import INTERIM, Decision, Facts, decide
from agents.diagnosis.effects import Dismiss, Effect, Result, Save, SuggestPriority
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind
from agents.diagnosis.transitions import Event
from agents.models import Diagnosis, Interaction, Session, ToolCall
from agents.runner import Stale
from agents.tools import calls
from policies.models import Band, ConfidencePolicy, Severity
from tickets.models import HandoffReason as Reason
from tickets.models import Priority

TALK = ("greeting", "thanks")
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
    refusals.correct_reading(context, diagnosis)
    decision = decide(_facts(context, policy, diagnosis, wants_person=wants_person))
    if decision == Decision.REPAIR:
        memory.grounding_errors = diagnosis.grounding_faults
        return _ask_the_model_again(context, Kind.REPAIR, "\n".join(diagnosis.grounding_faults))

    diagnosis.decision = "escalate" if isinstance(decision, Reason) else decision
    context.diagnosis, context.decision = diagnosis, decision
    memory.remember_cited([hit.key for hit in answer.grounding.cited])
    if decision == Decision.LOOK_UP:
        memory.search_query, memory.grounding_errors = "", []  # The result may call for another search.
        return Result(Event.NEEDS_A_LOOK_UP, Save(diagnosis), _look_up(context))
    if decision in (Decision.SPAM, Decision.THANKS):
        return Result(Event.WITHDREW, Save(diagnosis), Dismiss(as_spam=decision == Decision.SPAM))

    context.reply = Reply(
        text=proposal.reply,
        citations=answer.used_citations,
        sources=sources,
        read_before=session.read_message_id,
    )
    effects: list[Effect] = [Save(diagnosis), *refusals.decline(context)]
    session.read_message_id, session.solved_press = last_read_id, None
    memory.draft_sources = sources if context.is_draft else None
    _forget_the_last_plan(context)
    if not context.turn.state.ticket_was_diagnosed and decision not in INTERIM:
        effects.append(SuggestPriority(PRIORITIES[proposal.severity]))
    return Result(Event.DECIDED, *effects)


def _facts(
    context: TicketContext, policy: ConfidencePolicy, diagnosis: Diagnosis, *, wants_person: bool
) -> Facts:
    answer, target, product = context.answer, context.target, context.ticket.product
    wanted, is_live_news = answer.proposal.tool_call, not context.is_draft and bool(answer.task.new_text)
    may_dismiss, is_a_follow_up = _may_dismiss(context), context.ticket.follows_id is not None
    return Facts(
        wants_person=wants_person,
        band=Band(diagnosis.band),
        is_grounded=not diagnosis.grounding_faults,
        was_repaired=bool(context.memory.grounding_errors),
        always_a_person=not context.is_draft and _is_always_for_a_person(policy, diagnosis, answer),
        questions_left=policy.max_questions - (target.questions if target else 0),
        is_upset=is_live_news and answer.proposal.is_upset and diagnosis.reading != "fixed",
        is_only_talk=is_live_news and _is_only_talk(context, diagnosis),
        opens_with_spam=may_dismiss and diagnosis.small_talk == "spam" and not is_a_follow_up,
        opens_with_thanks=may_dismiss and is_a_follow_up and _is_only_thanks(context),
        wants_a_look_up=bool(wanted and not context.attempted_write and context.can_look_up(wanted.tool)),
        may_look_early=product.early_look_ups or bool(wanted and wanted.tool in product.context),
    )


def _may_dismiss(context: TicketContext) -> bool:
    """Only a new ticket's opening can go unanswered, and not one that a customer filed from a chat."""
    if context.is_draft or context.session.trigger == Session.Trigger.HANDED_BACK:
        return False
    is_opening = not context.session.read_message_id and not context.turn.state.ticket_was_diagnosed
    return is_opening and not (context.chat or context.ticket.is_known_issue)


def _is_only_thanks(context: TicketContext) -> bool:
    task, proposal = context.answer.task, context.answer.proposal
    is_thanks = proposal.small_talk == "thanks" and proposal.reading not in ("not_helped", "question")
    return (is_thanks or proposal.reading == "fixed") and task.could_be_thanks and not proposal.other_problems


def _is_only_talk(context: TicketContext, diagnosis: Diagnosis) -> bool:
    problem, reading = context.target, diagnosis.reading
    if problem is None:
        return False
    if reading == "withdrawn" or not problem.is_open:
        return True
    if reading == "fixed":  # With no diagnosis there is no fix, and no check to run.
        return problem.diagnosis is None and diagnosis.band != Band.HIGH
    is_talk = reading == "later" or (reading in ("", "unclear") and diagnosis.small_talk in TALK)
    # Talk does not hold up a fix that is on its way, or a problem that the same message raises.
    is_known = problem.diagnosis is not None or (
        diagnosis.band == Band.HIGH and not diagnosis.grounding_faults
    )
    return is_talk and not (problem.is_our_move and is_known) and not diagnosis.other_problems


def _look_up(context: TicketContext) -> Effect:
    wanted = context.answer.proposal.tool_call
    assert wanted
    call = ToolCall(
        session=context.session,
        diagnosis=context.diagnosis,
        source=ToolCall.Source.MODEL,
        tool_key=wanted.tool,
        arguments=calls.read_arguments(wanted.arguments),
        justification=wanted.reason,
    )
    return tool_calls.propose_look_up(context, call)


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


def _reading(context: TicketContext) -> str:
    task, proposal = context.answer.task, context.answer.proposal
    if not task.is_reply:
        # A second message may take back the first before either is answered.
        is_new_ticket = context.session.trigger == Session.Trigger.NEW_TICKET
        is_burst = sum(each.is_new for each in task.conversation) > 1 and is_new_ticket
        return proposal.reading if is_burst and proposal.reading in ("fixed", "withdrawn") else ""
    is_reopened = context.session.trigger == Session.Trigger.AFTER_RESOLUTION and len(context.problems) == 1
    if is_reopened and not (context.session.only_reads or context.problem.summary):
        # Any thanks or report in the reply is about what was resolved, and not about this problem.
        return "withdrawn" if proposal.reading == "withdrawn" else ""
    is_bare_thanks = proposal.small_talk == "thanks" and proposal.reading in ("none", "unclear")
    if is_bare_thanks and context.problem.is_answered_question:
        return "fixed"
    return "" if proposal.reading == "none" else proposal.reading


def diagnosis_of(context: TicketContext, policy: ConfidencePolicy) -> Diagnosis:
    answer = context.answer
    proposal, article = answer.proposal, answer.article
    band = policy.thresholds.band(proposal.confidence)
    return Diagnosis(
        session=context.session,
        feature=((article and article.feature) or proposal.feature or "")[:200],
        problem_type=article.problem_type if article else proposal.problem_type[:200],
        kind=proposal.kind,
        summary=proposal.summary,
        severity=proposal.severity,
        confidence=proposal.confidence,
        possible_causes=proposal.possible_causes,
        other_problems=[problem for problem in proposal.other_problems if problem],
        citations=answer.grounding.all_citations,
        grounding_faults=answer.errors_if_proceeding if band == Band.HIGH else answer.errors_if_asking,
        retrieved=[hit.key for hit in answer.task.articles],
        reading=_reading(context),
        small_talk=proposal.small_talk if answer.task.new_text and proposal.small_talk != "none" else "",
        model=answer.model,
        band=band,
        threshold_high=policy.high,
        threshold_low=policy.low,
    )
