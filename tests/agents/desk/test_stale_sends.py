"""Every way of sending is held for what its sender has not seen."""

import pytest

from tests.agents.drafting import REPLY, heard_by_customer, press
from tests.agents.driving import proposal, reopen, work
from tests.factories import TicketFactory
from tests.pages import Page, upload
from tickets import actions
from tickets.models import Ticket


@pytest.fixture
def ticket(article, customer, staff):
    return TicketFactory(product=article.product, actor=staff, caller_email=customer.email)


@pytest.fixture
def desk_page(claude, signed_in, staff, ticket, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    desk = signed_in(staff)
    claude.script(proposal())
    press(desk, ticket, "draft")
    work()
    return Page.open(desk, ticket.get_absolute_url())


def test_send_as_it_is_is_held_once_for_an_unseen_note(desk_page, ticket, teammate):
    actions.add_note(ticket=ticket, actor=teammate, body="Do not promise that")
    held = desk_page.press("Send as it is")
    assert (held.status, heard_by_customer(ticket)) == (409, [])
    assert "Not sent yet: Toni added a note" in held.text
    held.press("Send as it is")
    assert [message.body for message in heard_by_customer(ticket)] == [REPLY]


def test_a_resolution_that_arrived_while_typing_holds_the_reply_which_then_reopens(
    desk_page, ticket, teammate
):
    actions.resolve(ticket=ticket, actor=teammate)
    updated = ticket.events.last().pk  # as a live update leaves the page

    held = desk_page.press("Send reply", body="Try now", seen=updated)
    assert (held.status, Ticket.objects.get().status) == (409, "resolved")
    assert "Not sent yet: Toni resolved it" in held.text

    assert "Sam reopened it" in held.press("Send reply").text
    assert Ticket.objects.get().status == "waiting"


def test_a_reopening_by_staff_is_not_a_resolution_that_failed(ticket, staff, customer):
    actions.mark_solved(ticket=ticket, actor=customer)
    actions.reply(ticket=ticket, actor=staff, body="One more tip")
    actions.resolve(ticket=ticket, actor=staff)
    reopen(ticket, "Thanks")
    actions.dismiss_thanks(ticket=ticket, actor=staff)
    assert (ticket.resolved_by, ticket.reopened_from) == ("staff", "")


@pytest.mark.parametrize("note", [{"body": "Between us"}, {"files": upload()}], ids=["text", "file"])
def test_edit_never_joins_a_note_to_a_reply(desk_page, note):
    refused = desk_page.press("Edit", mode="note", **note)
    fields = refused.reload().fields("Add note")
    assert (refused.status, fields["mode"], fields["body"]) == (400, ["note"], [note.get("body", "")])


def test_send_as_it_is_leaves_a_note_in_the_box(desk_page, ticket):
    fields = desk_page.press("Send as it is", mode="note", body="Between us").reload().fields("Add note")
    assert (fields["mode"], fields["body"]) == (["note"], ["Between us"])
    assert [message.body for message in heard_by_customer(ticket)] == [REPLY]
