"""Asks the model for a proposal, and checks its quotes, links and figures.

The check parses Markdown, which is too slow for a transaction, so it is made here and not in DECIDE.
"""

import json

from agents.diagnosis import earlier_answers, prompt_context
from agents.diagnosis.context import ModelAnswer, TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.schema import Proposal
from agents.diagnosis.task import DiagnosisTask
from agents.diagnosis.transitions import Event
from agents.grounding import look_ups
from agents.grounding.citations import Grounding, ground
from agents.grounding.evidence import shorten
from agents.grounding.usage import used_citations
from agents.models import Problem, ToolCall
from agents.runner import HandOff
from knowledge.models import Article
from knowledge.retrieval import Hit
from policies.gate import only_looks
from tickets.models import HandoffReason

# After one of these, the model's reply is not sent.
NEEDS_NO_REPLY = ("fixed", "done", "unclear")


def run(context: TicketContext) -> Result:
    if prompt_context.restate_messages(context):
        return Result(Event.STAY)  # That was this step's call.
    task = prompt_context.diagnosis_task(context)
    product_id = context.ticket.product_id
    has_sources = task.articles or _may_answer_from_look_ups(context, task)
    if not has_sources and not Article.objects.retrievable().filter(product=product_id).exists():
        raise HandOff(HandoffReason.NO_KNOWLEDGE)
    answer = context.turn.ask(task)

    proposal = answer.output
    # "Thanks" for an answer from a look-up may come long after that look-up has gone stale.
    is_closing = _closes_a_look_up_question(context, task, proposal)
    results = [call for call in task.calls if look_ups.has_facts(call)] if is_closing else task.look_ups
    grounding = ground(proposal.citations, task.articles, results)
    named, candidates = proposal.problem_type.casefold(), grounding.cited + task.articles
    article = next((hit for hit in candidates if hit.problem_type.casefold() == named), None)
    needs_no_article = not grounding.cited and (is_closing or bool(grounding.looked_up))
    evidence = task.evidence(results, has_no_article=needs_no_article)
    texts = [proposal.question, proposal.reply, proposal.lead_in]
    errors = grounding.faults(
        needs_quote=bool(proposal.reply) or not is_closing, messages=texts, evidence=evidence
    )
    if needs_no_article:
        errors += _look_up_errors(context, proposal, is_closing=is_closing)
    else:
        errors += _problem_type_errors(grounding, article)
    used = _used_citations(task, proposal, grounding, article)
    context.answer = ModelAnswer(
        task=task,
        proposal=proposal,
        model=answer.model,
        grounding=grounding,
        article=article,
        used_citations=used + _used_look_ups(proposal, grounding),
        errors_if_proceeding=errors,
        errors_if_asking=grounding.faults(needs_quote=False, messages=[proposal.question], evidence=evidence),
    )
    context.memory.earlier_answers = earlier_answers.verified(task, proposal)
    return Result(Event.MODEL_ANSWERED)


def _may_answer_from_look_ups(context: TicketContext, task: DiagnosisTask) -> bool:
    own = [tool for tool in task.tools if only_looks(tool) and not (tool.is_built_in or tool.verifies)]
    has_results = any(map(look_ups.has_facts, task.calls))
    return has_results or bool(task.look_ups_after_sign_in or (own and context.ticket.product.early_look_ups))


def _problem_named(context: TicketContext, proposal: Proposal) -> Problem:
    return context.numbered(proposal.problem_number) or context.problem


def _closes_a_look_up_question(context: TicketContext, task: DiagnosisTask, proposal: Proposal) -> bool:
    problem = _problem_named(context, proposal)
    is_about_it = problem.diagnosis and not (problem.problem_type or proposal.problem_type)
    says_no_more = proposal.reading in NEEDS_NO_REPLY or (proposal.reading, proposal.small_talk) == (
        "none",
        "thanks",
    )
    return bool(is_about_it) and task.is_reply and proposal.problem_number != 0 and says_no_more


def _look_up_errors(context: TicketContext, proposal: Proposal, *, is_closing: bool) -> list[str]:
    """A result says how things stand. What to do about it has to come from an article."""
    problem, wanted = _problem_named(context, proposal), proposal.tool_call
    is_a_report = problem.problem_type and proposal.reading in ("fixed", "done", "not_helped")
    if proposal.problem_type or is_a_report:
        return ["No article of the problem's type is quoted. An answer from a look-up alone has no type."]
    if proposal.kind != "question" and not is_closing:
        return ["A look-up alone can only answer a question. Advice on a fault must quote an article."]
    if wanted and not context.can_look_up(wanted.tool):
        return [
            f"A look-up alone is no ground for {shorten(wanted.tool)}. Quote the article that calls for it."
        ]
    return []


def _used_look_ups(proposal: Proposal, grounding: Grounding) -> list[dict[str, str]]:
    """If the reply is too freely worded to match a field, the source is named with no quote."""
    quoted = [each.as_used_in(proposal.reply) for each in grounding.looked_up]
    used = [each.citation for each in quoted if each.fields]
    claimed = [each.citation for each in quoted if each.citation["key"] in (proposal.reply_sources or ())]
    return used or (claimed if grounding.cited else [each.citation for each in quoted])[:1]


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
