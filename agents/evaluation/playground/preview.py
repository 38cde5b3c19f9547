"""The ticket agent's moves on a ticket that is never saved: each is written down instead of made."""

from datetime import datetime
from typing import Any

from agents.diagnosis.memory import Translate, WalkOn
from agents.diagnosis.progress import advance
from agents.diagnosis.work import Kind, Work
from agents.evaluation.cases import subject_of
from agents.evaluation.playground import moves
from agents.models import CallStatus, Diagnosis, Status, ToolCall, Trial
from agents.runner import Turn
from agents.tools import built_in
from policies.outcomes import Verdict
from tickets.models import HandoffReason as Reason
from tickets.models import Priority, Ticket


class Rehearsal(Work):
    def __init__(self, turn: Turn, trial: Trial) -> None:
        ticket = Ticket(
            product=trial.product,
            category=trial.category,
            subject=subject_of(trial.text),
            identity_confirmed=trial.signed_in,
        )
        super().__init__(turn, ticket)
        self.effects: list[dict[str, Any]] = []

    def play_on(self) -> None:
        """Past whatever the first message waits for but does not depend on."""
        while not self.turn.is_over:
            call = self.open_call()
            if call and call.source == ToolCall.Source.CHECK:
                call.status, call.verdict = CallStatus.SUCCEEDED, Verdict.FAILED
                call.save()
            elif call and call.tool_key == "escalate":
                call.status, call.result = (
                    CallStatus.SUCCEEDED,
                    built_in.escalate(self.ticket, call.arguments),
                )
                call.save()
            elif isinstance(self.memory.plan, Translate):
                self.effects.append({"kind": "translation", "language": self.memory.language})
                self.memory.plan = WalkOn(translation="")
            else:
                self.effects.append({"kind": "unknown"})
                return
            advance(self)

    def has_unread(self) -> bool:
        return False

    def was_said_in_chat(self, text: str) -> bool:
        return False

    @property
    def sign_in_link(self) -> str:
        return "(a sign-in link)"

    def set_first_priority(self, priority: Priority) -> None:
        self.ticket.priority = priority

    def say(self, kind: Kind, body: str, *, diagnosis: Diagnosis | None = None, cite: bool = False) -> None:
        self.effects.append({"kind": "message", "body": self.with_preface(body)})

    def post_notice(self, body: str) -> None:
        self.effects.append({"kind": "message", "body": body})

    def announce(self, call: ToolCall) -> None:
        self.effects.append(
            {
                "kind": "call",
                "tool": call.tool_key,
                "source": call.source,
                "arguments": call.arguments,
                "justification": call.justification,
                "ruling": call.error or call.get_ruling_display(),
                "is_refused": call.status == CallStatus.REFUSED,
            }
        )
        super().announce(call)

    def ask_approval(self, call: ToolCall) -> None:
        """The call's ruling says that staff would be asked."""

    def rest(self, status: Status, *, until: datetime | None = None) -> None:
        self.turn.wait()

    def hand_off(self, reason: Reason, detail: str = "") -> None:
        self.effects += moves.handed_off(reason, detail)
        self.turn.wait()
