"""Turns a confident diagnosis, and its reading of the customer's reply, into the session's next plan."""

from datetime import datetime

from django.utils.text import Truncator

from agents.diagnosis.memory import Offer, Problem, UseTool, Verify, WalkOn
from agents.diagnosis.schema import Proposal
from agents.diagnosis.verifying import DID_IT_HELP
from agents.diagnosis.work import Kind, Work, waiting_notice
from agents.models import Diagnosis, StepRecord, ToolCall, Walk
from agents.tools.calls import read_arguments
from runbooks.models import Version

LONGEST_LEAD_IN = 300


def steer(work: Work, diagnosis: Diagnosis, proposal: Proposal, *, written_at: datetime) -> None:
    """`written_at`: when the customer last wrote."""
    memory, reading = work.memory, diagnosis.reading
    if diagnosis.problem_type != memory.problem.type:
        _turn_to(work, diagnosis)
        reading = reading if reading == "fixed" else ""
    work.proceed_on(diagnosis)
    problem = memory.problem
    problem.confidence = diagnosis.confidence
    memory.language = (proposal.customer_language or "")[:40]
    if problem.fixed_at and written_at < problem.fixed_at and reading != "question":
        reading = ""  # it was written before the fix, so it says nothing of it

    call = work.open_call()
    if call and call.source == ToolCall.Source.CHECK:
        work.drop_call("The customer wrote first.")  # the new plan runs it again if it needs it
        call = None

    if reading == "fixed":
        work.drop_call("The customer says that the problem is gone.")
        memory.plan = Verify(says_fixed=True)
    elif isinstance(memory.plan, Verify) and reading != "not_helped":
        _answer_in_passing(work, reading, proposal)
        # Afresh: the message may have cut short the wait for a second try.
        memory.plan = Verify(says_fixed=memory.plan.says_fixed, follow_up=memory.plan.follow_up)
    elif call:
        if reading == "question" and proposal.reply:
            work.say(Kind.ANSWER, proposal.reply, cite=True)
        elif call.is_awaiting:
            work.say(Kind.NOTICE, waiting_notice(call))
    elif walk := work.walk():
        _in_a_runbook(work, walk.position(), reading, proposal)
    else:
        _with_no_runbook(work, reading, proposal)


def _turn_to(work: Work, diagnosis: Diagnosis) -> None:
    work.drop_call("The problem turned out to be another.")
    work.memory.problem, work.memory.plan = Problem(type=diagnosis.problem_type), None
    work.memory.preface = []
    if walk := work.walk():
        walk.end(Walk.Outcome.ABANDONED)
    if diagnosis.problem_type.casefold() not in work.runbooks:
        return
    version = Version.to_walk(product_id=work.ticket.product_id, problem_type=diagnosis.problem_type)
    if version and not work.session.walks.filter(version__runbook=version.runbook_id).exists():
        work.start_walk(version, diagnosis)


def _in_a_runbook(work: Work, at: StepRecord | None, reading: str, proposal: Proposal) -> None:
    memory = work.memory
    memory.plan = None
    if at is None or not at.is_with_customer:
        _answer_in_passing(work, reading, proposal)
    elif reading == "question":
        if answer := proposal.reply or at.step.help:
            work.say(Kind.ANSWER, answer, cite=True)
            return
    elif at.step.kind == "ask":
        chosen = at.step.answer_named(proposal.step_answer or "")
        if reading not in ("", "unclear") and (chosen or not at.step.answers):
            at.leave(StepRecord.Outcome.ANSWERED, chosen.label if chosen else "")
    elif reading == "not_helped":
        at.leave(StepRecord.Outcome.NOT_HELPED)
    elif reading == "done":
        memory.plan = Verify(follow_up=proposal.question)
        return
    else:
        work.say(Kind.FOLLOW_UP, proposal.question or DID_IT_HELP)
        return
    memory.preface.append(Truncator(proposal.lead_in).chars(LONGEST_LEAD_IN))
    memory.plan = WalkOn()


def _with_no_runbook(work: Work, reading: str, proposal: Proposal) -> None:
    memory, was_advised = work.memory, bool(work.memory.problem.fix)
    memory.plan = None
    if was_advised and reading == "done":
        memory.plan = Verify(follow_up=proposal.question)
    elif wanted := proposal.tool_call:
        memory.plan = UseTool(
            key=wanted.tool, arguments=read_arguments(wanted.arguments), justification=wanted.reason
        )
    elif was_advised and reading == "unclear":
        work.say(Kind.FOLLOW_UP, proposal.question or DID_IT_HELP)
    elif was_advised and reading == "question" and proposal.reply:
        work.say(Kind.ANSWER, proposal.reply, cite=True)
    else:
        memory.plan = Offer(solution=proposal.reply)


def _answer_in_passing(work: Work, reading: str, proposal: Proposal) -> None:
    if reading == "question":
        work.memory.preface.append(proposal.reply)
