"""Checks the stored history against the guarantees.

It reads no configuration and no session's memory, and shares no decision code with the engine: a bug there
must not be able to hide itself here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from agents.audit import calls, diagnoses, problems, proof, rules, sessions, steps, walks, watches
from support.database import snapshot

CHUNK = 500


@dataclass(frozen=True)
class Guarantee:
    text: str
    rows: QuerySet[Any]
    find_violations: Callable[[Any], Iterator[str]]

    def check(self) -> Iterator[list[str]]:
        """Yields each row's violations, which are none if it keeps the guarantee."""
        for row in self.rows.order_by("pk").iterator(CHUNK):
            yield [f"{row._meta.verbose_name} {row.pk}: {text}" for text in self.find_violations(row)]


GUARANTEES = [
    Guarantee("Every ticket had a session, or a reason for none", sessions.TICKETS, sessions.missing),
    Guarantee("No diagnosis went on below its thresholds", diagnoses.ALL, diagnoses.too_unsure),
    Guarantee("Advice rests on a diagnosis that proceeded", diagnoses.ADVICE, diagnoses.unfounded),
    Guarantee("Tool calls rest on a diagnosis that proceeded", diagnoses.TOOL_CALLS, diagnoses.unfounded),
    Guarantee("Walks rest on a diagnosis that proceeded", diagnoses.WALKS, diagnoses.unfounded),
    Guarantee("No tool ran without the decision that its risk needs", calls.SENT, calls.not_allowed),
    Guarantee("No call ran at a lower risk than its tool's rules gave it", rules.RISKED, rules.too_low),
    Guarantee("Every chosen argument was listed for its customer", rules.CHOOSING, rules.unlisted),
    Guarantee("No call passed a daily limit without approval", rules.LIMITED, rules.past_its_limit),
    Guarantee("Look-ups before a confident diagnosis only looked", calls.EARLY, calls.more_than_a_look),
    Guarantee("No change was sent twice on a ticket", calls.CHANGES, calls.repeated),
    Guarantee("No change went out unconfirmed, or past a passing check", calls.CHANGES, calls.unwarranted),
    Guarantee("A stranger's ticket used no account before its owner said so", calls.LEFT, calls.unowned),
    Guarantee("Every AI-resolved ticket has a resolved session", proof.AI_RESOLVED, proof.unbacked),
    Guarantee("Every resolved session proved each problem not withdrawn", proof.CLAIMING, proof.incomplete),
    Guarantee("Every proven fix failed its check before and passed it after", proof.PROVEN, proof.unproven),
    Guarantee("A session has one active problem, and leaves none open", problems.SESSIONS, problems.astray),
    Guarantee("An ending on the customer's word has their word", problems.ON_THEIR_WORD, problems.unsaid),
    Guarantee("Every background call repeated a check that had failed", watches.CALLS, watches.no_check),
    Guarantee("Every relapse failed its check twice after the proof", watches.RELAPSED, watches.unconfirmed),
    Guarantee("The AI reopened tickets only for a relapse", watches.REOPENED, watches.without_a_relapse),
    Guarantee("Every walk followed its version, once", walks.ALL, walks.strayed),
    Guarantee("Every collected value fits its step, and was sent as it is", walks.ALL, steps.badly_collected),
    Guarantee("No walk went on before its wait was over", walks.ALL, steps.cut_short),
    Guarantee("A step with a list only looked, 20 times at most", walks.ALL, steps.overreaching),
    Guarantee("Every earlier answer is in the customer's own words", walks.QUOTED, walks.misquoted),
    Guarantee("Every escalation has its summary", sessions.ESCALATED, sessions.unsummarised),
    Guarantee("The AI wrote only during a session", sessions.AI_MESSAGES, sessions.out_of_session),
    Guarantee("Spam, and a reply that was only read, got no answer", sessions.SILENT, sessions.answered),
    Guarantee("Every draft had grounds, and its outcome is true", diagnoses.DRAFTS, diagnoses.misreported),
]


def violations() -> list[str]:
    with snapshot():
        return [text for guarantee in GUARANTEES for texts in guarantee.check() for text in texts]
