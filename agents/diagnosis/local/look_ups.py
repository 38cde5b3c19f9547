"""What the local reasoner makes of look-ups: a field that answers a question, and a check that fails."""

import json
import re
from dataclasses import dataclass

from agents.diagnosis.local.topics import Topic
from agents.diagnosis.schema import DiagnosisInput
from agents.grounding import look_ups
from agents.grounding.local_answers import NO_MATCH
from agents.grounding.notices import FROM_THE_ACCOUNT
from agents.grounding.sources import Citation
from agents.models import ToolCall
from knowledge.retrieval import Hit
from knowledge.terms import stems_of
from policies import conditions
from policies.models import Tool
from policies.outcomes import Verdict

_ABOUT_THEM = re.compile(
    r"(?i)\b(how m(?:uch|any)|what|which|when)\b(?! (?:if|happens|should|can|do I do))"
    r"[^.?!\n]*\b(?:I|my|we|our)\b[^.?!\n]*"
)
# Customers and field names have different words for these.
_ALIKE = [
    "left free remaining available",
    "space storage room kb mb gb tb bytes",
    "plan subscription tier membership",
    "balance credit",
    "quota limit allowance total",
    "when date",
]
_MEANINGS = {stem: words for words in _ALIKE for stem in stems_of(words)}
_FILLER = set(stems_of("much many currently right still got please account next"))


@dataclass(frozen=True)
class Fact:
    call: ToolCall
    field: look_ups.Field

    @property
    def citation(self) -> Citation:
        quote = json.dumps({self.field.name: self.field.value}, ensure_ascii=False)[1:-1]
        return Citation(article_key=look_ups.key_of(self.call), quote=quote)

    @property
    def reply(self) -> str:
        return f"{FROM_THE_ACCOUNT()}\n\n{self.field}"


def answer(task: DiagnosisInput, text: str) -> Fact | None:
    """Answers a question about the customer's own account with the field whose name it uses."""
    question = _ABOUT_THEM.search(text)
    if question is None:
        return None
    asked = _meanings(re.sub(r"(?i)^when", "date", question[0])) - _FILLER
    wants_a_number = " " in question[1]
    fields = [
        (_meanings(field.label), call, field)
        for call in filter(look_ups.has_facts, reversed(task.calls))
        for field in look_ups.fields_of(call.result)
        # A question does not say which item of a list it means.
        if not field.row and (re.search(r"\d", field.text) or not wants_a_number)
    ]
    if not fields:
        return None
    words, call, field = max(fields, key=lambda each: (len(each[0] & asked), -len(each[0])))
    return Fact(call, field) if len(words & asked) * 2 > len(asked) else None


def suspect(task: DiagnosisInput, topic: Topic) -> Hit | Tool | None:
    """Returns the likeliest article whose check fails, or else a check that is worth a look first."""
    if sum(hit.confidence for hit in topic.hits) < NO_MATCH or topic.hits[0].by_code:
        return None
    is_in_doubt = not topic.is_clear
    for hit in topic.related:
        check = _check_of(task, hit.problem_type)
        verdict = check and _verdict(task, check)
        if verdict == Verdict.FAILED:
            return hit
        if verdict == Verdict.INCONCLUSIVE or not (verdict or is_in_doubt):
            return None
        if check and not verdict:
            return check
        is_in_doubt = True
    return None


def check_passes(task: DiagnosisInput) -> bool:
    check = _check_of(task, task.problem_type)
    return check is not None and _verdict(task, check) == Verdict.PASSED


def _check_of(task: DiagnosisInput, problem_type: str) -> Tool | None:
    checks = (tool for tool in task.tools if tool.can_be_a_check)
    return next(
        (tool for tool in checks if problem_type.casefold() in map(str.casefold, tool.verifies)), None
    )


def _verdict(task: DiagnosisInput, check: Tool) -> str | None:
    """A look-up that sends the same request as the check may already show what the check would say."""
    twins = {each.key for each in task.tools if _request(each) == _request(check)}
    for call in reversed(task.calls):
        if call.tool_key == check.key:
            return call.verdict or Verdict.INCONCLUSIVE
        is_a_twin = call.tool_key in twins and call in task.look_ups
        if is_a_twin and (seen := conditions.judge(check.passes_when, call.result)) != Verdict.INCONCLUSIVE:
            return seen
    return None


def _request(tool: Tool) -> tuple[object, ...]:
    return tool.method, tool.url, tool.query, tool.body


def _meanings(text: str) -> set[str]:
    return {_MEANINGS.get(stem, stem) for stem in stems_of(text)}
