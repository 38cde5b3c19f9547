"""Applies a phase's effects for the playground: each one is written down, and none is made."""

from typing import Any

from django.utils import timezone

from agents.diagnosis import effects, machine
from agents.diagnosis.context import TicketContext
from agents.diagnosis.transitions import ASKS_THE_MODEL, Event
from agents.diagnosis.translations import needs
from agents.evaluation.playground import moves
from agents.models import CallStatus, Phase, StepRecord, ToolCall
from agents.models.translations import language_of
from agents.tools import built_in
from policies.gate import Ruling
from policies.outcomes import Verdict
from runbooks.models import Version
from runbooks.steps import YES, If
from support import languages
from support.notices import text_of
from tickets.models import HandoffReason as Reason


class Preview:
    def __init__(self) -> None:
        self.shown: list[dict[str, Any]] = []

    def apply(self, context: TicketContext, effect: effects.Effect) -> None:
        match effect:
            case effects.Say(words=words) | effects.PostNotice(words):
                self.shown.append({"kind": "message", "body": text_of(words, context.ticket.language)})
            case effects.Save(ToolCall(ruling=Ruling.MISSING_VALUE) as call):
                self._stop(context, "needs_a_value", detail=f"{call.tool_key}: {call.error}")
            case effects.Escalate(Reason.MISSING_VALUE, detail):
                self._stop(context, "needs_a_value", detail=detail)
            case effects.Save(ToolCall() as call):
                self.shown.append(_describe(call))
            case effects.Save(StepRecord(step=step, answer=answer, quote=quote)) if quote:
                self.shown.append(
                    {"kind": "answered", "question": step.text, "answer": answer, "quote": quote}
                )
            case effects.Save(StepRecord(step=If(condition=condition), answer=answer)) if answer:
                self.shown.append({"kind": "branch", "condition": condition, "holds": answer == YES})
            case effects.Save(StepRecord(called=Version() as called)):
                self.shown.append({"kind": "runbook", "name": str(called)})
            case effects.Send(call) if call.source == ToolCall.Source.CHECK:
                call.status, call.verdict = CallStatus.SUCCEEDED, Verdict.FAILED
                call.finished_at = timezone.now()
            case effects.Send(call) if call.tool_key == "escalate":
                call.status = CallStatus.SUCCEEDED
                call.result = built_in.escalate(context.ticket, call.arguments)
            case effects.Send(call) if call.source == ToolCall.Source.CONTEXT:
                self._stop(context, "needs_a_result", tool=call.tool_key)
            case effects.Send():
                self._stop(context)
            case effects.SuggestPriority(priority):
                context.ticket.priority = priority
            case effects.SuggestLanguage(language):
                context.ticket.language = language
            case effects.Escalate(reason, detail):
                self.shown += moves.handed_off(reason, detail, context.ticket.language)
                context.turn.wait()
            case effects.Resolve(words) | effects.ResolveOnTheirWord(words):
                self.shown.append({"kind": "message", "body": text_of(words, context.ticket.language)})
                context.turn.wait()
            case effects.Wait() | effects.Dismiss():
                context.turn.wait()

    def play_on(self, context: TicketContext) -> None:
        """Simulates checks and translation, to reach the first message."""
        while not context.turn.is_over:
            if context.problem.phase == Phase.TRANSLATE:
                language = languages.name_of(language_of(context.ticket))
                self.shown.append({"kind": "translation", "language": language})
                context.memory.untranslated += needs.missing(context)
                machine.advance(context, self.apply, effects.Result(Event.TRANSLATED))
            elif context.problem.phase in ASKS_THE_MODEL:
                self._stop(context, "unknown" if context.problem is context.problems[0] else "next_problem")
            else:
                machine.advance(context, self.apply)

    def _stop(self, context: TicketContext, kind: str = "unknown", **details: str) -> None:
        """What comes next depends on a call that the playground does not make."""
        self.shown.append({"kind": kind, **details})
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
