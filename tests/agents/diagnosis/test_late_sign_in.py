"""Advice goes ahead on a mailed ticket, and its check runs when the customer signs in."""

import pytest

from agents.diagnosis.notices import STILL_HAPPENING
from tests.agents.driving import outcomes, proposal, reply, resolved_by, said_by_ai, watch_for, work
from tests.agents.fixing import STEPS, wait_for_the_second_try
from tickets.models import Ticket


@pytest.fixture
def sign_in(ticket, sync, signed_in):
    Ticket.objects.update(identity_confirmed=False)
    sync.add_check()

    def follow_the_link():
        signed_in(ticket.requester).get(f"/tickets/{ticket.pk}/confirm/")
        work()
        ticket.refresh_from_db()

    return follow_the_link


def test_a_step_that_is_done_after_the_sign_in_is_proven(claude, ticket, sync, sign_in):
    sync.add_runbook(STEPS[1:])
    claude.script(proposal(), proposal(reading="done"))
    work()
    assert sync.sent("/status") == []

    sign_in()
    sign_in()
    assert (len(sync.sent("/status")), len(said_by_ai(ticket)), ticket.status) == (1, 2, "waiting")

    sync.state = "healthy"
    reply(ticket, "I did that.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["proven"], "ai")


def test_advice_is_watched_from_the_sign_in(claude, ticket, sync, sign_in):
    claude.script(proposal())
    work()
    sign_in()
    assert (len(claude.requests), ticket.status) == (1, "waiting")

    sync.state = "healthy"
    watch_for(60)
    assert (outcomes(ticket), resolved_by(ticket)) == (["recovered"], "ai")


def test_a_fix_before_the_sign_in_has_no_proof_and_ends_on_their_word(claude, ticket, sync, sign_in):
    claude.script(proposal(), proposal(reading="fixed"))
    work()
    sync.state = "healthy"
    sign_in()
    assert str(STILL_HAPPENING()) in said_by_ai(ticket)[-1]

    reply(ticket, "No, it works.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["nothing_wrong"], "customer")


def test_an_open_question_of_the_runbook_is_not_asked_again(claude, ticket, sync, sign_in):
    sync.add_runbook()
    claude.script(proposal())
    work()
    sign_in()
    assert (said_by_ai(ticket), ticket.status) == (["Is the icon grey?"], "waiting")


@pytest.mark.parametrize(("reading", "messages"), [("done", 2), ("later", 3)])
def test_a_reply_in_the_portal_is_a_sign_in_too(claude, ticket, sync, sign_in, reading, messages):
    sync.add_runbook(STEPS[1:])
    claude.script(proposal(), proposal(reading=reading))
    work()
    reply(ticket, "All right.")
    wait_for_the_second_try()
    ticket.refresh_from_db()
    assert (len(said_by_ai(ticket)), ticket.status) == (messages, "waiting")
