"""A change whose worker died is never sent again, and its check is run before staff get the ticket."""

from unittest import mock

import pytest

from agents import audit
from agents.tools import executor
from support.leases import Lease
from tests.agents.driving import handed_off, let_pass, outcomes, proposal, session_of, work, write
from tests.agents.fixing import RELINK_STEP, using, wait_for_the_second_try
from tests.faults.world import Death

REPLIES = {
    "greeting": proposal(small_talk="greeting", reading="unclear"),
    "later": proposal(reading="later"),
    "never mind": proposal(reading="withdrawn"),
    "still broken": proposal(reading="not_helped"),
    "question": proposal(reading="question"),
    "vague": proposal(confidence=0.5),
    "baffling": proposal(confidence=0.1),
}


@pytest.fixture(autouse=True, params=["model", "runbook"])
def fix(request, claude, ticket, sync):
    sync.add_check()
    sync.add_relink()
    if request.param == "runbook":
        sync.add_runbook([RELINK_STEP])
    claude.script(using())
    yield
    assert audit.violations() == []


def die_during_the_change(*, was_sent=True):
    send = executor.run

    def run(call, seconds):
        if call.read_only:
            return send(call, seconds=seconds)
        if was_sent:
            send(call, seconds=seconds)
        raise Death

    with mock.patch.object(executor, "run", run), pytest.raises(Death):
        work()
    let_pass(16)


def die_at_once(ticket, times):
    for _ in range(times):
        assert Lease.claim(session_of(ticket))
        let_pass(16)


@pytest.mark.parametrize("earlier_deaths", [0, 1, 2])
def test_a_pass_after_a_change_of_unknown_outcome_is_proof(ticket, sync, earlier_deaths):
    die_at_once(ticket, earlier_deaths)
    die_during_the_change()
    work()
    assert (outcomes(ticket), len(sync.sent("/relink"))) == (["proven"], 1)


def test_the_check_gets_only_one_more_worker(ticket):
    die_during_the_change()
    die_at_once(ticket, 3)
    work()
    assert handed_off(ticket) == "internal_error"


@pytest.mark.parametrize("reading", REPLIES.values(), ids=REPLIES)
@pytest.mark.parametrize("was_sent", [True, False])
def test_a_reply_in_between_does_not_skip_the_check(claude, ticket, sync, reading, was_sent):
    die_during_the_change(was_sent=was_sent)
    claude.script(reading)
    write(ticket, "Hello?")
    work()
    wait_for_the_second_try()

    assert (outcomes(ticket), len(sync.sent("/relink"))) == (
        ["proven" if was_sent else "handed_off"],
        was_sent,
    )
    assert (len(sync.sent("/status")), session_of(ticket).diagnoses.count()) == (2 if was_sent else 3, 2)
    assert was_sent or handed_off(ticket) == "tool_failed"


def test_a_request_for_a_person_does_not_wait_for_the_check(claude, ticket):
    die_during_the_change()
    claude.script(proposal(wants_person=True))
    write(ticket, "Get me a person.")
    work()
    assert handed_off(ticket) == "human_requested"
