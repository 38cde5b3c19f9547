"""Reads a walks file, and puts each reply in it to the real agent at the runbook step that it answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from django.db import transaction
from pydantic import Field

from agents.diagnosis import collecting
from agents.diagnosis.memory import Memory
from agents.evaluation.run import failure_of, new_user, open_as, run_until_it_waits
from agents.models import Diagnosis, Phase, Session, Status, StepRecord, Walk
from knowledge.models import Article
from policies.expressions.scope import Scope
from policies.models import Band, Severity
from runbooks.engine import Flow
from runbooks.models import Version
from runbooks.steps import Collect, Spoken, Step
from support import files
from support.database import release_database
from support.errors import Refused
from support.file_errors import ErrorReport
from support.models import Product
from support.rows import Row
from support.schemas import Schema, Text, message
from tickets import actions as desk
from tickets.models import Channel

WALKS_FILE = "walks.jsonl"
SHAPE = (
    '{"runbook": "key", "turns": [{"at": "step id", "reply": "...", "expected": "an answer, or question"}]}'
)
QUESTION = "question"


class WalkFields(Schema):
    runbook: Text = Field(min_length=1, description=f"A walk is {SHAPE}.")
    turns: list[Row] = Field(min_length=1, description=f"A walk is {SHAPE}.")


class Turn(Schema):
    at: Text = ""
    reply: Annotated[str, message("reply")] = Field(description="The reply is empty.")
    expected: Text = ""


@dataclass(frozen=True)
class Script:
    line: int | None
    version: Version
    article: Article  # The diagnosis has to cite one.
    turns: list[Turn]


@dataclass(frozen=True)
class Reading:
    line: int | None
    turn: Turn
    read: str
    failure: str = ""

    @property
    def is_right(self) -> bool:
        return self.read.casefold() == self.turn.expected.casefold()


def read_walks(path: Path, product: Product, report: ErrorReport) -> list[Script]:
    if_empty = f"There are no walks here. Each line holds {SHAPE}."
    return files.read_each_line(path, report, lambda row: _script(row, product), if_empty)


def run_walk(script: Script) -> list[Reading]:
    """After a misread reply it starts again at the right step, so that one mistake counts once."""
    readings: list[Reading] = []
    at = None
    for turn in script.turns:
        if at is None or at.step_id != turn.at:
            at = _begin_at(script, turn.at)
        session = at.walk.session
        ticket = session.its_ticket
        desk.write_as_customer(ticket=ticket, actor=ticket.requester, body=turn.reply, channel=Channel.API)
        run_until_it_waits(session)
        at.refresh_from_db()
        readings.append(Reading(script.line, turn, _read_as(session, at), failure_of(session)))
        at = at.walk.steps.filter(outcome=StepRecord.Outcome.WAITING).last()
    release_database()
    return readings


def _script(row: Row, product: Product) -> Script:
    fields = WalkFields.read(row)
    version = Version.to_walk(product_id=product.pk, problem_type=fields.runbook)
    if version is None:
        raise Refused(f"No enabled runbook has the key “{fields.runbook}”.")
    article = product.articles.retrievable().filter(problem_type__iexact=fields.runbook).first()
    if article is None:
        raise Refused(f"No validated public article has the problem type “{fields.runbook}”.")
    flow = Walk.through(version).flow
    return Script(row.place.line, version, article, [_turn(turn.tidied(), flow) for turn in fields.turns])


def _turn(row: Row, flow: Flow) -> Turn:
    turn = Turn.read(row)
    step = next((step for step in flow.steps if step.id == turn.at), None)
    if step is None:
        raise Refused(f"The runbook has no step “{turn.at}”.")
    if not isinstance(step, Spoken):
        article = "an" if step.kind == "if" else "a"
        raise Refused(f"“{turn.at}” is {article} {step.kind} step, which takes no reply.")
    if isinstance(step, Collect) and step.choose_from:
        raise Refused(f"“{turn.at}” offers a list from your service, which a walk lacks. Write a scenario.")
    choices = [*step.labels, *(option["label"] for option in _options(step)), QUESTION]
    takes_any_value = isinstance(step, Collect) and not step.menu
    if not takes_any_value and turn.expected.strip().casefold() not in map(str.casefold, choices):
        raise Refused(f"At “{turn.at}”, expected is one of {', '.join(choices)}, not “{turn.expected}”.")
    return turn


def _options(step: Step) -> list[dict[str, Any]]:
    return collecting.options(step, Scope()) if isinstance(step, Collect) else []


@transaction.atomic
def _begin_at(script: Script, step_id: str) -> StepRecord:
    """Makes a ticket as it would stand had the agent diagnosed the runbook's problem and reached the step."""
    runbook, article = script.version.runbook, script.article
    session = open_as(new_user(), runbook.product, runbook.title).sessions.get()
    given = Diagnosis.objects.create(
        session=session,
        problem_type=article.problem_type,
        severity=Severity.MEDIUM,
        confidence=1,
        model="given by the walk",
        band=Band.HIGH,
        threshold_high=1,
        threshold_low=0,
        decision="proceed",
    )
    walk = Walk.through(script.version, session=session, diagnosis=given)
    walk.save()
    step = walk.flow[step_id]
    session.problems.create(
        phase=Phase.AWAIT_REPLY, diagnosis=given, problem_type=given.problem_type, walk=walk
    )
    session.memory = Memory(cited=[article.key]).model_dump(mode="json")
    session.read_message_id = desk.post_ai_message(ticket=session.its_ticket, body=step.text).pk
    session.move_to(Status.TROUBLESHOOTING)
    session.save()
    return walk.steps.create(step_id=step_id, options=_options(step))


def _read_as(session: Session, record: StepRecord) -> str:
    """Says what the engine did with the reply, which is what the customer would have met."""
    if record.outcome != StepRecord.Outcome.WAITING:
        return record.given or record.outcome
    last = session.diagnoses.latest("id")
    return QUESTION if (last.reading, last.decision) == (QUESTION, "proceed") else "unclear"
