"""Picks the one problem that has the customer's attention. It needs no database."""

from agents.models import Problem


def active(problems: list[Problem]) -> Problem | None:
    return next((problem for problem in problems if problem.is_active), None)


def next_in_line(problems: list[Problem]) -> Problem | None:
    """An open call goes first, and then a fix that awaits its check. An answered question needs least."""
    return min(
        (problem for problem in problems if problem.is_open),
        key=lambda each: (each.call is None, not each.awaits_proof, each.is_answered_question),
        default=None,
    )


def waiting(problems: list[Problem]) -> list[Problem]:
    """The queued problems that need more than the customer's word."""
    return [each for each in problems if each.is_open and not (each.is_active or each.is_answered_question)]
