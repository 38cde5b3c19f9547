from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from agents.diagnosis import actions
from agents.diagnosis.memory import Memory
from agents.grounding.conversation import steps_before
from agents.grounding.failed_advice import failed_on
from agents.grounding.history import EarlierTicket, earlier_tickets
from agents.grounding.quotes import normalize_text
from agents.models import CallStatus, ChatStep, Diagnosis, Interaction, Status, ToolCall, Walk, states
from agents.runner import Turn
from agents.tools import calls
from policies.models import Tool
from runbooks.models import Runbook, Version
from support.prepared import prepared
from tickets import access
from tickets import actions as desk
from tickets.models import HandoffReason as Reason
from tickets.models import Party, Priority, Ticket

Kind = Interaction.Kind

DONE_FOR_YOU = "I have done this for you:"


class Work:
    """A ticket's session as one step sees it, and the moves that all of its parts make.

    A first turn reaches the desk only through these, which is what lets the playground rehearse one.
    """

    def __init__(self, turn: Turn, ticket: Ticket) -> None:
        self.turn, self.session, self.ticket = turn, turn.session, ticket
        self.memory = Memory.model_validate(turn.session.memory)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """The one that it is proceeding on."""
        return self.session.diagnoses.get(pk=self.memory.problem.diagnosis_id or 0)

    def proceed_on(self, diagnosis: Diagnosis) -> None:
        self.diagnosis, self.memory.problem.diagnosis_id = diagnosis, diagnosis.pk

    @cached_property
    def tools(self) -> list[Tool]:
        """As the step first found them. The gate reads each one afresh before a call."""
        return calls.usable_tools(self.ticket)

    @cached_property
    def runbooks(self) -> set[str]:
        """Their keys, casefolded. One that was walked and left is never started again."""
        return {key.casefold() for key in _unwalked(self.ticket.product_id, self.session.pk)}

    @cached_property
    def chat(self) -> list[ChatStep]:
        return steps_before(self.ticket) if self.turn.state.ticket_has_chats else []

    @cached_property
    def history(self) -> list[EarlierTicket]:
        """Code may always read it. The model is shown it only once the customer's identity is confirmed."""
        if not self.turn.state.customer_has_other_tickets:
            return []
        return earlier_tickets(self.ticket.requester, product_id=self.ticket.product_id, besides=self.ticket)

    def open_call(self) -> ToolCall | None:
        """Until the agent has taken its result."""
        return self.session.tool_calls.get(pk=self.memory.call_id) if self.memory.call_id else None

    def walk(self) -> Walk | None:
        return self._walk if self._walk and self._walk.outcome == Walk.Outcome.UNDER_WAY else None

    def start_walk(self, version: Version, diagnosis: Diagnosis) -> None:
        self._walk = Walk.objects.create(session=self.session, version=version, diagnosis=diagnosis)

    @cached_property
    def _walk(self) -> Walk | None:
        if not self.turn.state.has_walks:
            return None
        return self.session.walks.filter(outcome=Walk.Outcome.UNDER_WAY).select_related("version").first()

    def has_unread(self) -> bool:
        return self.turn.customer_wrote_after(self.session.read_message_id)

    def was_said_in_chat(self, text: str) -> bool:
        """Before the ticket was filed. The model is told of the chat; this holds it to that."""
        told = [step.text for step in self.chat if step.kind != ChatStep.Kind.CUSTOMER]
        return normalize_text(text) in map(normalize_text, told)

    def hand_off_if_it_failed_before(self, advice: str) -> bool:
        """Whether it did, on one of the customer's earlier tickets."""
        if not self.history:
            return False
        written = access.public_messages(self.ticket).filter(author_role=Party.CUSTOMER)
        # A follow-up inherits its subject, which says nothing of why the customer writes now.
        subject = "" if self.ticket.follows_id else self.ticket.subject
        text = "\n".join([subject, *written.values_list("body", flat=True)])
        if earlier := failed_on(advice, self.history, written=text):
            detail = f"The AI had only the advice that the customer was given on ticket #{earlier.pk}."
            self.run_out(Reason.SOLUTIONS_EXHAUSTED, detail)
        return earlier is not None

    def set_first_priority(self, priority: Priority) -> None:
        if not self.turn.state.ticket_was_diagnosed:
            desk.suggest_priority(ticket=self.ticket, priority=priority)

    def say(self, kind: Kind, body: str, *, diagnosis: Diagnosis | None = None, cite: bool = False) -> None:
        diagnosis = diagnosis or self.diagnosis
        message = desk.post_ai_message(
            ticket=self.ticket,
            body=self.with_preface(body),
            offers_solution=bool(self.memory.problem.fix) and kind not in (Kind.QUESTION, Kind.NOTICE),
            citations=self.citations_for(body) if cite else [],
        )
        Interaction.objects.create(session=self.session, kind=kind, message=message, diagnosis=diagnosis)

    def citations_for(self, body: str) -> list[dict[str, str]]:
        """Only the model's reply has any. A runbook's help may be sent in its place."""
        return next((reply.citations for reply in reversed(self.memory.replies) if reply.text == body), [])

    def post_notice(self, body: str) -> None:
        desk.post_notice(ticket=self.ticket, body=body)

    def with_preface(self, body: str) -> str:
        preface, self.memory.preface = self.memory.preface, []
        return "\n\n".join(filter(None, [*preface, body]))

    @property
    def sign_in_link(self) -> str:
        return f"{settings.SITE_URL}{reverse('confirm-identity', args=[self.ticket.pk])}"

    def ask_to_sign_in(self) -> None:
        """Once, and only if they have not."""
        if self.ticket.identity_confirmed or self.memory.sign_in_link_sent:
            return
        request = "Please sign in, so that we can look at your account as well as give advice:"
        self.post_notice(f"{request} {self.sign_in_link}")
        self.memory.sign_in_link_sent = True

    def note_fix(self, what: str) -> None:
        problem = self.memory.problem
        problem.fix, problem.fixed_at, problem.claim_was_disproved = what, timezone.now(), False

    def propose(self, source: ToolCall.Source, key: str, arguments: Any, justification: str = "") -> ToolCall:
        call = calls.propose(
            session=self.session,
            ticket=self.ticket,
            diagnosis=self.diagnosis,
            source=source,
            key=key,
            arguments=arguments,
            justification=justification,
        )
        self.memory.call_id = call.pk
        self.announce(call)
        return call

    def announce(self, call: ToolCall) -> None:
        if call.is_awaiting:
            self.say(Kind.NOTICE, waiting_notice(call))
        if call.status == CallStatus.AWAITING_APPROVAL:
            self.ask_approval(call)

    def ask_approval(self, call: ToolCall) -> None:
        desk.ask_approval(ticket=self.ticket, action=call.tool_key)

    def drop_call(self, why: str) -> None:
        if self.memory.call_id:
            calls.cancel_unsent(self.session, why)
            self.memory.call_id = self.memory.held_call_id = None

    def rest(self, status: Status, *, until: datetime | None = None) -> None:
        states.move(self.session, status)
        self.memory.checked_at = None
        self.turn.wait(until=until)

    def hand_off(self, reason: Reason, detail: str = "") -> None:
        if changes := [line for line in self.memory.preface if line.startswith(DONE_FOR_YOU)]:
            self.memory.preface = changes  # whatever else ends, they must hear what was changed
            self.say(Kind.NOTICE, "")
        actions.escalate(session=self.session, reason=reason, detail=detail)

    def hand_off_unknown_change(self) -> None:
        call = self.session.tool_calls.get(pk=self.memory.unknown_call_id or 0)
        detail = f"The outcome of {call.tool_key} is unknown, and it was not sent again. {call.error}"
        self.hand_off(Reason.TOOL_FAILED, f"{detail} See whether it took effect before you repeat it.")

    def run_out(self, reason: Reason, detail: str = "") -> None:
        """Nothing is left to try."""
        self.hand_off(
            Reason.VERIFICATION_FAILED if self.memory.problem.claim_was_disproved else reason, detail
        )


def waiting_notice(call: ToolCall) -> str:
    """In the admin's words only. The portal shows the arguments, as plain text."""
    if call.status == CallStatus.AWAITING_CONSENT:
        opening = "With your consent, I can do this for you. Allow or decline it on this ticket's page."
    else:
        opening = "I have asked our team to approve this, and will carry on as soon as they decide."
    return f"{opening}\n\n> {call.description}"


@prepared
def _unwalked(product_id: int, session_id: int) -> QuerySet[Runbook, str]:
    left = Walk.objects.filter(session=session_id).exclude(outcome=Walk.Outcome.UNDER_WAY)
    runbooks = Runbook.objects.filter(product=product_id, enabled=True)
    return runbooks.exclude(pk__in=left.values("version__runbook")).values_list("key", flat=True).order_by()
