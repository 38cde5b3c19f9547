"""The ticket agent's state machine: which phase of a problem follows which event.

The diagram in docs/contributing.md is tested against this table.
"""

from enum import StrEnum, auto

from agents.models import Phase, Problem, Session, Status
from agents.models.problems import ACTIVE_PHASES
from policies.outcomes import Verdict


class Event(StrEnum):
    # A problem begins, or gains or loses the customer's attention.
    SESSION_STARTED = auto()
    RAISED = auto()
    SET_ASIDE = auto()
    DIAGNOSED = auto()
    ITS_TURN = auto()

    # These come from outside, and the machine looks for them before it runs a phase.
    CUSTOMER_WROTE = auto()
    BUTTON_PRESSED = auto()
    PRESSED_DONE = auto()
    PRESSED_SOLVED = auto()
    SIGNED_IN = auto()
    CALL_APPROVED = auto()
    CALL_ENDED = auto()
    WATCH_PASSED = auto()
    TIME_UP = auto()

    # These say what a phase did or found.
    NEEDS_A_LOOK_UP = auto()
    MODEL_ANSWERED = auto()
    DECIDED = auto()
    SORTED = auto()
    ONLY_TALK = auto()
    NEEDS_THE_MODEL = auto()
    UNSURE = auto()
    ASKED = auto()
    CONFIDENT = auto()
    IDENTIFIED = auto()
    REPLIED = auto()
    NEEDS_A_FIX = auto()
    NEEDS_PROOF = auto()
    HAS_ADVICE = auto()
    HAS_RUNBOOK = auto()
    NEEDS_TRANSLATION = auto()
    TRANSLATED = auto()
    NEEDS_SIGN_IN = auto()
    HAS_A_CALL = auto()
    NEEDS_DECISION = auto()
    CALL_SENT = auto()
    CHECK_ENDED = auto()
    CHECK_PASSED = auto()
    WENT_BY_ITSELF = auto()

    # These may happen in any open phase.
    STAY = auto()
    SATISFIED = auto()
    FOUND_NOTHING = auto()
    WITHDREW = auto()
    FELL_SILENT = auto()
    GAVE_UP = auto()


NEW = ""  # A problem has no phase until its first event.

