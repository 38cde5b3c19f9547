"""The question that the ticket agent asks the model, and how its data is laid out."""

import json
from dataclasses import asdict
from typing import Any

from agents.diagnosis.local import earlier_answers, rule
from agents.diagnosis.schema import DiagnosisInput, OpenQuestion, Proposal, ShownAttachment
from agents.grounding import look_ups
from agents.grounding.conversation import without_middle
from agents.grounding.digest import digest
from agents.grounding.history import describe_history
from agents.grounding.sources import describe_articles
from agents.models import ToolCall
from agents.reasoners.base import Section, Task
from agents.reasoners.prompt_text import describe_date, today
from policies.models import Tool
from support.redaction import redact

MOST_EARLIER_CALLS = 60
LONGEST_ARGUMENTS = 200  # An earlier call's arguments are cut to this many characters.


class DiagnosisTask(DiagnosisInput, Task[Proposal]):
    prompt = "diagnose"
    output = Proposal

    def local_answer(self) -> Proposal:
        answers = earlier_answers.find(self)
        return rule.diagnose(self).model_copy(update={"earlier_answers": answers})

    def sections(self) -> list[Section]:
        shown, middle = without_middle(self.conversation, opening_at=self.opening_at)
        ticket = {
            "product": self.product,
            "category": self.category or None,
            "subject": self.subject,
            "messages_left_out": len(middle),
            "left_out_in_brief": digest(middle),
            "conversation": [
                {"from": each.author, "date": describe_date(each.at), "new": each.is_new, "text": each.text}
                for each in shown
            ],
        }
        state = {
            "drafting_for_staff": self.is_draft,
            "is_reply": self.is_reply,
            "current_problem_type": self.problem_type or None,
            "problem_to_diagnose": self.problem_to_diagnose,
            "solutions_given": self.solutions_given,
            "problem_types_with_a_runbook": self.runbooks,
            "look_ups_after_sign_in": self.look_ups_after_sign_in,
            "may_search": self.may_search,
            "faults_in_your_last_answer": self.grounding_errors,
            **({"team_language": self.team_language} if self.team_language else {}),
        }
        step = self.step and {
            "kind": self.step.kind,
            "text": self.step.title,
            "answers": self.step.labels,
            "help": self.step.help,
            **({"schema": self.step.value_schema} if self.step.kind == "collect" else {}),
            **({"as_shown": self.step_translation} if self.step_translation else {}),
        }
        return [
            Section("tools", [_describe_tool(tool) for tool in self.tools], public=True),
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            Section("runbook_step", step, public=not self.step_has_values),
            *_describe_questions(self.open_questions),
            today(),
            *describe_history(self.history),
            Section("untrusted_ticket_data", ticket),
            *_describe_attachments(self.attachments),
            Section("untrusted_problems", [asdict(problem) for problem in self.problems]),
            *_describe_earlier_calls(self.earlier_calls),
            Section("untrusted_tool_results", [_describe_call(call, self.look_ups) for call in self.calls]),
            Section("desk_state", state),
        ]


def _describe_questions(questions: list[OpenQuestion]) -> list[Section]:
    listed = [
        {
            "number": number,
            "problem_type": each.problem_type,
            "text": each.step.text,
            "answers": each.step.labels,
        }
        for number, each in enumerate(questions, 1)
    ]
    return [Section("runbook_questions", listed, public=True)] if listed else []


def _describe_attachments(attachments: list[ShownAttachment]) -> list[Section]:
    files = [
        {
            "name": each.name,
            "from": each.author,
            "new": each.is_new,
            "text": each.text or None,
            "note": each.note or None,
        }
        for each in attachments
    ]
    shown = [Section("untrusted_screenshot", each.name, jpeg=each.jpeg) for each in attachments if each.jpeg]
    return [Section("untrusted_attachments", files), *shown] if files else []


def _describe_tool(tool: Tool) -> dict[str, Any]:
    return {
        "tool": tool.key,
        "description": tool.description,
        "arguments": tool.arguments,
        "changes_something": not tool.read_only,
        **({"choose_from": tool.choose_from} if tool.choose_from else {}),
    }


def _describe_call(call: ToolCall, citable: list[ToolCall]) -> dict[str, Any]:
    # The JSON is sent as text, so that redaction sees each value beside its name.
    return {
        "tool": call.tool_key,
        "by": call.source,
        "arguments": json.dumps(call.arguments, ensure_ascii=False),
        "status": call.status,
        "result": json.dumps(call.result, ensure_ascii=False),
        "cite_as": look_ups.key_of(call) if call in citable else None,
        "error": call.error or None,
        "may_retry": call.may_retry,
        "verdict": call.verdict if call.source == ToolCall.Source.CHECK else None,
        **({"has_more_pages": True} if call.pages else {}),
        # As one text they are cut to length, like the result.
        **({"links_to_pass_on": " ".join(call.links)} if call.links else {}),
    }


def _describe_earlier_calls(calls: list[ToolCall]) -> list[Section]:
    """Lists each call once. If they do not all fit, look-ups and checks are dropped before changes."""
    is_read_only = {}
    for call in calls:
        arguments = redact(json.dumps(call.arguments, ensure_ascii=False))[:LONGEST_ARGUMENTS]
        ending = f"check {call.verdict}" if call.source == ToolCall.Source.CHECK else call.status
        is_read_only[f"{call.tool_key} {arguments}: {ending}"] = call.read_only
    kept = sorted(is_read_only, key=lambda line: not is_read_only[line])[-MOST_EARLIER_CALLS:]
    lines = [line for line in is_read_only if line in kept]
    return [Section("untrusted_earlier_tool_calls", lines)] if lines else []
