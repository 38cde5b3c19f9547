"""Real threads, each with its own connection. On PostgreSQL the row locks are what is being tested."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import NoneType

import pytest
from django.db import IntegrityError, connection, connections

from agents import audit
from agents.diagnosis.actions import start_session
from agents.diagnosis.approvals import approve, reject
from agents.models import ModelCall, Session
from agents.runner import run_turn
from agents.runner.kill_switch import set_kill_switch
from support.errors import Conflict
from tests.agents.driving import let_pass, proposal, said_by_ai, session_of, work, write
from tests.agents.fixing import last_call, using
from tests.factories import TicketFactory
from tests.scripted_api import Held, sections
from tests.threads import at_once
from tickets import actions
from tickets.models import Ticket

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def in_thread():
    def run(call):
        try:
            return call()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        yield lambda call: pool.submit(run, call)


def all_succeed(*calls):
    results = at_once(*calls)
    assert [result for result in results if isinstance(result, Exception)] == []
    return results


@pytest.fixture
def during_the_call(claude, ticket, in_thread):
    """Runs a turn, and does something while the model is thinking."""

    def run(meanwhile):
        slow = Held(proposal(reply="From the slow call."))
        claude.script(slow)
        turn = in_thread(work)
        assert slow.arrived.wait(60)
        try:
            meanwhile()
        finally:
            slow.release.set()
        turn.result(60)

    return run


def fresh(ticket):
    return Ticket.objects.get(pk=ticket.pk)


def test_a_double_trigger_makes_one_session(ticket):
    Session.objects.all().delete()
    started = all_succeed(
        *[lambda: start_session(ticket=fresh(ticket), agent="diagnosis", trigger="new_ticket")] * 6
    )
    assert {session.pk for session in started} == {Session.objects.get().pk}


def test_a_double_hand_back_makes_one_session(ticket, staff):
    actions.take(ticket=ticket, actor=staff)
    all_succeed(*[lambda: actions.hand_back(ticket=fresh(ticket), actor=staff)] * 6)
    assert [each.status for each in ticket.sessions.all()] == ["escalated", "analyzing"]


def test_the_database_itself_allows_one_active_session(ticket):
    with pytest.raises(IntegrityError):
        Session.objects.create(ticket=ticket, agent="diagnosis", trigger="new_ticket")


def test_many_wake_ups_make_one_turn(claude, ticket):
    claude.otherwise = proposal()
    session_id = session_of(ticket).pk
    all_succeed(*[lambda: run_turn(session_id)] * 6)
    assert (len(claude.requests), len(said_by_ai(ticket))) == (1, 1)


def test_a_burst_gets_one_answer_that_has_read_it_all(claude, ticket, during_the_call):
    def burst():
        claude.otherwise = proposal(reply="To all of it.")
        all_succeed(*[lambda n=n: (write(fresh(ticket), f"Part {n}"), work()) for n in range(4)])

    during_the_call(burst)
    assert (said_by_ai(ticket), len(claude.requests)) == (["To all of it."], 2)
    assert [
        each["new"] for each in sections(claude.requests[1])["untrusted_ticket_data"]["conversation"]
    ] == [True] * 5


def test_a_message_that_races_the_commit_is_never_left_unanswered(claude, ticket):
    claude.otherwise = proposal(reading="question")
    for number in range(8):
        write(ticket, f"First {number}")
        all_succeed(work, lambda: write(fresh(ticket), "Second"))
        work()
        assert ticket.messages.latest("id").author_role == "ai"


INTERRUPTIONS = {
    "take": ("taken_over", lambda ticket, staff: actions.take(ticket=ticket, actor=staff)),
    "reply": ("taken_over", lambda ticket, staff: actions.reply(ticket=ticket, actor=staff, body="Mine.")),
    "person": (
        "human_requested",
        lambda ticket, _: actions.request_person(ticket=ticket, actor=ticket.requester),
    ),
    "kill switch": ("kill_switch", lambda *_: set_kill_switch(on=True, reason="", by="a test")),
    "AI off": ("ai_off", lambda ticket, _: type(ticket.product).objects.update(mode="off")),
}


@pytest.mark.parametrize(("reason", "interrupt"), INTERRUPTIONS.values(), ids=INTERRUPTIONS)
def test_an_answer_in_flight_is_paid_for_and_not_posted(ticket, staff, during_the_call, reason, interrupt):
    during_the_call(lambda: interrupt(ticket, staff))
    session = session_of(ticket)
    assert (said_by_ai(ticket), session.escalation.reason, session.diagnoses.count()) == ([], reason, 0)
    assert ModelCall.objects.get().budget_tokens == 1000


def test_an_old_turn_does_not_speak_in_a_new_session(claude, ticket, staff, during_the_call):
    def take_and_hand_back():
        claude.script(proposal(reply="From the new session."))
        actions.take(ticket=ticket, actor=staff)
        actions.hand_back(ticket=ticket, actor=staff)

    during_the_call(take_and_hand_back)
    assert said_by_ai(ticket) == ["From the new session."]


def test_a_worker_that_lost_its_lease_cannot_write(claude, ticket, during_the_call):
    def another_worker_takes_over():
        claude.script(proposal(reply="From the second worker."))
        let_pass(3600)
        work()

    during_the_call(another_worker_takes_over)
    assert said_by_ai(ticket) == ["From the second worker."]


def test_no_pooled_connection_is_held_during_the_call(during_the_call):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no pool.")
    in_use = []

    def count():
        pool = connection.pool.get_stats()
        in_use.append(pool["pool_size"] - pool["pool_available"])

    connection.close()
    connection.pool.wait()
    during_the_call(count)
    assert in_use == [0]


@pytest.fixture
def awaiting_approval(claude, article, sync):
    """Gives a new ticket each time, with a high-risk call that waits."""
    sync.add_relink("high")
    claude.otherwise = using()

    def propose():
        ticket = TicketFactory(product=article.product)
        work()
        assert last_call().status == "awaiting_approval"
        return ticket

    return propose


def approve_and_work(actor):
    approve(call=last_call(), actor=actor)
    work()


def test_of_many_approvals_one_counts_and_the_call_runs_once(awaiting_approval, sync, admin):
    ticket = awaiting_approval()
    results = at_once(*[lambda: approve_and_work(admin)] * 6)
    assert sorted(type(result).__name__ for result in results) == [*["Conflict"] * 5, "NoneType"]
    assert (len(sync.sent("/relink")), ticket.events.filter(kind="approved").count()) == (1, 1)


def test_an_approval_and_a_rejection_cannot_both_count(awaiting_approval, sync, admin):
    awaiting_approval()
    results = at_once(lambda: approve_and_work(admin), lambda: reject(call=last_call(), actor=admin))
    assert ([type(result) for result in results], last_call().status, len(sync.sent("/relink"))) in [
        ([NoneType, Conflict], "succeeded", 1),
        ([Conflict, NoneType], "rejected", 0),
    ]


def test_an_approval_that_races_a_takeover_runs_before_it_or_never(awaiting_approval, sync, admin, staff):
    for _ in range(5):
        ticket = awaiting_approval()
        sync.service.requests.clear()
        approved, taken = at_once(
            partial(approve_and_work, admin), partial(actions.take, ticket=ticket, actor=staff)
        )
        work()
        assert (type(approved), taken, last_call().status, len(sync.sent("/relink"))) in [
            (Conflict, None, "cancelled", 0),
            (NoneType, None, "cancelled", 0),
            (NoneType, None, "succeeded", 1),
        ]
        assert (session_of(ticket).escalation.reason, fresh(ticket).awaits_approval) == ("taken_over", False)
    assert audit.violations() == []
