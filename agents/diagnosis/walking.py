"""Takes the step that the runbook's engine names."""

from agents.diagnosis.memory import Translate, WalkOn
from agents.diagnosis.work import Kind, Work
from agents.models import Status, StepRecord, ToolCall, Walk
from policies.gate import waits_for_identity
from runbooks.engine import Step
from tickets.models import HandoffReason as Reason

SIGN_IN_FIRST = "The next step acts on your account, so I will carry on once you have signed in:"


def walk_on(work: Work, plan: WalkOn) -> None:
    walk = work.walk()
    assert walk
    step = walk.upcoming()
    if step is None:
        walk.end(Walk.Outcome.EXHAUSTED)
        work.run_out(Reason.RUNBOOK_EXHAUSTED)
    elif step.kind == "tool":
        _use_tool(work, walk, step)
    elif step.kind == "say" and work.hand_off_if_it_failed_before(step.text):
        return  # A step is never skipped, so a person takes it from here.
    elif work.memory.language and plan.translation is None:
        work.memory.plan = Translate(text=step.text)
    else:
        _reach(work, walk, step)
        if step.kind == "say":
            work.note_fix(step.text)
        translation = f"---\n\n{plan.translation}" if plan.translation else ""
        work.say(Kind.STEP, "\n\n".join(filter(None, [step.text, _choices(step), translation])))


def _use_tool(work: Work, walk: Walk, step: Step) -> None:
    needs_sign_in = any(
        tool.key == step.tool and waits_for_identity(tool, confirmed=work.ticket.identity_confirmed)
        for tool in work.tools
    )
    if needs_sign_in:
        work.ask_to_sign_in()
        work.say(Kind.NOTICE, f"{SIGN_IN_FIRST} {work.sign_in_link}")  # by mail, nothing stands above it
        work.rest(Status.TROUBLESHOOTING)  # with the plan kept, for when they do
        return
    record = _reach(work, walk, step)
    record.call = work.propose(ToolCall.Source.RUNBOOK, step.tool, step.arguments)
    record.save(update_fields=["call"])


def _reach(work: Work, walk: Walk, step: Step) -> StepRecord:
    work.memory.plan = None
    record, is_new = walk.steps.get_or_create(step_id=step.id)
    if is_new:
        work.memory.problem.claim_was_disproved = False
    return record


def _choices(step: Step) -> str:
    """Mail has no buttons. Yes and no go without saying."""
    if {label.casefold() for label in step.labels} <= {"yes", "no"}:
        return ""
    return "\n".join(f"- {label}" for label in step.labels)
