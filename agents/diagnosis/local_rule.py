"""How the local reasoner diagnoses a ticket."""

from agents.diagnosis import local_replies
from agents.diagnosis.schema import DiagnosisInput, Proposal, Reading
from agents.grounding import keywords
from agents.grounding import local_answers as local
from agents.grounding.wording import one_line
from knowledge.retrieval import Hit
from tickets.models import Party

SURE, UNSURE = 0.9, 0.5
LONGEST_ANSWER = 70  # The length is in characters.


def diagnose(task: DiagnosisInput) -> Proposal:
    told = [each.text for each in task.conversation if each.author in (Party.AI, Party.STAFF)]
    written = "\n".join(each.text for each in task.conversation if each.author == Party.CUSTOMER)
    last_told = told[-1] if told else ""
    reading: Reading = "none"
    step_answer = None
    if task.is_reply and task.step and task.step.kind == "ask":
        reading, step_answer = local_replies.read_at_step(task.new_text, task.step)
    elif task.is_reply and task.problem_type:
        reading = local_replies.read(task.new_text, was_asked_if_it_helped=last_told.endswith("?"))

    best, confidence = _choose(task, last_told, reading)
    confidence = local.short_of_certain(confidence)
    is_vague = len(written) < local.TOO_SHORT_TO_JUDGE and confidence < UNSURE
    others = [hit for hit in task.articles if best and hit.key != best.key]
    has_rivals = local.NO_MATCH <= confidence < local.CLEAR_MATCH and not is_vague
    candidates = [best, *others[: local.CANDIDATES - 1 if has_rivals else 0]] if best else []
    is_same_problem = bool(best and best.problem_type == task.problem_type)
    asks_which = len(candidates) > 1 and not is_same_problem
    reply = local.quote_article(best, whole=reading != "question") if best else ""
    if reading == "question" and task.step and task.step.help:
        reply = task.step.help
    return Proposal(
        search_query=None,
        wants_person=keywords.wants_person(task.new_text)
        or (task.conversation[0].is_new and keywords.wants_person(task.subject)),
        reading=reading,
        summary=one_line(_problem(task), 240),
        citations=[local.cite(hit) for hit in candidates],
        problem_type=best.problem_type if best else "",
        feature=None,
        possible_causes=[hit.title for hit in candidates],
        other_problems=[],
        severity=keywords.severity(f"{task.subject}\n{written}"),
        confidence=UNSURE if is_vague else confidence,
        question=local.which_one(candidates) if asks_which else "",
        reply="" if reply in told else reply,
        step_answer=step_answer,
        tool_call=None,
        lead_in="",
        customer_language=None,
    )


def _choose(task: DiagnosisInput, last_told: str, reading: Reading) -> tuple[Hit | None, float]:
    if chosen := local.chosen_by_number(task.new_text, last_told, task.articles):
        return chosen, SURE
    # "Still broken" says nothing of what is broken, so the problem stands unless the reply clearly names one.
    match = task.newest_match
    if task.step:
        # "It doesn't turn on" is an answer, however well it matches another article.
        is_no_answer = reading == "unclear" or (reading == "answer" and len(task.new_text) > LONGEST_ANSWER)
        is_off_topic = is_no_answer and not keywords.shares_a_word(task.new_text, task.step.text)
    else:
        is_off_topic = reading in ("none", "unclear", "question") or bool(match and match.by_code)
    if match and match.confidence >= local.CLEAR_MATCH and is_off_topic:
        return match, match.confidence
    for hit in task.articles:
        if hit.problem_type == task.problem_type:
            return hit, task.confidence
    return (task.articles[0], task.articles[0].confidence) if task.articles else (None, 0.0)


def _problem(task: DiagnosisInput) -> str:
    return task.opening if task.opening.startswith(task.subject) else f"{task.subject}: {task.opening}"
