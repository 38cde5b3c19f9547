"""Makes a scenario's moves through the portal's and the desk's actions, and reads what the agent did."""

import json
from collections.abc import Iterator
from datetime import datetime

from agents.chats import actions as chats
from agents.chats.helpdesk.handlers import ACTIONS
from agents.diagnosis import approvals, pending
from agents.evaluation.run import open_as
from agents.evaluation.scenarios.scenario_file import WAITING, Action, Move
from agents.models import CallStatus, ChatStep, Escalation, Interaction, Session, StepRecord, ToolCall
from policies.gate import Ruling
from support.errors import Refused
from support.models import Product, User
from tickets import actions as desk
from tickets.models import Channel, Party

_DECISIONS: dict[str, str] = {Ruling.NEEDS_CONSENT: "consent", Ruling.NEEDS_APPROVAL: "approval"}


class TicketPlayer:
    def __init__(self, *, product: Product, opening: str, customer: User, staff: User) -> None:
        self.customer, self.staff = customer, staff
        self.ticket = open_as(customer, product, opening)
        self.session = self.ticket.sessions.get()

    def make(self, move: Move) -> None:
        ticket, actor, channel = self.ticket, self.customer, Channel.PORTAL
        match move.name:
            case "write":
                desk.write_as_customer(ticket=ticket, actor=actor, body=move.text, channel=channel)
            case "press":
                record = pending.step_awaiting_answer(ticket)
                if record is None:
                    raise Refused("No runbook question is waiting for an answer.")
                step_id = pending.button_name(record)
                pending.answer_step(
                    ticket=ticket, actor=actor, step_id=step_id, label=move.text, channel=channel
                )
            case "done":
                advice = pending.advice_awaiting_done(ticket)
                if advice is None:
                    raise Refused("No advice is waiting to be tried.")
                pending.report_done(ticket=ticket, actor=actor, message_id=advice.pk, channel=channel)
            case "person":
                desk.request_person(ticket=ticket, actor=actor)
            case "accept" if not pending.call_awaiting_consent(ticket):
                if not ticket.messages.filter(author_role=Party.AI, offers_solution=True).exists():
                    raise Refused("There is no solution to accept, and no call to consent to.")
                desk.mark_solved(ticket=ticket, actor=actor)
            case "accept" | "decline":
                self._decide(CallStatus.AWAITING_CONSENT, actor, agrees=move.name == "accept")
            case "approve" | "reject":
                self._decide(CallStatus.AWAITING_APPROVAL, self.staff, agrees=move.name == "approve")

    def _decide(self, status: CallStatus, actor: User, *, agrees: bool) -> None:
        call = ToolCall.objects.filter(session__ticket=self.ticket, status=status).first()
        if call is None:
            raise Refused(f"No call is {status.label.lower()}.")
        (approvals.approve if agrees else approvals.reject)(call=call, actor=actor)

    def actions(self) -> list[Action]:
        timed = sorted([*_said(self.session), *_called(self.session)], key=lambda pair: pair[0])
        ending = [Action("hand_off", each.reason) for each in Escalation.objects.filter(session=self.session)]
        return [action for _, action in timed] + ending

    def outcome(self) -> str:
        return WAITING if self.session.is_active else self.session.status


class ChatPlayer:
    def __init__(self, *, product: Product, opening: str, customer: User, staff: User) -> None:
        self.chat = chats.start(actor=customer, product=product, question=opening)
        self.session = self.chat.session

    def make(self, move: Move) -> None:
        chat = self.chat
        chat.refresh_from_db()
        if move.name == "confirm":
            chats.confirm(chat=chat, actor=chat.customer, channel=Channel.PORTAL)
        elif move.name == "abort":
            chats.abort(chat=chat, actor=chat.customer)
        elif move.name != "write" and chat.waiting_for == chat.Waiting.ANSWER:
            raise Refused("The chat is waiting for a written answer.")
        else:
            accept = None if move.name == "write" else move.name == "accept"
            chats.resume(
                chat=chat, actor=chat.customer, prompt_id=chat.prompt_id or 0, text=move.text, accept=accept
            )

    def actions(self) -> list[Action]:
        """An action that failed is `failed NAME`, so that it meets no expectation of NAME."""
        taken: list[Action] = []
        before = None
        for step in self.chat.steps.all():
            if step.kind == ChatStep.Kind.ACTIVITY and step.action in ACTIONS:
                taken.append(Action(step.action, content=step.data.get("query") or ""))
            elif step.kind in (ChatStep.Kind.QUESTION, ChatStep.Kind.SOLUTION):
                cited = step.citations[0]["key"] if step.citations else ""
                taken[-1] = Action(taken[-1].name, cited, step.text)
            elif step.kind == ChatStep.Kind.LINK:
                taken.append(Action("offer_link", content=step.text))
            elif step.action == "give_up":
                taken.append(Action("give_up", step.data["reason"]))
            elif step.data.get("ok") is False:
                if before and before.kind == ChatStep.Kind.ACTIVITY:
                    taken.pop()
                taken.append(Action("failed", step.action, step.data["error"]))
            before = step
        return taken

    def outcome(self) -> str:
        self.chat.refresh_from_db()
        return self.chat.outcome or WAITING


def _said(session: Session) -> Iterator[tuple[datetime, Action]]:
    kind = Interaction.Kind
    for said in session.interactions.select_related("message", "diagnosis"):
        if said.kind == kind.STEP:
            reached = StepRecord.objects.filter(walk__session=session, created_at__lte=said.created_at)
            record = reached.latest("id")
            yield said.created_at, Action("step", record.step_id, record.step.text)
        elif said.kind in (kind.SOLUTION, kind.ANSWER):
            cited = said.diagnosis.citations if said.diagnosis else []
            yield said.created_at, Action(said.kind, cited[0]["key"] if cited else "", said.text)
        elif said.kind in (kind.SEARCH, kind.QUESTION, kind.FOLLOW_UP):
            yield said.created_at, Action(said.kind, content=said.text)
        elif said.kind == kind.SMALL_TALK and said.diagnosis and said.diagnosis.small_talk == "greeting":
            yield said.created_at, Action(kind.QUESTION, content=said.text)  # It asks what the problem is.


def _called(session: Session) -> Iterator[tuple[datetime, Action]]:
    for call in session.tool_calls.all():
        arguments = json.dumps(call.arguments, sort_keys=True)
        if call.status == CallStatus.REFUSED:
            yield call.created_at, Action("refused", call.tool_key, arguments)
        elif call.ruling in _DECISIONS:
            yield call.created_at, Action(_DECISIONS[call.ruling], call.tool_key, arguments)
        if call.started_at and call.source == ToolCall.Source.CHECK:
            yield call.started_at, Action("check", call.verdict)
        elif call.started_at and call.source == ToolCall.Source.CONTEXT:
            # Code looks again whenever the result may be stale, which is no loop.
            yield call.started_at, Action("tool", call.tool_key, f"call {call.pk}")
        elif call.started_at:
            yield call.started_at, Action("tool", call.tool_key, arguments)
