"""Finds the problem that a diagnosis is about. The model names one, and code overrules it where it must."""

from agents.diagnosis import checks
from agents.diagnosis.context import TicketContext
from agents.models import Diagnosis, Problem, ProblemKind
from policies.models import Band
from policies.outcomes import Verdict

# A reply that means one of these raises nothing new.
CLOSING_READINGS = ("fixed", "done", "later", "withdrawn")


def problem_of(context: TicketContext, diagnosis: Diagnosis) -> Problem | None:
    """Returns None for a new problem. It returns an ended one only if the reply needs nothing done."""
    current, task, number = context.problem, context.answer.task, context.answer.proposal.problem_number
    if context.is_draft or not (current.summary or current.diagnosis):
        return current
    named = current if task.problem_to_diagnose else context.numbered(number)
    is_closing = diagnosis.reading in CLOSING_READINGS or bool(diagnosis.small_talk)
    if named and not named.is_open:
        if is_closing:
            return named
        named, number = None, 0  # An ended problem is never revived.
    # Its problem type is only a guess, or the model is merely sure that the reply is talk.
    if diagnosis.band != Band.HIGH or (is_closing and not diagnosis.citations):
        return named or (None if number == 0 and not is_closing else current)

    alike = [each for each in context.problems if _has_the_type(each, diagnosis)]
    if named and ((task.problem_to_diagnose and named.diagnosis is None) or _has_the_type(named, diagnosis)):
        return named
    # Two questions may share an article, but a fault's type has one runbook and one check.
    for problem in sorted(alike, key=lambda each: not each.is_active):
        is_another_question = number == 0 and problem.kind == ProblemKind.QUESTION and not is_closing
        if problem.is_open and not is_another_question:
            return problem
    if alike and is_closing:
        return alike[-1]
    if named is None and number != 0 and not current.is_identified:
        return current
    return named if named and _may_change_its_type(named, diagnosis) else None


def _has_the_type(problem: Problem, diagnosis: Diagnosis) -> bool:
    return problem.is_identified and problem.problem_type == diagnosis.problem_type


def _may_change_its_type(problem: Problem, diagnosis: Diagnosis) -> bool:
    """A fault that its check has seen is real, so no other diagnosis can take its place."""
    if problem.problem_type and not diagnosis.problem_type:  # A look-up answers a question on the side.
        return False
    if problem.is_answered_question:
        return diagnosis.reading == "not_helped"
    return not (problem.unknown_call_id or checks.baseline_if(problem, Verdict.FAILED))
