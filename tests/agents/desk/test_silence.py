from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models import F

from agents.folders import load_product
from support.errors import Refused
from support.models import Product
from tests.agents.driving import proposal, said_by_ai, session_of, work, write
from tests.agents.fixing import using
from tests.factories import TicketFactory
from tests.threads import at_once
from tests.tickets.tabs import Tab
from tickets import actions
from tickets.actions import silence
from tickets.models import (
    CLOSED_IN_SILENCE,
    Event,
    HandoffReason,
    IncomingMail,
    IssueOffer,
    OutgoingMail,
    Ticket,
)


@pytest.fixture
def chasing(product):
    Product.objects.update(remind_after_days=3, close_after_days=4)


@pytest.fixture
def answered(ticket, staff):
    actions.reply(ticket=ticket, actor=staff, body="Which version is it?", awaits_customer=True)
    return ticket


def chase_after(days):
    Event.objects.update(created_at=F("created_at") - timedelta(days=days))
    silence.chase()


def chased():
    events = Event.objects.filter(actor_role="system", kind__in=["reminded", "closed"])
    return list(events.values_list("kind", flat=True))


def test_by_default_a_ticket_waits_without_limit(answered):
    chase_after(1000)

    assert chased() == []


def test_it_is_reminded_once_and_then_closed(chasing, answered, staff, product):
    actions.close(ticket=TicketFactory(product=product), actor=staff)
    seen = []
    for days in (2.9, 0.2, 3.9, 0.2, 30):
        chase_after(days)
        seen.append(len(chased()))

    assert seen == [0, 1, 1, 2, 2]
    closed = Ticket.objects.get(CLOSED_IN_SILENCE)
    assert (closed, closed.status, closed.resolved_by) == (answered, "closed", "")
    reminder, farewell = answered.messages.filter(author_role="system")
    assert "close this ticket in 4 days" in reminder.body
    assert reminder.mail.recipient == farewell.mail.recipient == answered.requester


def test_a_late_reminder_still_leaves_its_days_and_closing_is_optional(chasing, answered):
    chase_after(100)
    silence.chase()
    assert chased() == ["reminded"]

    Product.objects.update(close_after_days=None)
    chase_after(100)
    assert chased() == ["reminded"]


def test_a_reply_starts_the_count_again(chasing, answered, staff):
    chase_after(3)
    write(answered, "Version 4")
    chase_after(30)
    actions.reply(ticket=answered, actor=staff, body="Please update.", awaits_customer=True)
    chase_after(2)
    assert chased() == ["reminded"]

    chase_after(2)
    assert chased() == ["reminded", "reminded"]


def test_a_reply_that_comes_just_before_the_lock_wins(chasing, answered, monkeypatch):
    chase_after(3)

    def lock_behind_a_reply(ticket):
        write(answered, "Still broken")
        actions.lock(ticket)

    monkeypatch.setattr(silence, "lock", lock_behind_a_reply)
    chase_after(4)

    assert (chased(), Ticket.objects.get().status) == (["reminded"], "open")


@pytest.mark.django_db(transaction=True)
def test_three_workers_remind_once(chasing, answered):
    Event.objects.update(created_at=F("created_at") - timedelta(days=30))

    assert at_once(*[silence.chase] * 3) == [None] * 3
    assert chased() == ["reminded"]


def test_whoever_waits_for_us_is_not_chased(chasing, waiting, product, staff):
    waiting("high")
    issue, linked, unanswered = TicketFactory.create_batch(3, product=product)
    actions.publish(ticket=issue, actor=staff, title="Sync is down")
    issue.followers.create(customer=linked.requester, ticket=linked)
    for ticket in (issue, linked):
        actions.reply(ticket=ticket, actor=staff, body="Which version is it?", awaits_customer=True)
    actions.take(ticket=unanswered, actor=staff)

    chase_after(30)

    assert chased() == []


@pytest.mark.parametrize("way", ["desk", "api"])
def test_staffs_reply_is_chased_only_if_they_say_so(chasing, ticket, staff, signed_in, api, way):
    def send(body, **fields):
        if way == "desk":
            Tab(signed_in(staff), ticket).press("reply", body=body, **fields)
        else:
            api(staff).post(f"/api/tickets/{ticket.pk}/messages", {"body": body, **fields})
        return signed_in(ticket.requester).get(f"/tickets/{ticket.pk}/").text

    assert "Waiting for you" not in send("We are looking into it.")
    chase_after(30)
    assert chased() == []

    assert "Waiting for you" in send("Which version is it?", awaits_customer=True)
    chase_after(3)
    send("Never mind: we have found the fault, and are mending it.")
    chase_after(30)
    assert chased() == ["reminded"]


def test_the_desk_offers_the_reminder_only_where_it_is_set_up(ticket, staff, signed_in):
    assert 'name="awaits_customer"' not in Tab(signed_in(staff), ticket).page.text
    Product.objects.update(remind_after_days=3)
    assert 'name="awaits_customer"' in Tab(signed_in(staff), ticket).page.text


