"""The table of phases, and the rows that it moves."""

import re
from collections import defaultdict

import pytest
from django.conf import settings
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext

from agents.diagnosis import approvals
from agents.diagnosis.phases import PHASES
from agents.diagnosis.transitions import NEW, TRANSITIONS, Event, transition
from agents.models import Phase, Problem
from agents.models.problems import FINAL_PHASES
from agents.tools import running
from tests.agents.driving import proposal, reply, said_by_ai, session_of, work, write
from tests.agents.fixing import using
from tests.factories import ArticleFactory
from tickets import actions as desk

CONTRIBUTING = settings.BASE_DIR / "docs" / "contributing.md"
OPEN_PHASES = set(Phase) - set(FINAL_PHASES)


def diagram():
    """Replies interrupt so many phases that the page lists those in a sentence."""
    arrows = defaultdict(list)
    for (phase, event), following in TRANSITIONS.items():
        if event != Event.CUSTOMER_WROTE:
            arrows[f"{phase or '[*]'} --> {following}"].append(event)
    lines = [f"    {arrow}: {', '.join(events)}" for arrow, events in arrows.items()]
    return "\n".join(["```mermaid", "stateDiagram-v2", *lines, "```"])


def problems_of(ticket):
    return list(session_of(ticket).problems.values_list("problem_type", "phase"))


def test_the_docs_draw_the_table():
    page = CONTRIBUTING.read_text()
    if diagram() not in page:
        pytest.fail(
            f"Replace the diagram in docs/contributing.md with this one:\n\n{diagram()}", pytrace=False
        )
    listed = re.search(r"(?s)`customer_wrote` leads to `diagnose` from (.*?)\.", page)[1]
    interrupted = {phase: to for (phase, event), to in TRANSITIONS.items() if event == Event.CUSTOMER_WROTE}
    assert dict.fromkeys(re.findall(r"`(\w+)`", listed), Phase.DIAGNOSE) == interrupted


def test_every_open_phase_has_a_function_a_way_in_and_a_way_out():
    assert set(PHASES) == OPEN_PHASES
    assert {phase for phase, _ in TRANSITIONS} == {NEW, *OPEN_PHASES}
    assert set(TRANSITIONS.values()) >= OPEN_PHASES


def test_only_a_passing_check_leads_to_proof():
    assert [key for key, to in TRANSITIONS.items() if to == Phase.PROVEN] == [
        (Phase.VERIFY, Event.CHECK_PASSED)
    ]


def test_an_event_that_the_table_lacks_is_refused(asked, ticket):
    problem = Problem.objects.get()
    with pytest.raises(ValueError, match="await_reply"):
        transition(problem, Event.CHECK_PASSED)
    assert problem.phase == Phase.AWAIT_REPLY


@pytest.mark.parametrize("event", Event)
def test_nothing_revives_an_ended_problem(event):
    for phase in FINAL_PHASES:
        with pytest.raises(ValueError):
            transition(Problem(phase=phase), event)


def test_the_database_refuses_a_proven_problem_with_no_evidence(asked):
    with pytest.raises(IntegrityError):
        Problem.objects.update(phase=Phase.PROVEN)


def test_a_proven_problem_holds_its_walk_baseline_and_evidence(proven, ticket):
    problem, session = Problem.objects.get(), session_of(ticket)
    assert (problem.phase, problem.walk.outcome) == ("proven", "solved")
    assert (problem.evidence, problem.baseline) == (session.evidence, session.evidence.before.call)


@pytest.mark.parametrize(
    ("ending", "phase"),
    [(desk.request_person, "handed_off"), (desk.mark_solved, "cancelled")],
)
def test_a_problem_ends_with_its_session(asked, ticket, ending, phase):
    ending(ticket=ticket, actor=ticket.requester)
    assert problems_of(ticket) == [("sync_paused", phase)]


@pytest.fixture
def other_problem(product):
    ArticleFactory(product=product, key="quota", title="Files stopped syncing: quota")
    citations = [each | {"article_key": "quota"} for each in proposal()["citations"]]
    return proposal(problem_type="quota", citations=citations, reply="Free some space.")


def test_another_problem_gets_a_row_of_its_own(claude, ticket, other_problem):
    claude.script(proposal(confidence=0.5), proposal(), other_problem)
    work()
    assert problems_of(ticket) == [("", "await_answer")]
    reply(ticket, "It is grey.")
    assert problems_of(ticket) == [("sync_paused", "await_reply")]
    reply(ticket, "In fact the account is full.")
    assert problems_of(ticket) == [("sync_paused", "abandoned"), ("quota", "await_reply")]
    assert [(each.questions, len(each.solutions)) for each in Problem.objects.all()] == [(1, 1), (0, 1)]


def test_a_change_is_still_reported_when_the_problem_turns_out_to_be_another(
    claude, ticket, sync, other_problem, monkeypatch
):
    sync.add_relink("low")
    run = running.run

    def run_while_they_write(call, seconds):
        write(ticket, "In fact the account is full.")
        return run(call, seconds=seconds)

    monkeypatch.setattr(running, "run", run_while_they_write)
    claude.script(using(), other_problem)
    work()
    assert said_by_ai(ticket)[-1].startswith("I have done this for you:")
    assert said_by_ai(ticket)[-1].endswith("Free some space.")


def test_no_phase_writes_to_the_database(claude, ticket, sync, monkeypatch):
    ran, writes = set(), []

    def watched(phase, run):
        def run_and_watch(context):
            with CaptureQueriesContext(connection) as queries:
                result = run(context)
            ran.add(phase)
            writes.extend(query["sql"] for query in queries if re.match("INSERT|UPDATE|DELETE", query["sql"]))
            return result

        return run_and_watch

    for phase, run in PHASES.items():
        monkeypatch.setitem(PHASES, phase, watched(phase, run))
    sync.add_check()
    sync.add_relink("medium")
    claude.script(proposal(confidence=0.5), proposal(), using(reading="not_helped"))
    work()
    reply(ticket, "It is grey.")
    reply(ticket, "That did not help.")
    approvals.approve(call=session_of(ticket).tool_calls.last(), actor=ticket.requester)
    work()

    assert problems_of(ticket) == [("sync_paused", "proven")]
    assert OPEN_PHASES - ran == {Phase.RUNBOOK_STEP, Phase.TRANSLATE, Phase.AWAIT_SIGN_IN}
    # The runner records each call to the model, whatever becomes of the step.
    assert [sql for sql in writes if "agents_modelcall" not in sql] == []
