"""Puts a proposal to the policy and the grounding check, and records the diagnosis."""

import json
from dataclasses import dataclass

from agents.diagnosis.decision import Facts, Move, decide
from agents.diagnosis.memory import Reply
from agents.diagnosis.schema import Proposal
from agents.diagnosis.task import DiagnosisTask
from agents.diagnosis.work import Kind, Work
from agents.grounding.citations import Grounding, ground
from agents.grounding.usage import used_citations
from agents.models import Diagnosis, Interaction, ToolCall
from agents.reasoners.base import Answer
from knowledge.retrieval import Hit
from policies.bands import Band
from policies.models import ConfidencePolicy, Severity
from tickets.models import HandoffReason as Reason
from tickets.models import Priority

PRIORITIES: dict[str, Priority] = {
    Severity.LOW: Priority.LOW,
    Severity.MEDIUM: Priority.NORMAL,
    Severity.HIGH: Priority.HIGH,
    Severity.CRITICAL: Priority.URGENT,
}


@dataclass(frozen=True)
class Checked:
    """The model's answer after the grounding check, which parses Markdown and so runs before the commit."""

    answer: Answer[Proposal]
    grounding: Grounding
    named: Hit | None  # the article of the problem type that it names
    used: list[dict[str, str]]  # the citations that its reply draws on
    faults_to_proceed: list[str]
    faults_to_ask: list[str]


def check_grounding(brief: DiagnosisTask, answer: Answer[Proposal]) -> Checked:
    proposal = answer.output
    grounding = ground(proposal.citations, brief.articles)
    candidates = grounding.cited + brief.articles
    named = next(
        (hit for hit in candidates if hit.problem_type.casefold() == proposal.problem_type.casefold()), None
    )
    return Checked(
        answer,
        grounding,
        named,
        used=_used(grounding, proposal, brief, named),
        faults_to_proceed=_faults(grounding, proposal, brief, named, to_proceed=True),
        faults_to_ask=_faults(grounding, proposal, brief, named, to_proceed=False),
    )


def judge(work: Work, brief: DiagnosisTask, checked: Checked) -> tuple[Diagnosis, Move | Reason] | None:
    """None if the model is to be asked again first, after its search or for a repair."""
    answer, grounding, named = checked.answer, checked.grounding, checked.named
    memory, ticket, proposal = work.memory, work.ticket, answer.output
    is_unattended = not work.session.drafts_reply  # a draft's ticket is with a person already
    wants_person = is_unattended and proposal.wants_person and bool(brief.new_text)
    if brief.may_search and proposal.search_query and not wants_person:
        memory.search_query = proposal.search_query[:500]
        Interaction.objects.create(session=work.session, kind=Kind.SEARCH, detail=memory.search_query)
        return None

    policy = ConfidencePolicy.ruling(product_id=ticket.product_id, category_id=ticket.category_id)
    band = policy.thresholds.band(proposal.confidence)
    sources = grounding.require_current(ticket.product_id, reply=f"{proposal.reply}\n{proposal.question}")
    problem_type = named.problem_type if named else proposal.problem_type[:200]
    faults = checked.faults_to_proceed if band == Band.HIGH else checked.faults_to_ask
    # An answer draws on every article that it cites, so each one's problem type is put to the policy.
    answered_from = {hit.problem_type for hit in grounding.cited if band == Band.HIGH}
    move = decide(
        Facts(
            wants_person=wants_person,
            band=band,
            is_grounded=not faults,
            was_repaired=bool(memory.faults),
            always_a_person=is_unattended
            and policy.wants_person(problem_types={problem_type, *answered_from}, severity=proposal.severity),
            questions_left=policy.max_questions - memory.questions,
        )
    )
    if move == Move.REPAIR:
        memory.faults = faults
        Interaction.objects.create(session=work.session, kind=Kind.REPAIR, detail="\n".join(faults))
        return None

    work.set_first_priority(PRIORITIES[proposal.severity])
    memory.search_query, memory.faults = "", []
    read_before = work.session.read_message_id
    memory.replies.append(
        Reply(text=proposal.reply, citations=checked.used, sources=sources, read_before=read_before)
    )
    memory.cited = list(dict.fromkeys([*memory.cited, *(hit.key for hit in grounding.cited)]))
    diagnosis = Diagnosis.objects.create(
        session=work.session,
        feature=((named and named.feature) or proposal.feature or "")[:200],
        problem_type=problem_type,
        summary=proposal.summary,
        severity=proposal.severity,
        confidence=proposal.confidence,
        possible_causes=proposal.possible_causes,
        other_problems=[problem for problem in proposal.other_problems if problem],
        citations=grounding.citations,
        grounding_faults=faults,
        retrieved=[hit.key for hit in brief.articles],
        reading=proposal.reading if brief.is_reply and proposal.reading != "none" else "",
        model=answer.model,
        band=band,
        threshold_high=policy.high,
        threshold_low=policy.low,
        decision="escalate" if isinstance(move, Reason) else move,
    )
    return diagnosis, move


def _used(
    grounding: Grounding, proposal: Proposal, brief: DiagnosisTask, named: Hit | None
) -> list[dict[str, str]]:
    # A check's result is the desk's own business, and no reply is written from it.
    results = [call.result for call in brief.calls if call.result and call.source != ToolCall.Source.CHECK]
    runbook = [brief.step.text, brief.step.help] if brief.step else []
    return used_citations(
        proposal.reply,
        grounding.citations,
        grounding.cited,
        other_sources=[*runbook, *(json.dumps(result, ensure_ascii=False) for result in results)],
        claimed=proposal.reply_sources,
        likeliest=named.key if named else "",
    )


def _faults(
    grounding: Grounding, proposal: Proposal, brief: DiagnosisTask, named: Hit | None, *, to_proceed: bool
) -> list[str]:
    may_be_sent = [proposal.question, proposal.reply, proposal.lead_in] if to_proceed else [proposal.question]
    faults = grounding.faults(needs_quote=to_proceed, messages=may_be_sent, evidence=brief.evidence())
    if to_proceed and named is None:
        faults.append("The problem type is not that of any retrieved article.")
    elif to_proceed and grounding.cited and named not in grounding.cited:
        faults.append("No passage is quoted from an article of that problem type.")
    return faults