TRANSITIONS: dict[tuple[str, Event], Phase] = {
    (NEW, Event.SESSION_STARTED): Phase.DIAGNOSE,
    (NEW, Event.RAISED): Phase.QUEUED,
    # The model proposes, and code decides.
    (Phase.DIAGNOSE, Event.NEEDS_A_LOOK_UP): Phase.INVESTIGATE,  # The product names it as context.
    (Phase.INVESTIGATE, Event.NEEDS_THE_MODEL): Phase.DIAGNOSE,
    (Phase.DIAGNOSE, Event.MODEL_ANSWERED): Phase.DECIDE,
    (Phase.DIAGNOSE, Event.CALL_ENDED): Phase.READ_RESULT,
    (Phase.DECIDE, Event.NEEDS_THE_MODEL): Phase.DIAGNOSE,  # It searched, or must repair.
    (Phase.DECIDE, Event.NEEDS_A_LOOK_UP): Phase.INVESTIGATE,
    (Phase.DECIDE, Event.DECIDED): Phase.SORT,
    # One problem at a time has the customer's attention.
    (Phase.SORT, Event.SORTED): Phase.ROUTE,
    (Phase.SORT, Event.SET_ASIDE): Phase.QUEUED,
    (Phase.SORT, Event.NEEDS_PROOF): Phase.VERIFY,  # A change's unknown outcome comes before all else.
    (Phase.QUEUED, Event.DIAGNOSED): Phase.ROUTE,
    (Phase.QUEUED, Event.ITS_TURN): Phase.TAKE_UP,
    (Phase.TAKE_UP, Event.NEEDS_THE_MODEL): Phase.DIAGNOSE,
    (Phase.TAKE_UP, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,
    (Phase.TAKE_UP, Event.NEEDS_PROOF): Phase.VERIFY,
    (Phase.TAKE_UP, Event.HAS_A_CALL): Phase.CALL_TOOL,
    (Phase.TAKE_UP, Event.REPLIED): Phase.AWAIT_REPLY,
    # The diagnosis is acted on.
    (Phase.ROUTE, Event.ONLY_TALK): Phase.SMALL_TALK,
    (Phase.ROUTE, Event.UNSURE): Phase.ASK,
    (Phase.ROUTE, Event.CONFIDENT): Phase.IDENTIFY,
    (Phase.SMALL_TALK, Event.ASKED): Phase.AWAIT_ANSWER,
    (Phase.SMALL_TALK, Event.REPLIED): Phase.AWAIT_REPLY,
    (Phase.SMALL_TALK, Event.HAS_A_CALL): Phase.CALL_TOOL,
    (Phase.SMALL_TALK, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,  # The runbook waited for a sign-in.
    (Phase.SMALL_TALK, Event.NEEDS_PROOF): Phase.VERIFY,  # Their thanks may end it.
    (Phase.SMALL_TALK, Event.SET_ASIDE): Phase.QUEUED,  # It can wait, and another has had no turn.
    (Phase.ASK, Event.ASKED): Phase.AWAIT_ANSWER,
    (Phase.IDENTIFY, Event.IDENTIFIED): Phase.PLAN,
    (Phase.PLAN, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,
    (Phase.PLAN, Event.NEEDS_PROOF): Phase.VERIFY,
    (Phase.PLAN, Event.HAS_A_CALL): Phase.CALL_TOOL,  # It was open before the customer wrote.
    (Phase.PLAN, Event.REPLIED): Phase.AWAIT_REPLY,
    (Phase.PLAN, Event.SET_ASIDE): Phase.QUEUED,  # A question is answered, and another problem waits.
    # A fix is advice, a runbook's step or a tool call.
    (Phase.PREPARE_FIX, Event.NEEDS_TRANSLATION): Phase.TRANSLATE,
    (Phase.TRANSLATE, Event.TRANSLATED): Phase.PREPARE_FIX,
    (Phase.PREPARE_FIX, Event.HAS_A_CALL): Phase.CALL_TOOL,  # It is a look-up, the check or the model's call.
    (Phase.PREPARE_FIX, Event.HAS_ADVICE): Phase.ADVISE,
    (Phase.PREPARE_FIX, Event.HAS_RUNBOOK): Phase.RUNBOOK_STEP,
    (Phase.ADVISE, Event.REPLIED): Phase.AWAIT_REPLY,
    (Phase.ADVISE, Event.SET_ASIDE): Phase.QUEUED,
    (Phase.ADVISE, Event.NEEDS_THE_MODEL): Phase.DIAGNOSE,  # Its article has changed.
    (Phase.RUNBOOK_STEP, Event.REPLIED): Phase.AWAIT_REPLY,
    (Phase.RUNBOOK_STEP, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,  # It needs nothing from the customer.
    (Phase.RUNBOOK_STEP, Event.HAS_A_CALL): Phase.CALL_TOOL,
    (Phase.RUNBOOK_STEP, Event.NEEDS_SIGN_IN): Phase.AWAIT_SIGN_IN,
    # A tool call is decided on, sent and read.
    (Phase.CALL_TOOL, Event.CALL_SENT): Phase.READ_RESULT,
    (Phase.CALL_TOOL, Event.NEEDS_DECISION): Phase.AWAIT_DECISION,
    (Phase.CALL_TOOL, Event.CALL_ENDED): Phase.READ_RESULT,  # The gate refused it.
    (Phase.READ_RESULT, Event.CHECK_ENDED): Phase.READ_CHECK,
    (Phase.READ_RESULT, Event.NEEDS_PROOF): Phase.VERIFY,
    (Phase.READ_RESULT, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,
    (Phase.READ_RESULT, Event.NEEDS_THE_MODEL): Phase.DIAGNOSE,
    (Phase.READ_RESULT, Event.HAS_A_CALL): Phase.CALL_TOOL,  # It is tried again, or a change waited for it.
    (Phase.READ_RESULT, Event.ITS_TURN): Phase.TAKE_UP,  # The check that it was about to run reads it.
    (Phase.READ_CHECK, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,
    (Phase.READ_CHECK, Event.HAS_A_CALL): Phase.CALL_TOOL,  # A change waited for the check.
    (Phase.READ_CHECK, Event.NEEDS_PROOF): Phase.VERIFY,
    (Phase.READ_CHECK, Event.HAS_ADVICE): Phase.ADVISE,  # It passes, and the customer only had a question.
    (Phase.READ_CHECK, Event.REPLIED): Phase.AWAIT_REPLY,  # It passes, and the customer is told so.
    (Phase.READ_CHECK, Event.ITS_TURN): Phase.TAKE_UP,
    # Only a check that failed and then passes is proof.
    (Phase.TAKE_THEIR_WORD, Event.NEEDS_PROOF): Phase.VERIFY,
    (Phase.VERIFY, Event.HAS_A_CALL): Phase.CALL_TOOL,
    (Phase.VERIFY, Event.CHECK_PASSED): Phase.PROVEN,
    (Phase.VERIFY, Event.WENT_BY_ITSELF): Phase.RECOVERED,
    (Phase.QUEUED, Event.CHECK_PASSED): Phase.PROVEN,  # A watch saw it.
    (Phase.QUEUED, Event.WENT_BY_ITSELF): Phase.RECOVERED,
    (Phase.VERIFY, Event.NEEDS_A_FIX): Phase.PREPARE_FIX,
    (Phase.VERIFY, Event.NEEDS_THE_MODEL): Phase.DIAGNOSE,
    (Phase.VERIFY, Event.REPLIED): Phase.AWAIT_REPLY,
    # These phases wait for a person. An earlier button or request for consent outlasts a question.
    (Phase.AWAIT_ANSWER, Event.BUTTON_PRESSED): Phase.PREPARE_FIX,
    (Phase.AWAIT_ANSWER, Event.NEEDS_A_LOOK_UP): Phase.INVESTIGATE,  # They signed in instead of answering.
    (Phase.AWAIT_ANSWER, Event.CALL_APPROVED): Phase.CALL_TOOL,
    (Phase.AWAIT_ANSWER, Event.CALL_ENDED): Phase.READ_RESULT,
    (Phase.AWAIT_ANSWER, Event.TIME_UP): Phase.PREPARE_FIX,
    (Phase.AWAIT_REPLY, Event.TIME_UP): Phase.PREPARE_FIX,  # A runbook's wait is over.
    (Phase.AWAIT_REPLY, Event.BUTTON_PRESSED): Phase.PREPARE_FIX,
    (Phase.AWAIT_REPLY, Event.PRESSED_DONE): Phase.VERIFY,
    (Phase.AWAIT_REPLY, Event.SIGNED_IN): Phase.TAKE_UP,  # The check can run at last.
    (Phase.AWAIT_SIGN_IN, Event.SIGNED_IN): Phase.PREPARE_FIX,
    (Phase.AWAIT_DECISION, Event.BUTTON_PRESSED): Phase.CALL_TOOL,  # The runbook goes on after the call.
    (Phase.AWAIT_DECISION, Event.CALL_APPROVED): Phase.CALL_TOOL,
    (Phase.AWAIT_DECISION, Event.CALL_ENDED): Phase.READ_RESULT,  # It was declined or cancelled.
}
# A reply interrupts every phase but those that read it, and those that read a call that was sent.
UNINTERRUPTED = {Phase.INVESTIGATE, Phase.DIAGNOSE, Phase.DECIDE, Phase.READ_RESULT, Phase.READ_CHECK}
UNINTERRUPTED |= {Phase.TAKE_THEIR_WORD}
TRANSITIONS |= {(phase, Event.CUSTOMER_WROTE): Phase.DIAGNOSE for phase in ACTIVE_PHASES - UNINTERRUPTED}
TRANSITIONS |= {
    (phase, Event.PRESSED_SOLVED): Phase.TAKE_THEIR_WORD
    for phase in ACTIVE_PHASES - UNINTERRUPTED | {Phase.DIAGNOSE}
}
FROM_ANY_OPEN_PHASE = {
    Event.SATISFIED: Phase.CONFIRMED,
    Event.FOUND_NOTHING: Phase.NOTHING_WRONG,
    Event.WITHDREW: Phase.WITHDRAWN,
    Event.FELL_SILENT: Phase.SILENT,
    Event.GAVE_UP: Phase.HANDED_OFF,
}

# These phases run before a step's transaction, and never inside it.
ASKS_THE_MODEL = {Phase.DIAGNOSE, Phase.TRANSLATE}

# These phases only end the turn, and leave the session in this status.
WAITS_FOR_A_PERSON: dict[str, Status] = {
    Phase.AWAIT_ANSWER: Status.ASKING,
    Phase.AWAIT_REPLY: Status.TROUBLESHOOTING,
    Phase.AWAIT_SIGN_IN: Status.TROUBLESHOOTING,
    Phase.AWAIT_DECISION: Status.AWAITING_APPROVAL,
}
TRANSITIONS |= {(phase, Event.WATCH_PASSED): Phase.VERIFY for phase in WAITS_FOR_A_PERSON}

# From one of these until its next wait, the desk owes the customer something on the problem.
AT_WORK = {Phase.PREPARE_FIX, Phase.VERIFY}


def open_problem(session: Session, event: Event) -> Problem:
    problem = Problem(session=session, phase=NEW)
    transition(problem, event)
    return problem


def transition(problem: Problem, event: Event) -> None:
    """Writes the problem's phase and, while the problem is active, its session's status. The caller saves."""
    following = FROM_ANY_OPEN_PHASE.get(event) or TRANSITIONS.get((problem.phase, event))
    if not problem.is_open or not (following or event == Event.STAY):
        raise ValueError(f"A problem in the phase {problem.phase!r} cannot take the event {event}.")
    problem.phase = following or problem.phase
    if problem.phase in AT_WORK or problem.phase in WAITS_FOR_A_PERSON:
        problem.is_our_move = problem.phase in AT_WORK
    if problem.is_active:
        problem.session.move_to(_status_of(problem))


def on_their_word(problem: Problem) -> Event:
    """Ends a problem with no new check. It is confirmed only if it had our answer, and no check has run."""
    if baseline := problem.baseline:
        found_nothing = problem.was_told_check_passes and baseline.verdict == Verdict.PASSED
        return Event.FOUND_NOTHING if found_nothing else Event.WITHDREW
    was_answered = bool(problem.fix) if problem.is_active else problem.is_answered_question
    return Event.SATISFIED if was_answered else Event.WITHDREW


def _status_of(problem: Problem) -> Status:
    is_verifying = problem.awaits_proof and problem.phase != Phase.DIAGNOSE
    return WAITS_FOR_A_PERSON.get(problem.phase, Status.VERIFYING if is_verifying else Status.ANALYZING)
