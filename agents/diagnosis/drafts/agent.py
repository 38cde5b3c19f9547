"""The ticket agent with another ending: what it would have told the customer is left for staff."""

from dataclasses import replace
from datetime import datetime

from agents.diagnosis import prompt_context
from agents.diagnosis.agent import TicketAgent
from agents.diagnosis.schema import Proposal
from agents.diagnosis.task import DiagnosisTask
from agents.diagnosis.work import Work
from agents.grounding.conversation import TELL_ME_MORE
from agents.grounding.quotes import normalize_text
from agents.models import Diagnosis, Suggestion, ToolCall
from agents.tools.calls import read_arguments
from policies import gate
from tickets.models import HandoffReason as Reason
from tickets.models import Message, Party


class DraftAgent(TicketAgent):
    def brief(self, work: Work, thread: list[Message]) -> DiagnosisTask:
        brief = super().brief(work, thread)
        tools = [tool for tool in brief.tools if gate.only_looks(tool) and tool.key != "escalate"]
        return replace(brief, is_draft=True, runbooks=[], tools=[] if _overreached(work) else tools)

    def ask(self, work: Work, diagnosis: Diagnosis, question: str) -> None:
        question = question or TELL_ME_MORE
        if _was_said(work, question):
            work.hand_off(Reason.QUESTIONS_EXHAUSTED)
        else:
            _suggest(work, diagnosis, question)

    def proceed(self, work: Work, diagnosis: Diagnosis, proposal: Proposal, *, written_at: datetime) -> None:
        work.drop_call("The customer wrote first.")
        if (wanted := proposal.tool_call) and not _overreached(work):
            work.proceed_on(diagnosis)
            work.propose(ToolCall.Source.MODEL, wanted.tool, read_arguments(wanted.arguments), wanted.reason)
            work.memory.plan = None  # the call's result brings it back to the model
        elif not proposal.reply or _was_said(work, proposal.reply):
            work.hand_off(Reason.SOLUTIONS_EXHAUSTED)
        elif not work.hand_off_if_it_failed_before(proposal.reply):
            _suggest(work, diagnosis, proposal.reply)


def _suggest(work: Work, diagnosis: Diagnosis, body: str) -> None:
    citations = work.citations_for(body)
    Suggestion.objects.create(session=work.session, diagnosis=diagnosis, body=body, citations=citations)
    work.hand_off(Reason.DRAFTED)


def _overreached(work: Work) -> bool:
    """It has tried to change something. Its next answer is its last, so that staff get a reply."""
    return work.session.tool_calls.filter(ruling=gate.Ruling.ONLY_DRAFTING).exists()


def _was_said(work: Work, text: str) -> bool:
    told = (
        each.body for each in prompt_context.read_thread(work.session) if each.author_role != Party.CUSTOMER
    )
    return normalize_text(text) in map(normalize_text, told) or work.was_said_in_chat(text)
