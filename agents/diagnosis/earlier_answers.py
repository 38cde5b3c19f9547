"""Spares the customer a runbook's question that they have already answered.

The model proposes an answer with a quote. It counts only if code finds the quote in the customer's own words.
"""

from agents.diagnosis.context import TicketContext
from agents.diagnosis.memory import FoundAnswer
from agents.diagnosis.schema import DiagnosisInput, OpenQuestion, Proposal
from agents.grounding.own_words import find_own_words
from agents.models import Walk
from runbooks.steps import Step

MOST_QUESTIONS = 30


def open_questions(walks: dict[str, Walk], *, replying_to: Walk | None) -> list[OpenQuestion]:
    """The questions ahead that accept an earlier answer, and any that was asked and then left.

    The reply is read as the answer to the step that `replying_to` is at, so that step is not listed.
    """
    questions = []
    for problem_type, walk in walks.items():
        upcoming, last, steps = walk.upcoming(), walk.last_reached, walk.flow.steps
        for step in steps[steps.index(upcoming) :] if upcoming else []:
            asked_at = last.created_at if last and last.step_id == step.id else None
            # A question with values in it is not known until it is asked.
            if step.kind != "ask" or step.names or (walk is replying_to and step is upcoming):
                continue
            if step.accept_earlier_answer or asked_at:
                since = None if step.accept_earlier_answer else asked_at
                questions.append(OpenQuestion(problem_type, walk.version_id, step, since))
    return questions[:MOST_QUESTIONS]


def verified(task: DiagnosisInput, proposal: Proposal) -> list[FoundAnswer]:
    proposed = {each.number: each for each in proposal.earlier_answers}
    found = []
    for number, question in enumerate(task.open_questions, 1):
        given, step = proposed.get(number), question.step
        chosen = given and step.answer_named(given.answer)
        if given is None or (step.labels and not chosen):
            continue
        if words := find_own_words(given.quote, task.with_subject, since=question.since):
            label = chosen.label if chosen else ""
            found.append(FoundAnswer(version=question.version_id, step=step.id, label=label, words=words))
    return found


def answer_to(context: TicketContext, walk: Walk, step: Step) -> FoundAnswer | None:
    answers = context.memory.earlier_answers
    return next((each for each in answers if (each.version, each.step) == (walk.version_id, step.id)), None)
