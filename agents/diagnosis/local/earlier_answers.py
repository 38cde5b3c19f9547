"""How the local reasoner finds that a runbook's question is already answered. It knows only English."""

import re

from agents.diagnosis.schema import DiagnosisInput, EarlierAnswer
from agents.grounding.keywords import NOT, any_phrase
from agents.grounding.own_words import own_sentences
from knowledge.terms import stems_of
from runbooks.steps import Step

_CLAUSE_END = re.compile(r"[,;:]|\b(?:and|but|so|because|although|though|while)\b")
_DOUBT = any_phrase(r"if|whether|maybe|perhaps|might|sure|think|know|should|would|used to|was|or|sometimes")
_DENIAL = any_phrase(NOT, r"no|nor|neither")


def find(task: DiagnosisInput) -> list[EarlierAnswer]:
    """The latest sentence that bears on a question decides it."""
    found = []
    for number, question in enumerate(task.open_questions, 1):
        runs = own_sentences(task.with_subject, since=question.since)
        for sentence in reversed([sentence for run in runs for sentence in run]):
            if labels := _labels_in(sentence, question.step):
                if len(labels) == 1 and not (sentence.endswith("?") or _DOUBT.search(sentence)):
                    found.append(EarlierAnswer(number=number, quote=sentence, answer=labels.pop()))
                break
    return found


def _labels_in(sentence: str, step: Step) -> set[str]:
    """A clause must share two words with the question. One is the answer, or the question's last word."""
    asked, labels = stems_of(step.text.replace("gray", "grey")), set()
    is_yes_or_no = {label.casefold() for label in step.labels} == {"yes", "no"}
    for clause in _CLAUSE_END.split(sentence):
        said, is_denial = set(stems_of(clause.replace("gray", "grey"))), _DENIAL.search(clause)
        shared = said.intersection(asked)
        if is_yes_or_no and len(shared) > 1 and asked[-1] in shared and not _DENIAL.search(step.text):
            labels.add("no" if is_denial else "yes")
        elif not is_yes_or_no and shared and not is_denial:
            labels |= {label for label in step.labels if re.search(rf"(?i)\b{re.escape(label)}\b", clause)}
    return labels
