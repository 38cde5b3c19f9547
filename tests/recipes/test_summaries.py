"""Everyone who is told of a call reads its summary, and what a service put into it stays text."""

from html import unescape

import pytest
from django.utils.html import strip_tags

from agents.models import ToolCall
from tests.agents.driving import session_of, work
from tests.agents.portal.browsing import button
from tickets.mail import digests
from tickets.models import OutgoingMail
from tickets.records.erasing import erase_customer

PLANTED = "<b>Pro</b> **plan** [pay](https://evil.example/a) https://evil.example/b"
SUMMARY = f"Refund $250.00 for {PLANTED}"


@pytest.fixture
def ask(by_runbook):
    """ask(risk) is a ticket whose refund waits for that decision."""

    def complain(risk):
        by_runbook.load(
            ("created: created}", "created: created, text: description}"),
            ("Refund the duplicate charge of", "Refund"),
            ("chosen.charge.currency)}.", "chosen.charge.currency)} for {chosen.charge.text}"),
            ("to: high", f"to: {risk}"),
            ("keep: [id,", "links: [receipt]\n    keep: [receipt, id,"),
        )
        by_runbook.charge_twice(25_000, description=PLANTED)
        return by_runbook.complain()

    return complain


def times_shown(html):
    assert 'href="https://evil' not in html and "<b>Pro" not in html
    return unescape(strip_tags(html)).count(SUMMARY)


def test_the_customer_reads_it_before_they_consent_and_afterwards(ask, api, customer, signed_in):
    ticket, portal = ask("medium"), signed_in(customer)
    url = f"/tickets/{ticket.pk}/"

    page = portal.get(url)
    assert times_shown(page.text) == 2  # in the message, and above the buttons
    assert api(customer).get(f"/api/tickets/{ticket.pk}").json()["pending"]["description"] == SUMMARY
    assert SUMMARY in ticket.messages.latest("id").as_plain_text()

    portal.post(url, button(page, "Allow"))
    work()
    assert times_shown(portal.get(url).text) == 4  # the request, their decision, the report and the proof


def test_an_approver_reads_it_with_the_rule_that_asked_for_them(ask, approver, admin, signed_in):
    ticket, desk = ask("high"), signed_in(approver)
    call = ToolCall.objects.get(tool_key="refund")
    digests.send_due()

    assert SUMMARY in OutgoingMail.objects.get(recipient=approver).body
    for page, times in [
        (desk.get("/desk/approvals/"), 1),
        (desk.get(ticket.get_absolute_url()), 4),  # the message, the timeline, the card and the list of calls
        (signed_in(admin).get(f"/admin/agents/toolcall/{call.pk}/change/"), 1),
    ]:
        assert times_shown(page.text) == times
        assert "“chosen.charge.amount >= `10000`” is true." in unescape(page.text)


def test_erasing_the_customer_takes_it_out_of_the_approvers_mail(ask, customer, approver, admin):
    ask("high")
    digests.send_due()

    erase_customer(customer=customer, actor=admin)

    assert "$250.00" not in OutgoingMail.objects.get(recipient=approver).body


def test_a_hand_off_names_what_was_rejected(ask, api, approver):
    ticket = ask("high")

    api(approver).post(f"/api/tool-calls/{ToolCall.objects.get(tool_key='refund').pk}/reject")

    escalation = session_of(ticket).escalation
    assert SUMMARY in escalation.detail
    assert escalation.summary["tool_calls"][-1]["action"] == SUMMARY


def test_the_report_of_a_change_gives_its_links(ask, by_runbook, stripe, service):
    receipt = "https://pay.example.com/receipts/1"
    service.routes["/v1/refunds"] = lambda request: stripe.refund(stripe.charges[1]) | {"receipt": receipt}
    ticket = ask("high")

    by_runbook.approve()

    report = ticket.messages.latest("id").as_html()
    assert (times_shown(report), f'href="{receipt}"' in report) == (1, True)
