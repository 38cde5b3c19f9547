"""Applies a phase's effects for the playground: each one is written down, and none is made."""

from typing import Any

from django.utils import timezone

from agents.diagnosis import effects, machine
from agents.diagnosis.context import TicketContext
from agents.diagnosis.transitions import ASKS_THE_MODEL, Event
from agents.evaluation.playground import moves
from agents.models import CallStatus, Phase, StepRecord, ToolCall
from agents.tools import built_in
from policies.outcomes import Verdict


class Preview:
    def __init__(self) -> None:
        self.shown: list[dict[str, Any]] = []

    def apply(self, context: TicketContext, effect: effects.Effect) -> None:
        match effect:
            case effects.Say(text=text) | effects.PostNotice(text):
                self.shown.append({"kind": "message", "body": text})
            case effects.Save(ToolCall() as call):
                self.shown.append(_describe(call))
            case effects.Save(StepRecord(step=step, answer=answer, quote=quote)) if quote:
                self.shown.append(
                    {"kind": "answered", "question": step.text, "answer": answer, "quote": quote}
                )
            case effects.Send(call) if call.source == ToolCall.Source.CHECK:
                call.status, call.verdict = CallStatus.SUCCEEDED, Verdict.FAILED
                call.finished_at = timezone.now()
            case effects.Send(call) if call.tool_key == "escalate":
                call.status = CallStatus.SUCCEEDED
                call.result = built_in.escalate(context.ticket, call.arguments)
            case effects.Send():
                self._stop(context)
            case effects.SuggestPriority(priority):
                context.ticket.priority = priority
            case effects.Escalate(reason, detail):
                self.shown += moves.handed_off(reason, detail)
                context.turn.wait()
            case effects.Resolve(text) | effects.ResolveOnTheirWord(text):
                self.shown.append({"kind": "message", "body": text})
                context.turn.wait()
            case effects.Wait() | effects.Dismiss():
                context.turn.wait()

    def play_on(self, context: TicketContext) -> None:
        """Simulates checks and translation, to reach the first message."""
        while not context.turn.is_over:
            if context.problem.phase == Phase.TRANSLATE:
                self.shown.append({"kind": "translation", "language": context.memory.language})
                context.memory.translation = ""
                machine.advance(context, self.apply, effects.Result(Event.TRANSLATED))
            elif context.problem.phase in ASKS_THE_MODEL:
                self._stop(context, "unknown" if context.problem is context.problems[0] else "next_problem")
            else:
                machine.advance(context, self.apply)

    def _stop(self, context: TicketContext, kind: str = "unknown") -> None:
        """What comes next depends on a call that the playground does not make."""
        self.shown.append({"kind": kind})
        context.turn.wait()


def _describe(call: ToolCall) -> dict[str, Any]:
    return {
        "kind": "call",
        "tool": call.tool_key,
        "summary": call.summary,
        "source": call.source,
        "arguments": call.arguments,
        "justification": call.justification,
        "ruling": call.error or call.get_ruling_display(),
        "is_refused": call.status == CallStatus.REFUSED,
    }
