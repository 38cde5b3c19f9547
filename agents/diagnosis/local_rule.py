"""The local reasoner's rules for tickets."""

import re

from django.utils.text import Truncator

from agents.diagnosis.schema import DiagnosisTask, Proposal, Reading
from agents.grounding.quotes import SHORTEST_QUOTE, normalize_text
from agents.grounding.sources import Citation
from agents.reasoners import replies
from knowledge.retrieval import Hit
from tickets.models import Party

CANDIDATES = 3
SURE, UNSURE = 0.9, 0.5
NO_MATCH, CLEAR_MATCH = 0.4, 0.75
TOO_SHORT_TO_JUDGE, LONGEST_ANSWER = 40, 70  # characters
WHICH_ONE = "Which of these is closest to your problem? Reply with its number, or tell me more."
ONLY_AN_EXCERPT = "This is only part of a longer article, so there may be steps before or after it."


def diagnose(brief: DiagnosisTask) -> Proposal:
    told = [said.text for said in brief.conversation if said.author in (Party.AI, Party.STAFF)]
    written = "\n".join(said.text for said in brief.conversation if said.author == Party.CUSTOMER)
    last_told = told[-1] if told else ""
    reading: Reading = "none"
    step_answer = None
    if brief.is_reply and brief.step and brief.step.kind == "ask":
        reading, step_answer = replies.read_at_step(brief.new_text, brief.step)
    elif brief.is_reply and brief.problem_type:
        reading = replies.read(brief.new_text, was_asked_if_it_helped=last_told.endswith("?"))

    best, confidence = _choose(brief, last_told, reading)
    confidence = short_of_certain(confidence)
    is_vague = len(written) < TOO_SHORT_TO_JUDGE and confidence < UNSURE
    others = [hit for hit in brief.articles if best and hit.key != best.key]
    has_rivals = NO_MATCH <= confidence < CLEAR_MATCH and not is_vague
    candidates = [best, *others[: CANDIDATES - 1 if has_rivals else 0]] if best else []
    is_same_problem = bool(best and best.problem_type == brief.problem_type)
    asks_which = len(candidates) > 1 and not is_same_problem
    reply = quote_article(best, whole=reading != "question") if best else ""
    if reading == "question" and brief.step and brief.step.help:
        reply = brief.step.help
    return Proposal(
        search_query=None,
        wants_person=replies.wants_person(brief.new_text)
        or (brief.conversation[0].is_new and replies.wants_person(brief.subject)),
        reading=reading,
        summary=Truncator(" ".join(_problem(brief).split())).chars(240),
        citations=[cite(hit) for hit in candidates],
        problem_type=best.problem_type if best else "",
        feature=None,
        possible_causes=[hit.title for hit in candidates],
        other_problems=[],
        severity=replies.severity(f"{brief.subject}\n{written}"),
        confidence=UNSURE if is_vague else confidence,
        question=which_one(candidates) if asks_which else "",
        reply="" if reply in told else reply,
        step_answer=step_answer,
        tool_call=None,
        lead_in="",
        customer_language=None,
    )


def _choose(brief: DiagnosisTask, last_told: str, reading: Reading) -> tuple[Hit | None, float]:
    if chosen := chosen_by_number(brief.new_text, last_told, brief.articles):
        return chosen, SURE
    # "Still broken" says nothing of what is broken, so the problem stands unless the reply clearly names one.
    match = brief.newest_match
    if brief.step:
        # "It doesn't turn on" is an answer, however well it matches another article.
        is_no_answer = reading == "unclear" or (reading == "answer" and len(brief.new_text) > LONGEST_ANSWER)
        is_off_topic = is_no_answer and not replies.shares_a_word(brief.new_text, brief.step.text)
    else:
        is_off_topic = reading in ("none", "unclear", "question") or bool(match and match.by_code)
    if match and match.confidence >= CLEAR_MATCH and is_off_topic:
        return match, match.confidence
    for hit in brief.articles:
        if hit.problem_type == brief.problem_type:
            return hit, brief.confidence
    return (brief.articles[0], brief.articles[0].confidence) if brief.articles else (None, 0.0)


def _problem(brief: DiagnosisTask) -> str:
    return brief.opening if brief.opening.startswith(brief.subject) else f"{brief.subject}: {brief.opening}"


def short_of_certain(confidence: float) -> float:
    return min(round(confidence, 2), 0.99)


def which_one(candidates: list[Hit]) -> str:
    return "\n".join([WHICH_ONE, "", *map(_option, range(1, 10), candidates)])


def chosen_by_number(reply: str, question: str, articles: list[Hit]) -> Hit | None:
    number = re.fullmatch(r"(?i)\W*(?:number |option )?(\d)\W*", reply)
    options = question.splitlines()
    return next((hit for hit in articles if number and _option(int(number[1]), hit) in options), None)


def _option(number: int, hit: Hit) -> str:
    return f"{number}. {' '.join(hit.title.split())}"


def cite(hit: Hit) -> Citation:
    if row := next((row for row in hit.rows if len(normalize_text(row)) >= SHORTEST_QUOTE), None):
        return Citation(article_key=hit.key, quote=row)
    passage = hit.verbatim or hit.passage
    opening = re.match(r"(?s).{40,240}?(?:[.!?](?=\s)|$)|.{40,240}(?=\s)", passage)
    return Citation(article_key=hit.key, quote=opening[0] if opening else passage)


def quote_article(hit: Hit, *, whole: bool = True) -> str:
    # Of a long table, the rows that were asked about are the answer.
    if whole and not (hit.rows and hit.is_excerpt):
        caveat = [ONLY_AN_EXCERPT] if hit.is_excerpt else []
        return "\n\n".join([f"This should help: **{hit.title}**", *caveat, *hit.passages])
    return f"This is what **{hit.title}** says:\n\n{hit.passage}"
