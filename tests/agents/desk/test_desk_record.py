"""Approvals, and the record of tools, runbooks and checks, in the desk and Admin."""

import pytest
from django.utils.html import escape
from pytest_django.asserts import assertContains, assertNotContains

from agents.models import ToolCall
from agents.tools import calls
from policies.outcomes import Outcome
from tests.agents.driving import handed_off, proposal, reply, session_of, work
from tests.agents.fixing import MARKUP, last_call, using
from tests.factories import TicketFactory
from tests.tickets.tabs import Tab
from tickets import actions

APPROVALS = "/desk/approvals/"


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


@pytest.fixture(params=["approvals", "ticket"])
def card_url(request, ticket):
    return APPROVALS if request.param == "approvals" else ticket.get_absolute_url()


def press(client, url, action):
    return client.post(url, {"action": action, "seen": 0}, follow=True)


def assert_in_order(page, *texts):
    for text in texts:
        page = page[page.index(escape(text)) :]


def test_a_ticket_that_needs_approval_needs_a_person(waiting, desk, ticket):
    version = desk.get(APPROVALS).context["version"]
    waiting("high")

    page = desk.get("/desk/")

    assertContains(page, "Needs approval")
    sizes = {key: size for key, _, size in page.context["queues"]}
    assert (sizes["needs-person"], sizes["approvals"], sizes["waiting"]) == ("1", "1", "0")
    assertContains(desk.get(APPROVALS, {"version": version}), "The AI asks to run")


def test_the_card_shows_all_as_text_and_names_who_may_decide(waiting, desk, approver, customer, card_url):
    call = waiting("high")

    page = desk.get(card_url)

    assert_in_order(
        page.text,
        *(
            "The AI asks to run",
            "relink",
            "High risk",
            call.description,
            f'device: "{MARKUP}"',
            customer.email,
        ),
        *("Syncing is paused.", "trust me", "not checked", "Expires", "Ask Ash.", "cancels the action"),
    )
    assert not any(text in page.text for text in ("<img src=x", 'href="https://evil', ">Approve<"))
    assertContains(press(desk, card_url, f"approve:{call.pk}"), "approval permission", status_code=403)


def test_an_approval_runs_once(waiting, signed_in, approver, admin, sync, card_url):
    call, desk = waiting("high"), signed_in(approver)
    assertContains(desk.get(card_url), f'value="approve:{call.pk}"')

    assertNotContains(press(desk, card_url, f"approve:{call.pk}"), "The AI asks to run")
    work()

    assertContains(press(signed_in(admin), card_url, f"reject:{call.pk}"), "no longer waits", status_code=409)
    assert (len(sync.sent("/relink")), last_call().decided_by) == (1, approver)


def test_a_rejection_hands_off(waiting, signed_in, admin, ticket, card_url):
    press(signed_in(admin), card_url, f"reject:{waiting('high').pk}")
    assert handed_off(ticket) == "approval_rejected"


def test_taking_the_ticket_cancels_the_action(waiting, desk, ticket):
    waiting("high")
    assertContains(desk.get(ticket.get_absolute_url()), "Take and cancel the action")

    assert press(desk, ticket.get_absolute_url(), "take").status_code == 409  # from before it was asked

    assertContains(Tab(desk, ticket).press("take"), "Cancelled")

    assertContains(desk.get(APPROVALS), "Nothing to approve")


def test_approvals_are_for_the_team_and_refuse_nonsense(waiting, client, signed_in, customer, admin):
    call = waiting("high")
    assert client.get(APPROVALS).status_code == 302
    assert press(signed_in(customer), APPROVALS, f"approve:{call.pk}").status_code == 404
    nonsense = ["", "approve", "approve:-1", f"run:{call.pk}", f"approve:{call.pk + 1}"]
    assert [press(signed_in(admin), APPROVALS, each).status_code for each in nonsense] == [400] * 4 + [404]


