"""Which passages a ticket's next messages need. An English ticket with English runbooks makes no query."""

from collections.abc import Iterator
from typing import Any

from agents.diagnosis import checks, earlier_answers
from agents.diagnosis.context import TicketContext
from agents.diagnosis.translations import passages
from agents.models import Translation, Walk
from agents.models.translations import Passage, digest_of, language_of, originals_of, tidied
from runbooks.engine import Flow
from runbooks.steps import If, Say, Spoken, Step, UseTool
from support.languages import ENGLISH


def missing(context: TicketContext) -> dict[str, list[str]]:
    """Returns the texts of each passage that is yet to be translated, by its digest."""
    wanted = {digest_of(each): texts for each in _wanted(context) if (texts := originals_of(each))}
    wanted = {digest: texts for digest, texts in wanted.items() if digest not in context.memory.untranslated}
    if not wanted:
        return {}
    stored = set(Translation.stored(context.ticket, wanted.values()).values_list("digest", flat=True))
    return {digest: texts for digest, texts in wanted.items() if digest not in stored}


def of_step(context: TicketContext, walk: Walk, step: Spoken) -> dict[str, Any]:
    """Returns the step's text, answers and help, or nothing if the author's words are to be shown."""
    if not _may_be_foreign(context, walk):
        return {}
    found = Translation.stored(context.ticket, [passages.of_step(step)]).first()
    if not (words := found and found.words):
        return {}
    answers = {label: words[tidied(label)] for label in passages.answers_of(step) if label.strip()}
    return {"text": words[tidied(step.text)], "answers": answers, "help": words.get(tidied(step.help), "")}


def _wanted(context: TicketContext) -> Iterator[Passage]:
    if context.is_draft:  # It walks no runbook, and runs no check and no change.
        return
    walk, wanted_call = context.walk, context.memory.wanted_call
    step = walk and walk.upcoming()
    if walk and isinstance(step, Spoken) and _will_be_shown_translated(context, walk, step):
        yield passages.of_step(step)
    if walk and isinstance(step, UseTool) and _may_be_foreign(context, walk):
        yield from map(passages.of_step, _sequels(walk.flow, step))
    if language_of(context.ticket) == ENGLISH:
        return
    covering = checks.covering(context, context.problem.problem_type)
    key = step.tool if isinstance(step, UseTool) else wanted_call and wanted_call.key
    yield from map(passages.of_tool, [*covering, *(tool for tool in context.tools if tool.key == key)])
    # A problem is named on its proof, and wherever a ticket has several.
    if covering or len(context.problems) > 1:
        yield from ([problem.title] for problem in context.problems)


def _will_be_shown_translated(context: TicketContext, walk: Walk, step: Step) -> bool:
    return _may_be_foreign(context, walk) and not earlier_answers.answer_to(context, walk, step)


def _may_be_foreign(context: TicketContext, walk: Walk) -> bool:
    """A German runbook is put into German too, once, since its answers may be a plain yes and no."""
    return language_of(context.ticket) != ENGLISH or walk.version.language not in ("", ENGLISH)


def _sequels(flow: Flow, change: UseTool) -> Iterator[Say]:
    """A step that shows a change's result is said along with the proof, when no model can be asked."""
    ahead, seen = [flow.after(change.id)], set()
    while ahead:
        step = ahead.pop()
        if isinstance(step, If) and step.id not in seen:
            seen.add(step.id)
            ahead += [flow.after(step.id, outcome) for outcome in step.outcomes]
        elif isinstance(step, Say) and step.names:
            yield step
