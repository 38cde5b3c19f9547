"""Decides what a reply to a resolved ticket means. The first rule that applies wins."""

from collections.abc import Sequence
from enum import StrEnum, auto

from agents.diagnosis.schema import Proposal
from agents.models import Diagnosis, Problem, ProblemKind
from agents.models.problems import Phase
from policies.models import Band


class Meaning(StrEnum):
    """It is stored as the diagnosis's decision."""

    WANTS_PERSON = auto()
    UPSET = auto()
    THANKS = auto()
    SOMETHING_NEW = auto()  # It is a new problem, or a question about an old one.
    REOPEN = auto()  # The problem is back, or code cannot tell.


def meaning_of(
    proposal: Proposal, diagnosis: Diagnosis, *, earlier: Sequence[Problem], could_be_thanks: bool
) -> Meaning:
    """`earlier` holds the ticket's ended problems, in the order in which the model was shown them."""
    if proposal.wants_person:
        return Meaning.WANTS_PERSON
    if proposal.is_upset:
        return Meaning.UPSET
    if diagnosis.small_talk == "spam" or any(each.reading == "not_helped" for each in proposal.updates):
        return Meaning.REOPEN

    reading, problem = diagnosis.reading, _problem_meant(proposal, diagnosis, earlier)
    is_new = problem is None and diagnosis.band == Band.HIGH and any(each.problem_type for each in earlier)
    is_thanks = diagnosis.small_talk == "thanks" and reading not in ("not_helped", "question")
    is_content = reading in ("fixed", "withdrawn", "later") and not is_new
    if is_thanks or is_content:
        if diagnosis.other_problems:
            return Meaning.SOMETHING_NEW
        return Meaning.THANKS if could_be_thanks else Meaning.REOPEN
    if problem and problem.phase != Phase.WITHDRAWN and problem.kind == ProblemKind.FAULT:
        return Meaning.SOMETHING_NEW if reading == "question" else Meaning.REOPEN
    return Meaning.REOPEN if reading == "not_helped" and not is_new else Meaning.SOMETHING_NEW


def _problem_meant(proposal: Proposal, diagnosis: Diagnosis, earlier: Sequence[Problem]) -> Problem | None:
    """A confident problem type overrules the number that the model gives."""
    if diagnosis.band == Band.HIGH:
        alike = [
            each for each in earlier if each.problem_type and each.problem_type == diagnosis.problem_type
        ]
        if alike:
            return alike[-1]
    return dict(enumerate(earlier, 1)).get(proposal.problem_number or 0)
