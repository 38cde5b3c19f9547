"""Chooses what to do about the problem, from what the customer's reply means."""

from django.utils.text import Truncator

from agents.diagnosis import checks, notices, spoken_steps, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Save
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind, answer, hand_off, say
from agents.diagnosis.transitions import Event
from agents.grounding.notices import from_reasoner
from agents.models import CallStatus, ProblemKind, StepRecord, ToolCall, Walk
from policies.outcomes import Verdict
from tickets.models import HandoffReason as Reason

LONGEST_LEAD_IN = 300
MOST_UNCLEAR_REPLIES = 3


def run(context: TicketContext) -> Result:
    problem, reading, call = context.problem, context.reading, context.problem.call
    if call and (call.source in (ToolCall.Source.CHECK, ToolCall.Source.CONTEXT) or context.is_draft):
        # Nobody was asked about this call, and the new plan proposes it again if it needs it.
        return Result(Event.STAY, *tool_calls.cancel(problem, "The customer wrote first."))
    if reading == "fixed":
        problem.await_proof(confirmation=context.last_written)
        cancelled = tool_calls.cancel(problem, "The customer says that the problem is gone.")
        return Result(Event.NEEDS_PROOF, *cancelled)
    if problem.awaits_proof and reading != "not_helped":
        _answer_with_the_next_message(context)
        problem.is_second_try = False  # The reply may have cut short the wait before the second try.
        return Result(Event.NEEDS_PROOF)

    problem.awaits_proof = False
    if call:
        return _with_an_open_call(context, call)
    if reading == "unclear" and _keeps_misreading(context):
        return hand_off(context, Reason.QUESTIONS_EXHAUSTED, "The AI could not make out the last replies.")
    if reading == "unclear" and _awaits_their_word(context):
        problem.questions += 1
        words = [notices.DID_NOT_FOLLOW(), notices.IS_IT_STILL_THERE()]
        return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, words))
    return _in_a_runbook(context, context.walk) if context.walk else _with_no_runbook(context)


def _keeps_misreading(context: TicketContext) -> bool:
    latest = context.session.diagnoses.order_by("-id").values_list("reading", flat=True)
    return list(latest[:MOST_UNCLEAR_REPLIES]) == ["unclear"] * MOST_UNCLEAR_REPLIES


def _awaits_their_word(context: TicketContext) -> bool:
    """They were told that the check passes, and are asked once more before any fix is tried."""
    problem = context.problem
    has_begun = problem.fix or (context.walk and context.walk.latest_record)
    return problem.was_told_check_passes and not (has_begun or problem.questions)


def _with_an_open_call(context: TicketContext, call: ToolCall) -> Result:
    problem = context.problem
    is_theirs_to_allow = call.status == CallStatus.AWAITING_CONSENT
    if context.reading == "done" and is_theirs_to_allow and checks.baseline_if(problem, Verdict.FAILED):
        problem.await_proof()
        return Result(Event.NEEDS_PROOF, *tool_calls.cancel(problem, "The customer has done it by hand."))
    if context.reading == "question" and context.reply.text:
        reply = context.reply
        return Result(Event.HAS_A_CALL, say(context, Kind.ANSWER, reply.words, citations=reply.citations))
    return tool_calls.go_back_to(context, call, notices.ONLY_THE_BUTTON)


def _in_a_runbook(context: TicketContext, walk: Walk) -> Result:
    reading, proposal, at = context.reading, context.answer.proposal, walk.position()
    left = None
    if walk.latest_record is None and context.reply.text and proposal.kind == ProblemKind.QUESTION:
        if context.problem.was_told_check_passes and reading != "not_helped":
            return answer(context, Kind.ANSWER, context.reply)
        context.memory.advice = context.reply  # It is all that they need, if the check passes.
    if at is None or not at.is_with_customer:
        _answer_with_the_next_message(context)
    elif reading == "question":
        if context.reply.text:
            return answer(context, Kind.ANSWER, context.reply)
        if help_text := at.translation.get("help") or at.step.help:
            return Result(Event.REPLIED, say(context, Kind.ANSWER, help_text))
    elif at.step.kind in ("ask", "collect"):
        _lead_in(context)
        return spoken_steps.read_answer(context, at)
    elif reading == "not_helped":
        left = at.leave(StepRecord.Outcome.NOT_HELPED)
    elif reading == "done":
        return _look_for_proof(context)
    else:
        return _ask_if_it_helped(context)
    _lead_in(context)
    return Result(Event.NEEDS_A_FIX, Save(left)) if left else Result(Event.NEEDS_A_FIX)


def _lead_in(context: TicketContext) -> None:
    lead_in = Truncator(context.answer.proposal.lead_in).chars(LONGEST_LEAD_IN)
    context.memory.preface.append(Reply(text=lead_in))


def _with_no_runbook(context: TicketContext) -> Result:
    # A reply can be about a fix only once there has been one.
    reading = context.reading if context.problem.fix else ""
    wanted, is_a_question = context.answer.proposal.tool_call, context.problem.kind == ProblemKind.QUESTION
    if reading == "done":
        return _look_for_proof(context)
    if wanted and not context.attempted_write:
        context.memory.wanted_call = tool_calls.wanted_by_the_model(context)
    elif reading == "unclear":
        return _ask_if_it_helped(context)
    elif context.reply.text and (reading == "question" or (is_a_question and reading == "answer")):
        return answer(context, Kind.ANSWER, context.reply)
    else:
        context.memory.advice = context.reply
    return Result(Event.NEEDS_A_FIX)


def _look_for_proof(context: TicketContext) -> Result:
    context.problem.await_proof(follow_up=context.answer.proposal.question)
    return Result(Event.NEEDS_PROOF)


def _ask_if_it_helped(context: TicketContext) -> Result:
    question = from_reasoner(context.answer.proposal.question) or notices.DID_IT_HELP()
    return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, question))


def _answer_with_the_next_message(context: TicketContext) -> None:
    if context.reading == "question" and context.reply.text:
        context.memory.preface.append(context.reply)