def test_the_panel_shows_the_evidence_then_the_steps_then_the_calls(proven, desk, ticket):
    assertContains(desk.get("/desk/?queue=all"), "Resolved by AI, proven")
    assert_in_order(
        desk.get(ticket.get_absolute_url()).text,
        *("Evidence", "state == 'healthy'", 'state: "paused"', "It works now", 'state: "healthy"'),
        *("version 1", "Is the icon grey?", "Answered: yes", "Fixed, and the check passed"),
        *("Tool calls", "Failed before the fix", "It may run at once.", "Passed after the fix"),
    )


def test_an_unknown_outcome_stands_out_until_its_result_lands(waiting, desk, staff, ticket):
    call, url = waiting("high"), ticket.get_absolute_url()
    actions.take(ticket=ticket, actor=staff)
    ToolCall.objects.update(status="unknown")
    before = desk.get(url)
    assertContains(before, "It may have taken effect.")

    calls.finish(call, Outcome("succeeded", {"said": MARKUP}))

    update = desk.get(url, {"version": before.context["version"]})
    assertContains(update, escape(f'said: "{MARKUP}"'))
    assertNotContains(update, "It may have taken effect.")


def test_an_unverified_fix_is_resolved_with_one_click(claude, desk, ticket):
    claude.script(proposal(), proposal(reading="fixed"))
    work()
    reply(ticket, "It works")
    url = ticket.get_absolute_url()
    page = desk.get(url)
    assertContains(page, 'value="resolve" formnovalidate>Resolve as fixed')

    after = desk.post(url, {"action": "resolve", "seen": page.context["ticket"].seen}, follow=True)

    assert "Resolved by staff" in after.text and "Resolve as fixed" not in after.text


def test_queries_do_not_grow_with_the_record(
    asked, claude, sync, desk, staff, ticket, product, django_assert_max_num_queries
):
    sync.add_relink("high")
    sync.add_runbook([{"id": "relink", "tool": "relink", "arguments": {"device": "primary"}}])
    for _ in range(3):
        actions.take(ticket=ticket, actor=staff)
        actions.hand_back(ticket=ticket, actor=staff)
        TicketFactory(product=product)
        claude.script(proposal(), proposal())
        work()
    actions.publish(ticket=ticket, actor=staff, title="Outage")

    with django_assert_max_num_queries(15):
        assertContains(desk.get(ticket.get_absolute_url()), "Tool calls and checks", count=4)
    with django_assert_max_num_queries(8):  # The first ticket's walk keeps the version with no tool.
        assertContains(desk.get(APPROVALS), "The AI asks to run", count=3)


def test_admin_shows_a_sessions_evidence_steps_and_calls(proven, signed_in, admin, ticket):
    page = signed_in(admin).get(f"/admin/agents/session/{session_of(ticket).pk}/change/")
    assert_in_order(
        page.text,
        *('state: "paused"', "It works now", 'state: "healthy"', "sync_paused, version 1", "icon: yes"),
        *("Before the fix: failed", "After the fix: passed"),
    )


def test_admin_lists_and_filters_calls_and_changes_none(claude, sync, ticket, signed_in, admin, desk):
    sync.add_relink()
    claude.script(using(arguments={"device": MARKUP}))
    work()
    browser, listing = signed_in(admin), "/admin/agents/toolcall/"
    one = f"{listing}{last_call().pk}/change/"

    queries = ["status__exact=succeeded", "status__exact=failed", "q=relink", f"q={ticket.pk}", "q=other"]
    assert [browser.get(f"{listing}?{each}").context["cl"].result_count for each in queries] == [
        1,
        0,
        1,
        1,
        0,
    ]
    assert_in_order(browser.get(one).text, f'device: "{MARKUP}"', f'relinked: "{MARKUP}"')
    assert (browser.post(one, {"status": "approved"}).status_code, desk.get(one).status_code) == (403, 302)
