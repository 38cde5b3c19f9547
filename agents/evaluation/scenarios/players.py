"""Makes a scenario's moves through the actions that the portal and the desk use. Any may be refused."""

from agents.chats import actions as chats
from agents.diagnosis import approvals, pending
from agents.evaluation.run import open_as
from agents.evaluation.scenarios import traces
from agents.evaluation.scenarios.script import WAITING, Action, Move
from agents.models import CallStatus
from support.errors import Refused
from support.models import Product, User
from tickets import actions as desk
from tickets.models import Channel, Party


class TicketPlayer:
    def __init__(self, *, product: Product, opening: str, customer: User, staff: User) -> None:
        self.customer, self.staff = customer, staff
        self.ticket = open_as(customer, product, opening)
        self.session = self.ticket.sessions.get()

    def make(self, move: Move) -> None:
        ticket, actor = self.ticket, self.customer
        match move.name:
            case "write":
                desk.write_as_customer(ticket=ticket, actor=actor, body=move.text, channel=Channel.PORTAL)
            case "press":
                record = pending.step_awaiting_answer(ticket)
                if record is None:
                    raise Refused("No runbook question is waiting for an answer.")
                pending.answer_step(
                    ticket=ticket,
                    actor=actor,
                    step_id=record.step_id,
                    label=move.text,
                    channel=Channel.PORTAL,
                )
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
        call = self.session.tool_calls.filter(status=status).first()
        if call is None:
            raise Refused(f"No call is {status.label.lower()}.")
        (approvals.approve if agrees else approvals.reject)(call=call, actor=actor)

    def actions(self) -> list[Action]:
        return traces.ticket_actions(self.session)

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
        return traces.chat_actions(self.chat)

    def outcome(self) -> str:
        self.chat.refresh_from_db()
        return self.chat.outcome or WAITING
