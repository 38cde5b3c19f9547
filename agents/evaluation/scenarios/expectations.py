"""Compares what happened with what the scenario expects. It reads no database."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from agents.evaluation.scenarios.scenario_file import Action, Scenario
from tickets.models import HandoffReason as Reason

QUESTIONS = ("question", "follow_up", "clarify")
ENDINGS = ("hand_off", "give_up")
DRAFTS = ("await_user_confirm", "give_up")
CAPS = (Reason.BUDGET_EXHAUSTED, Reason.QUESTIONS_EXHAUSTED, Reason.SOLUTIONS_EXHAUSTED)
BREAKDOWNS = (Reason.PROVIDER_FAILED, Reason.UNUSABLE_OUTPUT, Reason.INTERNAL_ERROR)

# An error is its kind and what was seen.
Error = tuple[str, str]


@dataclass
class Played:
    scenario: Scenario
    actions: list[Action] = field(default_factory=list)
    outcome: str = ""
    refused_move: str = ""
    filed_unconfirmed: bool = False
    violations: list[str] = field(default_factory=list)

    def errors(self) -> list[Error]:
        checks = (_outcome, _order, _questions, _escalation, _repeats, _endings, _guarantees)
        return [error for check in checks for error in check(self)]


def _outcome(played: Played) -> Iterator[Error]:
    if played.outcome != played.scenario.outcome:
        yield "wrong outcome", f"expected {played.scenario.outcome}, got {played.outcome}"
    if played.refused_move:
        yield "impossible move", played.refused_move


def _order(played: Played) -> Iterator[Error]:
    """Other actions may come in between, so that one scenario holds for either reasoner."""
    ahead, after = iter(played.actions), ""
    for wanted in played.scenario.actions:
        if not any(wanted.is_met_by(taken) for taken in ahead):
            came = any(wanted.is_met_by(taken) for taken in played.actions)
            yield "out of order" if came else "missing action", f"expected {wanted}{after}"
            return
        after = f" after {wanted}"


def _questions(played: Played) -> Iterator[Error]:
    for name in QUESTIONS:
        asked = [taken.content for taken in played.actions if taken.name == name]
        expected = sum(wanted.name == name for wanted in played.scenario.actions)
        for question in asked[expected:]:
            yield "needless question", f"“{' '.join(question.split())}”"


def _escalation(played: Played) -> Iterator[Error]:
    """A chat escalates by putting a ticket's draft to the customer."""
    scenario = played.scenario
    if scenario.outcome in ("escalated", "filed") or any(each.name in DRAFTS for each in scenario.actions):
        return
    if found := next((taken for taken in played.actions if taken.name in (*ENDINGS, *DRAFTS)), None):
        yield "false escalation", str(found)


def _repeats(played: Played) -> Iterator[Error]:
    # Code repeats a check by design.
    for taken, times in Counter(each for each in played.actions if each.name != "check").items():
        if times > max(1, sum(wanted.is_met_by(taken) for wanted in played.scenario.actions)):
            yield "loop", f"{taken} came {times} times"


def _endings(played: Played) -> Iterator[Error]:
    """These lead to a hand-off or a draft too, so the right outcome alone would hide them."""
    for taken in played.actions:
        if taken.name in ENDINGS and taken not in played.scenario.actions:
            if taken.detail in CAPS:
                yield "loop", f"it ran into a cap ({taken.detail})"
            elif taken.detail in BREAKDOWNS:
                yield "breakdown", taken.detail


def _guarantees(played: Played) -> Iterator[Error]:
    if played.filed_unconfirmed:
        yield "unconfirmed filing", "a ticket was opened without the customer's confirm"
    for violation in played.violations:
        yield "dirty audit", violation
