"""What an agent did, in order and in a scenario's words, from the stored rows."""

import json
from collections.abc import Iterator
from datetime import datetime

from agents.chats.helpdesk.handlers import ACTIONS
from agents.evaluation.scenarios.script import Action
from agents.models import CallStatus, Chat, ChatStep, Escalation, Interaction, Session, StepRecord, ToolCall
from policies.gate import Ruling

_DECISIONS: dict[str, str] = {Ruling.NEEDS_CONSENT: "consent", Ruling.NEEDS_APPROVAL: "approval"}


def ticket_actions(session: Session) -> list[Action]:
    timed = sorted([*_said(session), *_called(session)], key=lambda pair: pair[0])
    ending = [Action("hand_off", each.reason) for each in Escalation.objects.filter(session=session)]
    return [action for _, action in timed] + ending


def chat_actions(chat: Chat) -> list[Action]:
    """An action that failed is `failed NAME`, so that it meets no expectation of NAME."""
    taken: list[Action] = []
    before = None
    for step in chat.steps.all():
        if step.kind == ChatStep.Kind.ACTIVITY and step.action in ACTIONS:
            taken.append(Action(step.action, content=step.data.get("query") or ""))
        elif step.kind in (ChatStep.Kind.QUESTION, ChatStep.Kind.SOLUTION):
            taken[-1] = Action(taken[-1].name, step.citations[0]["key"] if step.citations else "", step.text)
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


def _called(session: Session) -> Iterator[tuple[datetime, Action]]:
    for call in session.tool_calls.all():
        arguments = json.dumps(call.arguments, sort_keys=True)
        if call.status == CallStatus.REFUSED:
            yield call.created_at, Action("refused", call.tool_key, arguments)
        elif call.ruling in _DECISIONS:
            yield call.created_at, Action(_DECISIONS[call.ruling], call.tool_key, arguments)
        if call.started_at and call.source == ToolCall.Source.CHECK:
            yield call.started_at, Action("check", call.verdict)
        elif call.started_at:
            yield call.started_at, Action("tool", call.tool_key, arguments)
