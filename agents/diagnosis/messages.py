"""The effects with which a phase speaks to the customer, or hands the ticket to staff."""

from collections.abc import Sequence
from dataclasses import replace

from django.conf import settings
from django.urls import reverse

from agents.diagnosis import attention, notices
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Escalate, PostNotice, Result, Say
from agents.diagnosis.memory import Reply
from agents.diagnosis.transitions import Event
from agents.grounding.failed_advice import failed_in_chat, failed_on
from agents.grounding.freshness import ArticleChanges
from agents.models import Diagnosis, Interaction, ProblemKind, ToolCall
from agents.tools import wording
from policies.outcomes import Verdict
from support.notices import Notice, Words, paragraphs
from tickets.models import HandoffReason as Reason
from tickets.models import Party

Kind = Interaction.Kind

NOT_PROVEN = {Verdict.FAILED: notices.CHECK_FAILED, Verdict.INCONCLUSIVE: notices.CHECK_INCONCLUSIVE}


def say(
    context: TicketContext,
    kind: Kind,
    words: Words,
    *,
    citations: Sequence[dict[str, str]] = (),
    diagnosis: Diagnosis | None = None,
) -> Say:
    problem = context.problem
    offers_solution = bool(problem.fix) and kind not in (Kind.QUESTION, Kind.NOTICE, Kind.SMALL_TALK)
    return Say(kind, with_preface(context, words), diagnosis or problem.diagnosis, citations, offers_solution)


def answer(context: TicketContext, kind: Kind, reply: Reply) -> Result:
    """A question that has its answer makes way for any problem that is waiting."""
    problem, message = context.problem, say(context, kind, reply.words, citations=reply.citations)
    if problem.kind == ProblemKind.QUESTION and not context.walk and attention.waiting(context.problems):
        problem.is_our_move = False
        return Result(Event.SET_ASIDE, replace(message, offers_solution=False, more_follows=True))
    return Result(Event.REPLIED, message)


def say_next(context: TicketContext, words: Words, *, must_be_said: bool = False) -> None:
    """Has the next message begin with these words."""
    context.memory.preface += [Reply.of(each, must_be_said=must_be_said) for each in paragraphs(words)]


def with_preface(context: TicketContext, words: Words) -> list[str | Notice]:
    """Puts whatever waits to be said ahead of the words, so that the customer gets one message."""
    preface, context.memory.preface = context.memory.preface, []
    return list(paragraphs([[part.words for part in preface], words]))


def keep_what_must_be_said(context: TicketContext) -> None:
    """Whatever else goes unsaid, the customer must hear what was changed and found in their account."""
    context.memory.preface = [part for part in context.memory.preface if part.must_be_said]


def drop_unsaid_verdict(context: TicketContext) -> None:
    preface = context.memory.preface
    context.memory.preface = [part for part in preface if not any(map(part.is_a, NOT_PROVEN.values()))]


def say_what_must_be_said(context: TicketContext) -> list[Effect]:
    keep_what_must_be_said(context)
    return [say(context, Kind.NOTICE, "")] if context.memory.preface else []


def is_outdated(context: TicketContext, reply: Reply) -> bool:
    """An article may be withdrawn or corrected while the reply waits for a check or a translation."""
    changes = ArticleChanges(reply.sources, product_id=context.ticket.product_id, reply=reply.with_quotes)
    return changes.is_outdated


def ask_to_sign_in(context: TicketContext) -> list[Effect]:
    """The customer is asked once in a session."""
    if context.memory.sign_in_link_sent:
        return []
    context.memory.sign_in_link_sent = True
    return [PostNotice(notices.PLEASE_SIGN_IN(link=sign_in_link(context)))]


def sign_in_link(context: TicketContext) -> str:
    if context.ticket.pk is None:  # The playground's ticket has no page.
        return "(a sign-in link)"
    return f"{settings.SITE_URL}{reverse('confirm-identity', args=[context.ticket.pk])}"


def hand_off(
    context: TicketContext, reason: Reason, detail: str = "", *, first: Sequence[Effect] = ()
) -> Result:
    if reason == Reason.VERIFICATION_FAILED:  # Its notice says the same.
        drop_unsaid_verdict(context)
    return Result(Event.GAVE_UP, *first, *say_what_must_be_said(context), Escalate(reason, detail))


def exhausted_reason(context: TicketContext, reason: Reason) -> Reason:
    """Why a ticket goes to staff when nothing is left to try. A disproved claim is the more useful reason."""
    return Reason.VERIFICATION_FAILED if context.problem.claim_was_disproved else reason


def hand_off_unknown_call(context: TicketContext, call: ToolCall) -> Result:
    detail = f"The outcome of {wording.for_staff(call)} is unknown, and it was not sent again. {call.error}"
    return hand_off(context, Reason.TOOL_FAILED, f"{detail} See whether it took effect before you repeat it.")


def hand_off_if_it_failed_before(context: TicketContext, advice: str) -> Result | None:
    """Advice that failed in the chat, or on one of the customer's earlier tickets, is not given again."""
    if failed_in_chat(advice, context.chat, language=context.ticket.language):
        detail = "The AI had only the advice that had not helped in the chat."
        return hand_off(context, exhausted_reason(context, Reason.SOLUTIONS_EXHAUSTED), detail)
    if not context.history:
        return None
    # A follow-up inherits its subject, which says nothing of why the customer writes now.
    subject = "" if context.ticket.follows_id else context.ticket.subject
    written = [message.body for message in context.thread if message.author_role == Party.CUSTOMER]
    earlier = failed_on(
        advice, context.history, written=context.search.in_both_languages([subject, *written])
    )
    if earlier is None:
        return None
    detail = f"The AI had only the advice that the customer was given on ticket #{earlier.pk}."
    return hand_off(context, exhausted_reason(context, Reason.SOLUTIONS_EXHAUSTED), detail)