@pytest.mark.parametrize("state", ["failed", "unknown", "pending"])
def test_whoever_did_not_get_our_reply_is_not_reminded(chasing, asked, state):
    OutgoingMail.objects.update(state=state, error="The mail server did not take it.")

    chase_after(30)

    assert chased() == []


def test_an_undelivered_reminder_leaves_its_days_once_it_is_sent_again(chasing, asked, staff, signed_in):
    chase_after(3)
    reminder = OutgoingMail.objects.latest("id")
    OutgoingMail.objects.filter(pk=reminder.pk).update(state="failed", error="The mailbox is full.")
    chase_after(30)
    assert chased() == ["reminded"]

    signed_in(staff).post("/desk/mail/", {"action": f"send:{reminder.pk}"})
    OutgoingMail.objects.filter(state="pending").update(state="sent", error="")
    chase_after(3.9)
    assert chased() == ["reminded"]
    chase_after(0.2)
    assert chased() == ["reminded", "closed"]


def test_a_customer_whose_mail_is_held_is_not_silent(chasing, asked, ticket):
    held = IncomingMail.objects.create(product=ticket.product, sender=ticket.requester.email, state="held")
    chase_after(30)
    assert chased() == []

    held.delete()
    silence.chase()
    assert chased() == ["reminded"]


def test_one_who_was_told_of_a_known_issue_is_not_chased_while_it_lasts(chasing, asked, ticket, staff):
    issue = TicketFactory(product=ticket.product)
    actions.publish(ticket=issue, actor=staff, title="Sync is down")
    IssueOffer.objects.create(ticket=ticket, issue=issue)
    chase_after(30)
    assert chased() == []

    actions.resolve(ticket=issue, actor=staff)
    silence.chase()
    assert chased() == ["reminded"]


def test_nor_is_one_whom_the_ai_may_have_told_of_it(chasing, claude, ticket, staff):
    issue = TicketFactory(product=ticket.product, for_staff=HandoffReason.MAIL_LOOP)
    actions.publish(ticket=issue, actor=staff, title="Sync is down")
    claude.script(using("known_issues", arguments={}), proposal(reply="Our team is looking into it."))
    work()
    chase_after(30)
    assert (said_by_ai(ticket), chased()) == (["Our team is looking into it."], [])

    actions.resolve(ticket=issue, actor=staff)
    silence.chase()
    assert chased() == ["reminded"]


@pytest.mark.parametrize("notice", ["hand-off", "take-over"])
def test_a_notice_that_a_person_will_reply_ends_the_chase(chasing, asked, ticket, staff, notice):
    chase_after(3)
    if notice == "hand-off":
        actions.request_person(ticket=ticket, actor=ticket.requester)
    else:
        actions.take(ticket=ticket, actor=staff)

    chase_after(30)

    assert chased() == ["reminded"]


@pytest.mark.parametrize("awaited", ["an answer", "consent"])
def test_closing_ends_the_session_and_the_audit_is_clean(chasing, ticket, request, awaited):
    if awaited == "consent":
        request.getfixturevalue("waiting")("medium")
    else:
        request.getfixturevalue("asked")

    chase_after(3)
    assert session_of(ticket).ended_at is None
    chase_after(4)

    closed = Ticket.objects.get(CLOSED_IN_SILENCE)
    assert (closed.status, closed.resolved_by, session_of(ticket).status) == ("closed", "", "cancelled")
    assert not session_of(ticket).tool_calls.filter(status="awaiting_consent").exists()
    call_command("audit")


def test_the_days_go_through_product_yaml(db, tmp_path):
    def load(lines):
        (tmp_path / "product.yaml").write_text(f"slug: sync\n{lines}")
        product = load_product(tmp_path).product
        return product.remind_after_days, product.close_after_days, product.ask_for_rating

    assert load("remind_after_days: 3\nclose_after_days: 4\nask_for_rating: no") == (3, 4, False)
    assert load("name: Renamed") == (3, 4, False)
    call_command("dump_product", "sync", tmp_path / "out")
    assert load("remind_after_days:\nclose_after_days: null\nask_for_rating: yes") == (None, None, True)
    for bad in ("close_after_days: 4", *(f"remind_after_days: {days}" for days in (0, 1.5, 366, "soon"))):
        with pytest.raises(Refused, match=rf"line 2: {bad.split(':')[0]}"):
            load(bad)
    assert load((tmp_path / "out/product.yaml").read_text().partition("\n")[2]) == (3, 4, False)


def test_admin_refuses_closing_with_no_reminder(signed_in, admin, product):
    page, pages = f"/admin/support/product/{product.pk}/change/", signed_in(admin)
    fields = {"name": "Sync", "slug": "sync", "mode": "live", "close_after_days": 4}
    fields |= {"categories-TOTAL_FORMS": 0, "categories-INITIAL_FORMS": 0}

    assert "counts from the reminder" in pages.post(page, fields).text
    pages.post(page, fields | {"remind_after_days": 3})
    assert Product.objects.values_list("remind_after_days", "close_after_days").get() == (3, 4)
