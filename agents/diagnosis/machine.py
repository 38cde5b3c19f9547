"""Runs a problem's phases one after another, as the table in transitions.py orders them."""

from collections.abc import Callable, Iterable
from importlib import import_module

from agents.diagnosis import attention, checks, endings, waits
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, EndProblem, Move, Result, Save, Wait
from agents.diagnosis.transitions import ASKS_THE_MODEL, TRANSITIONS, WAITS_FOR_A_PERSON, Event, transition
from agents.models import CallStatus, Phase, Problem
from agents.models.problems import ACTIVE_PHASES

Apply = Callable[[TicketContext, Effect], None]

PHASES: dict[str, Callable[[TicketContext], Result]] = {
    phase: import_module(f"agents.diagnosis.phases.{phase}").run
    for phase in ACTIVE_PHASES.difference(WAITS_FOR_A_PERSON)
}


def run_phase(context: TicketContext) -> Result:
    if context.problem.phase in WAITS_FOR_A_PERSON:  # Whoever acts next makes the session due again.
        return Result(Event.STAY, *endings.proven_in_the_queue(context), Wait())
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
    session, problem, call = context.session, context.problem, context.problem.call
    happened = {
        Event.CALL_ENDED: call and call.is_finished,
        Event.PRESSED_SOLVED: 0 < (session.solved_press_id or 0) <= session.read_message_id,
        Event.CUSTOMER_WROTE: context.has_unread,
        Event.WATCH_PASSED: checks.watch_passed(problem),
        Event.TIME_UP: waits.is_over(problem),
        Event.CALL_APPROVED: call and call.status == CallStatus.APPROVED,
        Event.SIGNED_IN: context.ticket.identity_confirmed and context.memory.awaits_sign_in(problem),
        Event.NEEDS_A_LOOK_UP: _needs_a_look_up(context),
    }
    return [event for event, has_happened in happened.items() if has_happened]


def _needs_a_look_up(context: TicketContext) -> bool:
    if context.problem.phase == Phase.DIAGNOSE:
        return context.next_look_up is not None
    return context.memory.question_awaits_sign_in and context.ticket.identity_confirmed


def _follow(context: TicketContext, apply: Apply, result: Result) -> None:
    problem = context.problem
    transition(problem, result.event)
    _apply_all(context, apply, result.effects)
    if context.turn.is_over or problem.is_active:
        return
    _put_away(context, apply, problem)
    if following := attention.active(context.problems):
        context.problem = following
    elif following := attention.next_in_line(context.problems):
        endings.mention(context, problem)
        transition(following, Event.ITS_TURN)
        context.problem = following
    else:
        _apply_all(context, apply, endings.end_ticket(context))


def _apply_all(context: TicketContext, apply: Apply, effects: Iterable[Effect | Move]) -> None:
    for effect in effects:
        if isinstance(effect, Move):
            transition(effect.problem, effect.event)
            _put_away(context, apply, effect.problem)
            continue
        if isinstance(effect, Wait):
            context.problem.last_check = None  # The account may change during any wait.
            context.memory.fetched = []
        apply(context, effect)


def _put_away(context: TicketContext, apply: Apply, problem: Problem) -> None:
    """The step itself saves only the problem that is active when it ends."""
    problem.last_check = None
    apply(context, Save(problem) if problem.is_open else EndProblem(problem))


def _needs_the_network(context: TicketContext) -> bool:
    """A call goes out in a step of its own, so that the runner checks the budget and the switches first."""
    problem = context.problem
    call = {Phase.CALL_TOOL: problem.call, Phase.INVESTIGATE: problem.look_up}.get(Phase(problem.phase))
    return problem.phase in ASKS_THE_MODEL or (call is not None and call.status == CallStatus.APPROVED)
