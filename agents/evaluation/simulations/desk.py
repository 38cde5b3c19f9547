"""The desk as a simulated customer meets it, with the work that Celery would do in between."""

from datetime import timedelta
from typing import Any

from django.db.models import Min, QuerySet
from django.utils import timezone

from agents.diagnosis import approvals, pending, waits
from agents.diagnosis.watches import actions as watches
from agents.diagnosis.watches.runs import run_watch
from agents.evaluation.run import run_until_it_waits
from agents.evaluation.scenarios.players import TicketPlayer
from agents.evaluation.scenarios.scenario_file import Move
from agents.evaluation.simulations.fields import OPEN
from agents.evaluation.simulations.judge import Ending
from agents.evaluation.simulations.scene import PERSON, SOLVED, CustomerMove, TicketState
from agents.models import CallStatus, Problem, Session, ToolCall, Watch
from agents.models.sessions import SessionQuerySet
from policies.models import Budget
from support.errors import Refused
from support.leases import LeasedQuerySet
from support.models import Product, User
from support.prepared import prepared
from tickets import actions as desk
from tickets.actions import silence
from tickets.models import Handler, Message, Party, Priority, Status, Ticket


class SimulatedDesk:
    def __init__(self, *, product: Product, opening: str, customer: User, staff: User) -> None:
        self.customer, self.staff = customer, staff
        self._player = TicketPlayer(product=product, opening=opening, customer=customer, staff=staff)
        self._read_message_id = 0

    @property
    def ticket(self) -> Ticket:
        """A reply to a closed ticket opens another, which the conversation then follows."""
        self._player.ticket = _newest_ticket(self.customer.pk)[0]
        return self._player.ticket

    def state(self) -> TicketState:
        ticket = self.ticket
        if ticket.is_finished:
            return "resolved" if ticket.status == Status.RESOLVED else "closed"
        return "with the assistant" if ticket.is_with_ai else "with a person"

    def unread_messages(self) -> list[str]:
        public = Message.objects.filter(ticket__requester=self.customer, internal=False)
        unread = list(public.filter(pk__gt=self._read_message_id).exclude(author_role=Party.CUSTOMER))
        self._read_message_id = max((message.pk for message in unread), default=self._read_message_id)
        return [message.body for message in unread]

    def buttons(self) -> list[str]:
        return list(self._moves_by_button())

    def value_request(self) -> str:
        record = pending.waiting_step(self.ticket)
        return record.step.text if record and record.kind == "collect" else ""

    def consent_request(self) -> str:
        call = pending.call_awaiting_consent(self.ticket)
        return f"{call.action} {call.customers_arguments or ''}".strip() if call else ""

    def take(self, move: CustomerMove) -> None:
        buttons = {label.casefold(): each for label, each in self._moves_by_button().items()}
        if move.move == "write":
            self._player.make(Move("write", move.text))
        elif move.move != "press":
            if not self.consent_request():
                raise Refused("Nothing is waiting for consent.")
            self._player.make(Move("accept" if move.move == "allow" else "decline"))
        elif pressed := buttons.get(move.text.casefold()):
            self._player.make(pressed)
        else:
            raise Refused(f"There is no button “{move.text}”.")

    def awaits_approval(self) -> str | None:
        waiting = self._calls().filter(status=CallStatus.AWAITING_APPROVAL)
        return waiting.values_list("tool_key", flat=True).first()

    def decide(self, decision: str) -> None:
        self._player.make(Move(decision))

    def take_turns(self) -> None:
        while session := self._sessions().active().exclude(due_at=None).first():
            run_until_it_waits(session)

    def signal(self) -> None:
        watches.signal(product=self.ticket.product, customer=self.customer.email, actor=self.staff)

    def wait_left(self) -> timedelta | None:
        return waits.time_left(self.ticket)

    def time_to_next_work(self) -> timedelta:
        due, wait = self._watches().aggregate(at=Min("due_at"))["at"], self.wait_left()
        watch = max(due - timezone.now(), timedelta(0)) if due else timedelta.max
        return watch if wait is None else min(watch, wait)

    def do_background_work(self) -> None:
        for watch in self._watches().claimable():
            run_watch(watch, seconds=Budget.current().call_seconds)
        approvals.sweep()
        waits.sweep()
        silence.chase()

    def ending(self, account: dict[str, Any], desk_said: str) -> Ending:
        ticket, problems = self.ticket, Problem.objects.filter(session__in=self._sessions())
        return Ending(
            ticket=_ending_of(ticket),
            reason=ticket.handoff_reason if ticket.handler == Handler.HUMAN else "",
            priority=Priority(ticket.priority).name.lower(),
            problems=[problem.outcome or OPEN for problem in problems],
            account=account,
            calls=list(self._calls().exclude(started_at=None).values_list("tool_key", flat=True)),
            desk_said=desk_said,
        )

    def close(self) -> None:
        """Leaves no session behind for the next simulation's clock to wake."""
        for ticket in self.customer.tickets.exclude(status=Status.CLOSED):
            desk.close(ticket=ticket, actor=self.staff)

    def _moves_by_button(self) -> dict[str, Move]:
        ticket = self.ticket
        if not ticket.is_with_ai:
            return {}
        record = pending.step_awaiting_answer(ticket)
        moves = {label: Move("press", label) for label in (record.step.labels if record else [])}
        if pending.advice_awaiting_done(ticket):
            moves[pending.DONE] = Move("done")
        last = ticket.messages.filter(internal=False).exclude(author_role=Party.SYSTEM).last()
        if last and last.offers_solution and not self.consent_request():
            moves[SOLVED] = Move("accept")
        return moves | {PERSON: Move("person")}

    def _sessions(self) -> SessionQuerySet:
        return Session.objects.filter(ticket__requester=self.customer)

    def _watches(self) -> LeasedQuerySet[Watch]:
        return Watch.objects.filter(problem__session__ticket__requester=self.customer)

    def _calls(self) -> QuerySet[ToolCall]:
        return ToolCall.objects.filter(session__ticket__requester=self.customer)


@prepared
def _newest_ticket(customer_id: int) -> QuerySet[Ticket]:
    return Ticket.objects.filter(requester=customer_id).order_by("-id")[:1]


def _ending_of(ticket: Ticket) -> str:
    if ticket.is_spam:
        return "spam"
    if ticket.resolved_by in (Party.AI, Party.CUSTOMER):
        return f"resolved_by_{ticket.resolved_by}"
    if ticket.is_finished:
        return "closed"
    return "waiting" if ticket.is_with_ai else "with_staff"
