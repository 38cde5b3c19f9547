import threading

import pytest

from agents.reasoners.local import LocalReasoner
from agents.runner import loop, run_turn, shutdown
from agents.tools import executor
from tests.agents.driving import said_by_ai, session_of, work
from tests.agents.fixing import last_call, using


@pytest.fixture(autouse=True)
def _a_worker_of_its_own(monkeypatch):
    monkeypatch.setattr(loop, "stopping", threading.Event())


def during(monkeypatch, owner, name, interruption):
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: (interruption(), real(*args, **kwargs))[1])


def test_a_change_in_flight_is_finished_and_another_worker_does_the_rest(claude, ticket, sync, monkeypatch):
    sync.add_check()
    sync.add_relink()
    claude.script(using())
    with monkeypatch.context() as patch:
        during(patch, executor, "run", lambda: sync.sent("/status") and loop.stopping.set())
        run_turn(session_of(ticket).pk)
    assert (last_call().status, len(sync.sent("/status"))) == ("succeeded", 1)
    assert (session_of(ticket).is_active, session_of(ticket).lease_until) == (True, None)

    loop.stopping.clear()
    work()

    assert (session_of(ticket).status, len(sync.sent("/relink")), len(claude.requests)) == ("resolved", 1, 1)


def test_a_slow_step_is_released_without_counting_as_a_crash(ticket, monkeypatch):
    with monkeypatch.context() as patch:
        during(patch, LocalReasoner, "answer", shutdown.release_all)
        for _ in range(4):
            run_turn(session_of(ticket).pk)
    assert (said_by_ai(ticket), session_of(ticket).crashes) == ([], 0)

    work()

    assert len(said_by_ai(ticket)) == 1
