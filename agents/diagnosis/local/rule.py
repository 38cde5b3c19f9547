"""How the local reasoner diagnoses a ticket."""

import json
from typing import Literal

from agents.diagnosis.local import look_ups, replies, topics
from agents.diagnosis.local.focus import Focus, Reader
from agents.diagnosis.local.look_ups import Fact
from agents.diagnosis.schema import DiagnosisInput, Proposal, ToolUse
from agents.grounding import keywords
from agents.grounding import local_answers as local
from agents.grounding.wording import one_line
from knowledge.retrieval import Hit
from policies.models import Tool

UNSURE = 0.5
LONGEST_SUMMARY = 240  # The length is in characters.


def diagnose(task: DiagnosisInput) -> Proposal:
    reader = Reader(task)
    focus = reader.focus()
    subject = task.subject if task.conversation[0].is_new else ""
    proposal = Proposal(
        search_query=None,
        wants_person=keywords.wants_person(task.new_text) or keywords.wants_person(subject),
        is_upset=keywords.is_upset(f"{subject}\n{task.new_text}"),
        declines=reader.declines,
        small_talk=_small_talk(task, focus, subject),
        problem_number=focus.number,
        kind=topics.kind_of(focus.topic.text),
        updates=focus.updates,
        reading="none" if replies.is_greeting(task.new_text) else focus.reading,
        step_answer=focus.step_answer,
        summary=one_line(focus.topic.text, LONGEST_SUMMARY),
        citations=[],
        problem_type="",
        feature=None,
        possible_causes=[],
        other_problems=[one_line(text, LONGEST_SUMMARY) for text in focus.others],
        severity=keywords.severity(f"{task.subject}\n{reader.written}"),
        confidence=UNSURE,
        question="",
        reply="",
        tool_call=None,
        lead_in="",
        customer_language=None,
    )
    has_an_article = focus.known and focus.known.problem_type
    if not has_an_article and (fact := look_ups.answer(task, focus.topic.text)):
        return proposal.model_copy(update=_from_a_look_up(task, focus, fact))
    return proposal.model_copy(update=_from_the_articles(reader, focus, proposal))


def _from_a_look_up(task: DiagnosisInput, focus: Focus, fact: Fact) -> dict[str, object]:
    needs_an_answer = focus.reading in ("none", "question")
    if needs_an_answer and fact.call not in task.look_ups:
        return {"tool_call": _look_up(fact.call.tool_key, fact.call.arguments)}  # Its result has gone stale.
    answer = {"reply": fact.reply} if needs_an_answer else {}
    return {"kind": "question", "citations": [fact.citation], "confidence": local.SURE, **answer}


def _from_the_articles(reader: Reader, focus: Focus, proposal: Proposal) -> dict[str, object]:
    task, topic, hits = reader.task, focus.topic, focus.topic.hits
    is_talk = proposal.small_talk != "none" or focus.reading == "later"
    may_look = proposal.kind == "fault" and not (focus.known or is_talk or task.is_draft)
    suspect = look_ups.suspect(task, topic) if may_look else None
    if isinstance(suspect, Hit):
        hits, confidence = [suspect], local.SURE
    elif focus.known:
        hits, confidence = hits[:1], task.confidence if focus.known == reader.current else local.SURE
    else:
        confidence = topic.confidence
    is_too_little = len(reader.written) < local.TOO_SHORT_TO_JUDGE or topics.is_vague(topic.text)
    is_vague = is_too_little and confidence < UNSURE
    has_rivals = local.NO_MATCH <= confidence < local.CLEAR_MATCH and not (is_vague or is_talk)
    keys = [hit.key for hit in hits[: local.CANDIDATES if has_rivals else 1]]
    # Only an article that the desk has shown can be cited, so the desk is asked to find any other.
    shown = {hit.key: hit for hit in task.articles}
    cited = [shown[key] for key in keys if key in shown]
    return {
        "search_query": topic.text if len(cited) < len(keys) else None,
        "citations": [local.cite(hit) for hit in cited],
        "problem_type": cited[0].problem_type if cited else "",
        "possible_causes": [hit.title for hit in cited],
        "confidence": UNSURE if is_vague else local.short_of_certain(confidence),
        "question": local.which_one(cited) if len(cited) > 1 else "",
        "reply": _reply(reader, focus, cited[0]) if cited else "",
        "tool_call": _look_up(suspect.key, {}) if isinstance(suspect, Tool) else None,
    }


def _small_talk(
    task: DiagnosisInput, focus: Focus, subject: str
) -> Literal["none", "greeting", "thanks", "spam"]:
    text = task.new_text
    if not task.is_reply and keywords.is_spam(f"{subject}\n{text}"):
        return "spam"
    if replies.is_greeting(text):
        # A subject may hold the whole problem.
        return "none" if subject and focus.topic.problem_type else "greeting"
    is_thanks = focus.reading in ("none", "unclear", "fixed") and replies.is_thanks(text)
    return "thanks" if is_thanks else "none"


def _reply(reader: Reader, focus: Focus, article: Hit) -> str:
    """The article is all that there is to say, so it is said again only to a question that it matches."""
    step, is_asked = reader.task.step, focus.reading == "question"
    if is_asked and step and step.help:
        return step.help
    reply = local.quote_article(article, whole=not is_asked)
    may_repeat = (
        reader.search(reader.text).is_clear if is_asked else not (focus.known or reader.task.is_draft)
    )
    return reply if may_repeat or not any(reply in each for each in reader.told) else ""


def _look_up(tool: str, arguments: object) -> ToolUse:
    return ToolUse(tool=tool, arguments=json.dumps(arguments), reason="It shows how the account stands now.")
