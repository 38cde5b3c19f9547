"""Asks the model for a proposal, and checks its quotes, links and figures.

The check parses Markdown, which is too slow for a transaction, so it is made here and not in DECIDE.
"""

import json

from agents.diagnosis import prompt_context
from agents.diagnosis.context import ModelAnswer, TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.schema import Proposal
from agents.diagnosis.task import DiagnosisTask
from agents.diagnosis.transitions import Event
from agents.grounding.citations import Grounding, ground
from agents.grounding.usage import used_citations
from agents.models import ToolCall
from agents.runner import HandOff
from knowledge.models import Article
from knowledge.retrieval import Hit
from tickets.models import HandoffReason


def run(context: TicketContext) -> Result:
    task = prompt_context.diagnosis_task(context)
    product_id = context.ticket.product_id
    if not task.articles and not Article.objects.retrievable().filter(product=product_id).exists():
        raise HandOff(HandoffReason.NO_KNOWLEDGE)
    answer = context.turn.ask(task)

    proposal = answer.output
    grounding = ground(proposal.citations, task.articles)
    named, candidates = proposal.problem_type.casefold(), grounding.cited + task.articles
    article = next((hit for hit in candidates if hit.problem_type.casefold() == named), None)
    evidence, texts = task.evidence(), [proposal.question, proposal.reply, proposal.lead_in]
    context.answer = ModelAnswer(
        task=task,
        proposal=proposal,
        model=answer.model,
        grounding=grounding,
        article=article,
        used_citations=_used_citations(task, proposal, grounding, article),
        errors_if_proceeding=grounding.faults(needs_quote=True, messages=texts, evidence=evidence)
        + _problem_type_errors(grounding, article),
        errors_if_asking=grounding.faults(needs_quote=False, messages=[proposal.question], evidence=evidence),
    )
    return Result(Event.MODEL_ANSWERED)


def _problem_type_errors(grounding: Grounding, article: Hit | None) -> list[str]:
    if article is None:
        return ["The problem type is not that of any retrieved article."]
    if grounding.cited and article not in grounding.cited:
        return ["No passage is quoted from an article of that problem type."]
    return []


def _used_citations(
    task: DiagnosisTask, proposal: Proposal, grounding: Grounding, article: Hit | None
) -> list[dict[str, str]]:
    # A check's result is only for the desk, so no reply is written from it.
    results = [call.result for call in task.calls if call.result and call.source != ToolCall.Source.CHECK]
    runbook = [task.step.text, task.step.help] if task.step else []
    return used_citations(
        proposal.reply,
        grounding.citations,
        grounding.cited,
        other_sources=[*runbook, *(json.dumps(result, ensure_ascii=False) for result in results)],
        claimed=proposal.reply_sources,
        likeliest=article.key if article else "",
    )
