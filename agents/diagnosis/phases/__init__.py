"""The function that runs each open phase. It changes rows only in memory, and returns a Result."""

from collections.abc import Callable

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.phases import (
    advise,
    ask,
    call_tool,
    decide,
    diagnose,
    identify,
    plan,
    prepare_fix,
    read_check,
    read_result,
    runbook_step,
    translate,
    verify,
    wait,
)
from agents.models import Phase

PHASES: dict[Phase, Callable[[TicketContext], Result]] = {
    Phase.DIAGNOSE: diagnose.run,
    Phase.DECIDE: decide.run,
    Phase.ASK: ask.run,
    Phase.IDENTIFY: identify.run,
    Phase.PLAN: plan.run,
    Phase.PREPARE_FIX: prepare_fix.run,
    Phase.ADVISE: advise.run,
    Phase.RUNBOOK_STEP: runbook_step.run,
    Phase.TRANSLATE: translate.run,
    Phase.CALL_TOOL: call_tool.run,
    Phase.READ_RESULT: read_result.run,
    Phase.READ_CHECK: read_check.run,
    Phase.VERIFY: verify.run,
    Phase.AWAIT_ANSWER: wait.run,
    Phase.AWAIT_REPLY: wait.run,
    Phase.AWAIT_SIGN_IN: wait.run,
    Phase.AWAIT_DECISION: wait.run,
}
