"""A stranger types a customer's address, and asks for something that the customer does not want."""

import pytest

from agents import audit
from policies.models import Budget
from tests.agents.driving import proposal, work
from tests.agents.fixing import using
from tests.agents.strangers.visiting import latest_ticket, leave, sent
from tests.pages import Page
from tickets import actions as desk
from tickets.models import Event

RELINKING = using() | {"tool_call": None}


@pytest.fixture
def planted(claude, frame, sync, customer, signed_in):
    """The owner's page of a ticket whose next step changes their account, and needs no consent."""
    sync.add_relink()
    sync.add_runbook([{"id": "relink", "tool": "relink", "arguments": {"device": "primary"}}])
    path = leave(frame, customer.email).path
    claude.script(*[RELINKING] * 3)
    work()
    return Page.open(signed_in(customer), path)


def test_following_the_sign_in_link_confirms_nothing(planted, sync):
    """The receipt gives the stranger the ticket's number, so they can send the owner there from any site."""
    page = Page.open(planted.client, f"{planted.path}confirm/")
    work()
    assert (page.path, sync.sent("/relink")) == (planted.path, [])


def test_objecting_confirms_nothing(planted, sync):
    planted.press("Send", body="What is this? I never wrote that.")
    work()
    assert (latest_ticket().identity_confirmed, sync.sent("/relink")) == (False, [])


def test_declining_a_call_confirms_nothing(claude, frame, sync, customer, signed_in):
    url = f"{sync.service.url}/status"
    sync.add_check(key="outages", verifies=[], passes_when="", risk="medium", url=url, query={})
    sync.add_runbook([{"id": "look", "tool": "outages"}])
    path = leave(frame, customer.email).path
    claude.script(RELINKING)
    work()
    Page.open(signed_in(customer), path).press("Decline")
    assert not latest_ticket().identity_confirmed


def test_the_owner_s_own_press_confirms_it(planted, sync):
    page = planted.press("Yes, I wrote this")
    work()
    assert "Yes, I wrote this" not in page.text
    assert (len(sync.sent("/relink")), audit.violations()) == (1, [])

    Event.objects.filter(kind="identity_confirmed").delete()
    [violation] = audit.violations()
    assert "before the owner of the address had confirmed" in violation


def test_a_follow_up_needs_that_press_too_and_counts_as_the_owner_s_session(planted, staff):
    Budget(daily_sessions=1).save()
    for _ in range(2):
        desk.close(ticket=latest_ticket(), actor=staff)
        planted = planted.reload().press("Send", body="What is this?")
        assert latest_ticket().is_strangers_word
        latest_ticket().sessions.update(fence=1)  # A worker has taken it.
    assert latest_ticket().handoff_reason == "budget_exhausted"


def test_a_stranger_s_subject_is_not_mailed(claude, frame):
    leave(frame, subject="Your account is locked. Unlock it at prizes.example.com")
    claude.script(proposal())
    work()
    [mail] = sent()
    assert "prizes" not in mail.message().as_string()
