"""A step's answers, consent and proof, in the portal."""

import pytest
from django.utils.html import escape
from pytest_django.asserts import assertContains, assertNotContains

from agents.models import ToolCall
from tests.agents.driving import proposal, reply, work
from tests.agents.fixing import MARKUP, RELINK_STEP, steps_of, using, wait_for_the_second_try
from tests.agents.portal.browsing import button
from tests.factories import TicketFactory
from tickets import actions

WORKING = "The AI assistant is working"


def test_an_answer_is_a_button_that_keeps_the_draft_and_works_once(asked, portal, url, ticket):
    page = portal.get(url)
    yes, no = button(page, "Yes"), button(page, "No")

    assertContains(portal.post(url, yes | {"body": "Half a thought"}, follow=True), "Half a thought")
    work()
    stale = portal.post(url, no | {"body": "Still typing"})

    assertContains(stale, "no longer waiting for an answer", status_code=409)
    assert "Still typing" in stale.text and not button(stale, "No")
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "waiting")]


def test_any_text_can_be_a_step_or_an_answer(claude, sync, portal, url, ticket):
    label = '10:30 "<b>" 100%41'
    question = {"id": "a:b", "ask": "When?", "answers": {label: "next", "never": "end"}}
    sync.add_runbook([question, {"id": "next", "say": "Restart."}])
    claude.script(proposal())
    work()

    portal.post(url, button(portal.get(url), escape(label)))

    assert steps_of(ticket) == [("a:b", label)]


@pytest.mark.parametrize(("label", "status"), [("Allow", "approved"), ("Decline", "declined")])
def test_consent_arrives_live_as_plain_text_and_is_given_once(claude, sync, portal, url, label, status):
    version = portal.get(url).context["version"]
    sync.add_relink("medium")
    claude.script(using(arguments={"device": MARKUP + "\u202e\n"}))
    work()

    update = portal.get(url, {"version": version})
    assertContains(update, escape(f'device: "{MARKUP}\\u202e\\n"'))
    assertNotContains(update, "trust me")

    assertContains(portal.post(url, button(update, label), follow=True), WORKING)
    assertContains(portal.post(url, button(update, "Allow")), "no longer waits", status_code=409)
    assert ToolCall.objects.get().status == status


def test_nobody_consents_from_another_ticket(waiting, signed_in, outsider, admin, url):
    call = waiting("medium")
    allow = {"action": f"approve:{call.pk}"}
    theirs = f"/tickets/{TicketFactory(actor=outsider).pk}/"

    assert [signed_in(outsider).post(each, allow).status_code for each in (url, theirs)] == [404, 404]
    assert signed_in(admin).post(f"/desk{url}", allow | {"seen": 0}).status_code == 403
    assert ToolCall.objects.get().is_awaiting


def test_the_customer_is_told_of_an_approval_and_cannot_give_it(waiting, portal, url):
    call = waiting("high")

    page = portal.get(url)

    assertContains(page, "asked to approve")
    assert not any(text in page.text for text in ("Waiting for you", "Allow", "trust me", "onerror"))
    assert portal.post(url, {"action": f"approve:{call.pk}"}).status_code == 403
    assert portal.post(url, {"action": "approve:x"}).status_code == 400


def test_it_works_until_the_second_check_and_then_shows_plain_proof(asked, claude, sync, portal, url, ticket):
    portal.post(url, button(portal.get(url), "Yes"))
    work()
    claude.script(proposal(reading="done"))
    reply(ticket, "Done")
    between = portal.get(url)
    assert WORKING in between.text and "How we know" not in between.text

    sync.state = "healthy"
    wait_for_the_second_try()

    page = portal.get(url, {"version": between.context["version"]}).text
    proof = page[page.index("How we know") :]
    in_order = ["Whether files are syncing.", "the check failed", "Choose <em>Resume</em>", "check passed"]
    assert sorted(in_order, key=proof.index) == in_order
    assert not any(private in page for private in ("healthy", "paused", sync.service.url, WORKING))


def test_it_works_again_once_a_caller_has_signed_in(claude, article, sync, staff, portal, customer):
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    ticket = TicketFactory(product=article.product, actor=staff, caller_email=customer.email)
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(proposal())
    work()

    assertContains(portal.get(f"/tickets/{ticket.pk}/confirm/", follow=True), WORKING)
