"""The table of phases, and the rows that it moves."""

import re
from collections import defaultdict

import pytest
from django.conf import settings
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext

from agents.diagnosis import approvals, pending
from agents.diagnosis.machine import PHASES
from agents.diagnosis.transitions import (
    NEW,
    TRANSITIONS,
    UNINTERRUPTED,
    WAITS_FOR_A_PERSON,
    Event,
    transition,
)
from agents.models import Phase, Problem
from agents.models.problems import ACTIVE_PHASES, FINAL_PHASES, WITH_PROOF
from agents.tools import executor
from policies.models import Tool
from support.models import Product
from tests.agents.driving import handed_off, let_pass, proposal, reply, said_by_ai, session_of, work, write
from tests.agents.fixing import last_call, steps_of, using, wait_for_the_second_try
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import error, sections
from tests.tool_service import Response
from tickets import actions as desk

CONTRIBUTING = settings.BASE_DIR / "docs" / "contributing.md"
INTERRUPTIONS = (Event.CUSTOMER_WROTE, Event.PRESSED_SOLVED)


def diagram():
    """Replies interrupt so many phases that the page lists the exceptions in a sentence."""
    arrows = defaultdict(list)
    for (phase, event), following in TRANSITIONS.items():
        if event not in (Event.CUSTOMER_WROTE, Event.PRESSED_SOLVED, Event.WATCH_PASSED):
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
    listed = re.search(r"(?s)`customer_wrote` leads to `diagnose` from every active phase but(.*?)\.", page)[
        1
    ]
    assert set(re.findall(r"`(\w+)`", listed)) == UNINTERRUPTED


def test_every_open_phase_has_a_function_a_way_in_and_a_way_out():
    assert {*PHASES, *WAITS_FOR_A_PERSON} == ACTIVE_PHASES
    leaves_by_itself = {phase for phase, event in TRANSITIONS if event not in INTERRUPTIONS}
    assert {*leaves_by_itself, *WAITS_FOR_A_PERSON} == {NEW, Phase.QUEUED, *ACTIVE_PHASES}
    assert set(TRANSITIONS.values()) >= ACTIVE_PHASES


def test_only_a_passing_check_leads_to_proof():
    events = {event for (_, event), to in TRANSITIONS.items() if to in WITH_PROOF}
    assert events == {Event.CHECK_PASSED, Event.WENT_BY_ITSELF}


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


@pytest.mark.parametrize("phase", WITH_PROOF)
def test_the_database_refuses_proof_with_no_evidence(asked, phase):
    with pytest.raises(IntegrityError):
        Problem.objects.update(phase=phase)


def test_a_proven_problem_holds_its_walk_baseline_and_evidence(proven, ticket):
    problem, session = Problem.objects.get(), session_of(ticket)
    assert (problem.phase, problem.walk.outcome) == ("proven", "solved")
    assert (problem.evidence, problem.baseline) == (session.evidence, session.evidence.before.call)


def test_a_problem_ends_with_its_session(asked, ticket):
    desk.request_person(ticket=ticket, actor=ticket.requester)
    assert problems_of(ticket) == [("sync_paused", "handed_off")]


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
    assert problems_of(ticket) == [("sync_paused", "queued"), ("quota", "await_reply")]
    assert [(each.questions, len(each.solutions)) for each in Problem.objects.all()] == [(1, 1), (0, 1)]


def test_a_change_is_still_reported_when_the_problem_turns_out_to_be_another(
    claude, ticket, sync, other_problem, monkeypatch
):
    sync.add_relink("low")
    run = executor.run

    def run_while_they_write(call, seconds):
        write(ticket, "In fact the account is full.")
        return run(call, seconds=seconds)

    monkeypatch.setattr(executor, "run", run_while_they_write)
    claude.script(using(), other_problem)
    work()
    assert said_by_ai(ticket)[-1].startswith("I have done this for you:")
    assert said_by_ai(ticket)[-1].endswith("Free some space.")


def test_an_unknown_outcome_goes_to_staff_when_the_problem_turns_out_to_be_another(
    claude, ticket, sync, other_problem
):
    sync.add_check()
    sync.add_relink()
    sync.service.routes["/relink"] = lambda request: Response(status=504)
    claude.script(using(), other_problem)
    work()
    reply(ticket, "In fact the account is full.")
    wait_for_the_second_try()
    assert problems_of(ticket) == [("sync_paused", "handed_off"), ("", "handed_off")]
    assert handed_off(ticket) == "tool_failed"
    assert "relink is unknown" in session_of(ticket).escalation.detail


@pytest.fixture
def awaiting_consent(claude, ticket, sync):
    sync.add_relink("medium")
    claude.script(using())
    work()
    return last_call()


