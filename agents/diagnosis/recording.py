"""Makes the row that records the model's proposal, with its band and its grounding errors."""

from agents.diagnosis.context import TicketContext
from agents.models import Diagnosis, Session
from policies.models import Band, ConfidencePolicy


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


def read_thanks(context: TicketContext, diagnosis: Diagnosis) -> None:
    """Bare thanks say that all is well only if nothing else is awaited. After advice they are mere talk."""
    is_bare = diagnosis.small_talk == "thanks" and diagnosis.reading in ("", "unclear")
    if is_bare and context.target and context.target.needs_only_their_word:
        diagnosis.reading = "fixed"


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
    return "" if proposal.reading == "none" else proposal.reading
