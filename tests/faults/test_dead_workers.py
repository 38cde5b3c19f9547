from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from agents.models import Session
from agents.runner import loop, sweep
from agents.tools import executor
from policies.models import Grant
from support.leases import Lease
from tests.agents.driving import handed_off, let_pass, proposal, said_by_ai, session_of, work, write
from tests.factories import TicketFactory
from tests.faults.world import Death
from tests.servers import eventually


def die_during_a_turn(ticket):
    assert Lease.claim(session_of(ticket))


@pytest.fixture
def swept(monkeypatch):
    def run():
        woken = []
        monkeypatch.setattr(loop, "wake_session", woken.append)
        sweep()
        return woken

    return run


def test_the_sweeper_wakes_what_is_due_and_nothing_else(claude, ticket, swept):
    claude.script(proposal())
    work()  # this one now waits for its customer
    never_woken, running = TicketFactory.create_batch(2, product=ticket.product)
    die_during_a_turn(running)
    assert swept() == [session_of(never_woken).pk]
    let_pass(16)
    assert swept() == [session_of(never_woken).pk, session_of(running).pk]


def test_a_turn_survives_two_deaths(claude, ticket):
    claude.script(proposal())
    for _ in range(2):
        die_during_a_turn(ticket)
        work()
        assert claude.requests == []
        let_pass(16)
    work()
    assert (len(said_by_ai(ticket)), session_of(ticket).crashes) == (1, 0)


def test_but_not_three(claude, ticket):
    for _ in range(3):
        die_during_a_turn(ticket)
        let_pass(16)
    work()
    assert (handed_off(ticket), claude.requests) == ("internal_error", [])


def test_a_check_that_is_refused_after_its_worker_died_proves_nothing(claude, ticket, sync):
    sync.add_check()
    claude.script(proposal(), proposal(reading="done", question="Did it help?"))
    work()
    write(ticket, "Done.")
    with mock.patch.object(executor, "run", side_effect=Death), pytest.raises(Death):
        work()
    Grant.objects.all().delete()
    let_pass(16)
    work()
    call = session_of(ticket).tool_calls.last()
    assert (call.status, call.started_at, said_by_ai(ticket)[-1]) == ("refused", None, "Did it help?")


def test_a_bug_hands_the_ticket_off(ticket, monkeypatch, caplog):
    monkeypatch.setattr("agents.runner.search.retrieve", lambda **_: 1 / 0)
    work()
    assert handed_off(ticket) == "internal_error"
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.django_db(transaction=True)
def test_the_heartbeat_renews_the_lease(ticket, monkeypatch):
    monkeypatch.setattr(Session, "LEASE", timedelta(seconds=0.3))
    lease = Lease.claim(session_of(ticket))
    Session.objects.update(lease_until=(lapsed := timezone.now() - timedelta(hours=1)))
    with lease.heartbeat():
        assert eventually(lambda: session_of(ticket).lease_until > lapsed)