def test_a_call_that_is_declined_after_a_question_goes_back_to_the_model(claude, ticket, awaiting_consent):
    claude.script(proposal(confidence=0.5), proposal(reply="Then resume it by hand."))
    reply(ticket, "Hm.")
    assert problems_of(ticket) == [("sync_paused", "await_answer")]
    approvals.reject(call=awaiting_consent, actor=ticket.requester)
    work()
    assert sections(claude.requests[-1])["untrusted_tool_results"][0]["status"] == "declined"
    assert said_by_ai(ticket)[-1] == "Then resume it by hand."


def test_a_call_that_is_declined_in_the_middle_of_a_diagnosis_is_read_first(claude, ticket, awaiting_consent):
    claude.script(proposal(search_query="tray"), error(529), proposal(reply="Then resume it by hand."))
    reply(ticket, "Hm.")
    assert problems_of(ticket) == [("sync_paused", "diagnose")]
    approvals.reject(call=awaiting_consent, actor=ticket.requester)
    let_pass(2)
    work()
    assert sections(claude.requests[-1])["untrusted_tool_results"][0]["status"] == "declined"
    assert said_by_ai(ticket)[-1] == "Then resume it by hand."


def test_a_reply_during_a_translation_is_read_before_the_step_goes_out(claude, ticket, sync, monkeypatch):
    translate = PHASES[Phase.TRANSLATE]

    def translate_while_they_write(context):
        write(ticket, "English is fine for me.")
        return translate(context)

    monkeypatch.setitem(PHASES, Phase.TRANSLATE, translate_while_they_write)
    sync.add_runbook()
    claude.translations = {"Is the icon grey?": "Ist es grau?"}
    claude.script(proposal(customer_language="German"), proposal(customer_language="English"))
    work()
    assert (said_by_ai(ticket), len(claude.requests)) == (["Is the icon grey?"], 2)


def test_a_reply_while_a_translation_waits_for_a_retry_is_read_first(claude, ticket, sync):
    sync.add_runbook()
    claude.translations = None
    claude.script(proposal(customer_language="German"), error(529), proposal(customer_language="English"))
    work()
    assert problems_of(ticket) == [("sync_paused", "translate")]
    write(ticket, "English is fine for me.")
    let_pass(2)
    work()
    assert said_by_ai(ticket) == ["Is the icon grey?"]


def test_a_customer_who_signs_in_during_a_translation_gets_a_baseline(claude, article, sync, staff):
    sync.add_check()
    sync.add_runbook([{"id": "resume", "say": "Choose *Resume*."}])
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    desk.hand_back(ticket=ticket, actor=staff)
    claude.translations = None
    claude.script(proposal(customer_language="German"), error(529))
    work()
    claude.translations = {"Choose *Resume*.": "Weiter."}
    pending.confirm_identity(ticket=ticket, actor=ticket.requester)
    let_pass(2)
    work()
    assert said_by_ai(ticket) == ["Weiter."]
    assert len(sync.sent("/status")) == 1


def test_a_button_works_while_a_check_that_was_just_edited_awaits_consent(claude, ticket, sync, monkeypatch):
    diagnose = PHASES[Phase.DIAGNOSE]

    def diagnose_while_it_is_edited(context):
        result = diagnose(context)
        Tool.objects.filter(key="status").update(risk="medium")
        return result

    sync.add_runbook()
    claude.script(proposal(), proposal(reading="unclear"))
    work()
    sync.add_check()
    monkeypatch.setitem(PHASES, Phase.DIAGNOSE, diagnose_while_it_is_edited)
    reply(ticket, "Hm.")
    pending.answer_step(ticket=ticket, actor=ticket.requester, step_id="icon", label="yes", channel="portal")
    work()
    assert problems_of(ticket) == [("sync_paused", "await_decision")]
    approvals.approve(call=session_of(ticket).tool_calls.get(), actor=ticket.requester)
    work()
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "waiting")]


def test_no_phase_writes_to_the_database(claude, ticket, sync, other_problem, monkeypatch):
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
    Product.objects.update(context=["known_issues"])
    claude.script(proposal(confidence=0.5), proposal(), proposal(reading="later"))
    claude.script(other_problem | {"kind": "question"}, using(reading="not_helped"))
    work()
    reply(ticket, "It is grey.")
    reply(ticket, "I will try tonight.")
    reply(ticket, "How large is my quota?")
    reply(ticket, "That did not help.")
    sync.relink_fixes_it = False
    approvals.approve(call=session_of(ticket).tool_calls.last(), actor=ticket.requester)
    work()
    sync.state = "healthy"
    desk.mark_solved(ticket=ticket, actor=ticket.requester)
    work()

    assert problems_of(ticket) == [("sync_paused", "proven"), ("quota", "await_reply")]
    assert set(PHASES) - ran == {Phase.RUNBOOK_STEP, Phase.TRANSLATE}
    # The runner records each call to the model, whatever becomes of the step.
    assert [sql for sql in writes if "agents_modelcall" not in sql] == []
