"""Gathers the facts that decision.py decides on. The model's claims count only where code allows them."""

from agents.diagnosis.context import ModelAnswer, TicketContext
from agents.diagnosis.decision import Facts
from agents.models import Diagnosis, Session
from policies.models import Band, ConfidencePolicy

TALK = ("greeting", "thanks")


def gather(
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
    is_confident = diagnosis.band == Band.HIGH and not diagnosis.grounding_faults
    if reading == "fixed":
        if not problem.is_identified:  # There is no fix, and no check to run.
            return diagnosis.band != Band.HIGH or not diagnosis.problem_type
        is_plain = context.answer.task.could_be_thanks and context.answer.proposal.problem_number != 0
        return is_plain and problem.needs_only_their_word and not is_confident
    if diagnosis.other_problems:  # The message is about those, if it has no news of this one.
        return reading in ("", "later") and bool(problem.diagnosis) and not problem.is_our_move
    is_talk = reading == "later" or (reading in ("", "unclear") and diagnosis.small_talk in TALK)
    # Talk does not hold up a fix that is on its way.
    return is_talk and not (problem.is_our_move and (problem.diagnosis or is_confident))


def _is_always_for_a_person(policy: ConfidencePolicy, diagnosis: Diagnosis, answer: ModelAnswer) -> bool:
    """A confident reply draws on every article that it cites, so the problem type of each one counts."""
    diagnosed = [hit for hit in answer.task.articles if hit.problem_type == diagnosis.problem_type]
    cited = answer.grounding.cited if diagnosis.band == Band.HIGH else []
    named = {name for hit in [*diagnosed, *cited] for name in hit.problem_types}
    return policy.wants_person(problem_types={diagnosis.problem_type, *named}, severity=diagnosis.severity)
