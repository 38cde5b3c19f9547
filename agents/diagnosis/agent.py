"""The ticket agent. Each step makes at most one call to the outside, then commits what follows from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from agents.diagnosis import checks, prompt_context, waiting_reply
from agents.diagnosis.decision import Move
from agents.diagnosis.judging import check_grounding, judge
from agents.diagnosis.memory import Diagnose, Translate, Verify, WalkOn
from agents.diagnosis.progress import advance
from agents.diagnosis.schema import Proposal
from agents.diagnosis.steering import steer
from agents.diagnosis.task import DiagnosisTask, TranslateTask
from agents.diagnosis.work import Kind, Work
from agents.grounding.conversation import TELL_ME_MORE
from agents.grounding.evidence import Evidence
from agents.models import CallStatus, Diagnosis, Status
from agents.runner import HandOff, Stale, Turn
from agents.tools import calls, running
from knowledge.models import Article
from tickets.models import HandoffReason as Reason
from tickets.models import Message, Party


def require_knowledge(work: Work) -> None:
    if not Article.objects.retrievable().filter(product=work.ticket.product_id).exists():
        raise HandOff(Reason.NO_KNOWLEDGE)


class TicketAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    def step(self) -> None:
        work = Work(self.turn, self.turn.session.its_ticket)
        call, plan = work.open_call(), work.memory.plan
        if call and (call.is_finished or call.status == CallStatus.STARTED):
            with self._commit(work):
                calls.recover(call)
                advance(work)
        elif work.has_unread() or isinstance(plan, Diagnose):
            self._diagnose(work)
        elif call and call.status == CallStatus.APPROVED:
            self._run(work)
        elif isinstance(plan, Translate):
            self._translate(work, plan)
        else:
            with self._commit(work):
                advance(work)

    @contextmanager
    def _commit(self, work: Work, *, read_up_to: int | None = None) -> Iterator[None]:
        with self.turn.commit(read_up_to=read_up_to):
            waiting_reply.drop_if_outdated(work)
            yield
            waiting_reply.forget_unless_waiting(work)
            work.session.memory = work.memory.model_dump(mode="json")

    def _diagnose(self, work: Work) -> None:
        thread = prompt_context.read_thread(work.session)
        newest = [message for message in thread if message.author_role == Party.CUSTOMER][-1]
        brief = self.brief(work, thread)
        if not brief.articles:
            require_knowledge(work)
        answer = self.turn.ask(brief)
        checked = check_grounding(brief, answer)

        with self._commit(work, read_up_to=newest.pk):
            if (call := work.open_call()) and call.is_finished:
                raise Stale  # declined or cancelled meanwhile, which the model has yet to see
            if judged := judge(work, brief, checked):
                work.session.read_message_id = newest.pk
                self.act(work, *judged, answer.output, written_at=newest.created_at)

    def act(
        self,
        work: Work,
        diagnosis: Diagnosis,
        move: Move | Reason,
        proposal: Proposal,
        *,
        written_at: datetime,
    ) -> None:
        work.memory.checked_at = None
        if isinstance(move, Reason):
            work.hand_off(move, "\n".join(diagnosis.grounding_faults) if move == Reason.UNGROUNDED else "")
        elif move == Move.ASK and work.memory.unknown_call_id:
            work.hand_off_unknown_change()
        elif move == Move.ASK:
            self.ask(work, diagnosis, proposal.question)
        else:
            self.proceed(work, diagnosis, proposal, written_at=written_at)
            advance(work)

    # The next three are all that differs when it drafts for staff.

    def brief(self, work: Work, thread: list[Message]) -> DiagnosisTask:
        return prompt_context.brief(work, thread)

    def proceed(self, work: Work, diagnosis: Diagnosis, proposal: Proposal, *, written_at: datetime) -> None:
        steer(work, diagnosis, proposal, written_at=written_at)

    def ask(self, work: Work, diagnosis: Diagnosis, question: str) -> None:
        """Nothing goes ahead while the problem is in doubt, apart from a call that someone has approved."""
        if work.was_said_in_chat(question or TELL_ME_MORE):
            work.hand_off(Reason.QUESTIONS_EXHAUSTED, "The AI had only a question that the chat had asked.")
            return
        call = work.open_call()
        if call and not (call.is_awaiting or call.decided_by_id):
            work.drop_call("The problem is in doubt.")
        work.memory.questions += 1
        # A fix is still owed its check once the doubt is cleared up, unless it is said not to have helped.
        if not isinstance(work.memory.plan, Verify) or diagnosis.reading == "not_helped":
            work.memory.plan = None
        work.say(Kind.QUESTION, question or TELL_ME_MORE, diagnosis=diagnosis)
        if not (call and call.decided_by_id):
            work.rest(Status.ASKING)

    def _run(self, work: Work) -> None:
        with self._commit(work, read_up_to=work.session.read_message_id):
            call = work.open_call()
            assert call
            if not call.read_only and (check := checks.recheck(work)):
                work.memory.held_call_id, call = call.pk, check
            if not calls.start(call):
                return
        calls.finish(call, running.run(call, seconds=self.turn.budget.call_seconds))

    def _translate(self, work: Work, plan: Translate) -> None:
        translation = self.turn.ask(TranslateTask(plan.text, work.memory.language)).output.translation
        if Evidence(trusted=[plan.text]).faults(translation):
            translation = ""
        with self._commit(work, read_up_to=work.session.read_message_id):
            work.memory.plan = WalkOn(translation=translation)
            advance(work)
