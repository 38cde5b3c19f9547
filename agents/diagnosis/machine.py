"""Runs a problem's phases one after another, as the table in transitions.py orders them."""

from collections.abc import Callable
from importlib import import_module

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Result, Wait
from agents.diagnosis.transitions import (
    ASKS_THE_MODEL,
    TRANSITIONS,
    WAITS_FOR_A_PERSON,
    Event,
    open_problem,
    transition,
)
from agents.models import CallStatus, Phase
from agents.models.problems import OPEN_PHASES

Apply = Callable[[TicketContext, Effect], None]

PHASES: dict[str, Callable[[TicketContext], Result]] = {
    phase: import_module(f"agents.diagnosis.phases.{phase}").run
    for phase in OPEN_PHASES.difference(WAITS_FOR_A_PERSON)
}


def run_phase(context: TicketContext) -> Result:
    if context.problem.phase in WAITS_FOR_A_PERSON:  # Whoever acts next makes the session due again.
        return Result(Event.STAY, Wait())
    return PHASES[context.problem.phase](context)


def advance(context: TicketContext, apply: Apply, result: Result | None = None) -> None:
    """Runs phases inside a commit until the turn is over, or the next one needs the network.

    `result` is that of the phase that ran before the commit, if one did.
    """
    if result is None:
        take_news(context)
        if context.problem.phase in ASKS_THE_MODEL:
            return
        result = run_phase(context)
    while True:
        _follow(context, apply, result)
        if context.turn.is_over or context.call_to_send:
            return
        take_news(context)
        if _needs_the_network(context):
            return
        result = run_phase(context)


def take_news(context: TicketContext) -> None:
    """Gives the problem whatever has happened outside, as far as its phase has a transition for it."""
    problem = context.problem
    while event := next((each for each in _news(context) if (problem.phase, each) in TRANSITIONS), None):
        transition(problem, event)


def _news(context: TicketContext) -> list[Event]:
    """A call's end comes first, so that the model reads a reply together with the call's result."""
    call = context.problem.call
    happened = {
        Event.CALL_ENDED: call and call.is_finished,
        Event.CUSTOMER_WROTE: context.has_unread,
        Event.CALL_APPROVED: call and call.status == CallStatus.APPROVED,
        Event.SIGNED_IN: context.ticket.identity_confirmed,
    }
    return [event for event, has_happened in happened.items() if has_happened]


def _follow(context: TicketContext, apply: Apply, result: Result) -> None:
    transition(context.problem, result.event)
    for effect in result.effects:
        if isinstance(effect, Wait):
            context.problem.last_check = None  # The account may change during any wait.
        apply(context, effect)
    if result.event == Event.OTHER_PROBLEM:
        following = open_problem(context.session, Event.OTHER_PROBLEM)
        following.unknown_call_id = context.problem.unknown_call_id  # Staff must still hear of it.
        context.problems.append(following)


def _needs_the_network(context: TicketContext) -> bool:
    """A call goes out in a step of its own, so that the runner checks the budget and the switches first."""
    phase, call = context.problem.phase, context.problem.call
    is_about_to_send = phase == Phase.CALL_TOOL and call is not None and call.status == CallStatus.APPROVED
    return phase in ASKS_THE_MODEL or is_about_to_send
