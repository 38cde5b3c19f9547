from datetime import timedelta

import pytest
from django.db.models import F, Q

from tests.factories import TicketFactory, UserFactory
from tests.threads import at_once
from tickets import access, actions
from tickets.mail import digests
from tickets.models import Event, HandoffReason, OutgoingMail, Subscription, Ticket
from tickets.records.erasing import erase_customer


def hand_off(ticket):
    actions.hand_off(ticket=ticket, reason=HandoffReason.PROVIDER_FAILED, notice="A person will help.")


def mails_to(user):
    return list(OutgoingMail.objects.filter(recipient=user).order_by("id"))


def send_after_the_pause():
    Subscription.objects.update(mailed_at=F("mailed_at") - digests.PAUSE - timedelta(seconds=1))
    digests.send_due()


def test_the_team_hears_of_a_hand_off_once_and_of_no_note(ticket, staff, admin, outsider):
    gone = UserFactory(role="staff", is_active=False)
    hand_off(ticket)
    actions.add_note(ticket=ticket, actor=staff, body="Between us")

    digests.send_due()
    send_after_the_pause()

    [mail] = mails_to(staff)
    assert mail.subject == f"[Proofdesk] Needs a person: #{ticket.pk}"
    for words in (ticket.subject, "Model unavailable", ticket.get_absolute_url(), "/desk/account/"):
        assert words in mail.body
    assert "Between us" not in mail.body
    assert [len(mails_to(user)) for user in (admin, gone, outsider)] == [1, 0, 0]


def test_nobody_hears_of_a_ticket_that_they_may_not_see(ticket, staff, admin, monkeypatch):
    monkeypatch.setattr(access, "ticket_filter", lambda user: Q(pk=0) if user == staff else Q())
    hand_off(ticket)

    digests.send_due()

    assert (len(mails_to(staff)), len(mails_to(admin))) == (0, 1)


def test_an_outage_is_two_mails_at_a_fixed_cost(product, customer, staff, django_assert_max_num_queries):
    for number in range(24):
        hand_off(TicketFactory(product=product))
        if number < 3:
            digests.send_due()
    assert len(mails_to(staff)) == 1

    with django_assert_max_num_queries(14):
        send_after_the_pause()

    _, second = mails_to(staff)
    assert second.subject == "[Proofdesk] Needs a person: 23 tickets"
    assert second.body.count("/desk/tickets/") == 20
    assert "And 3 more: http://127.0.0.1:8000/desk/?queue=needs-person" in second.body


def test_an_event_that_commits_late_with_a_lower_id_is_not_lost(product, staff):
    slow, quick = TicketFactory.create_batch(2, product=product)
    hand_off(slow)
    uncommitted = Event.objects.get(kind="handed_off")
    Event.objects.filter(pk=uncommitted.pk).delete()
    hand_off(quick)
    digests.send_due()

    uncommitted.save()
    send_after_the_pause()

    assert [mail.subject.split("#")[1] for mail in mails_to(staff)] == [str(quick.pk), str(slow.pk)]


def test_only_an_assignment_by_someone_else_is_news(product, staff, teammate, admin):
    taken, given, passed_on = TicketFactory.create_batch(3, product=product)
    actions.take(ticket=taken, actor=staff)
    actions.assign(ticket=given, actor=staff, assignee=teammate)
    actions.assign(ticket=passed_on, actor=staff, assignee=teammate)
    actions.assign(ticket=passed_on, actor=admin, assignee=admin)

    digests.send_due()

    assert [mail.subject for mail in mails_to(teammate)] == [f"[Proofdesk] Assigned to you: #{given.pk}"]
    assert mails_to(staff) == mails_to(admin) == []


def test_only_those_who_may_approve_are_asked(ticket, staff, admin):
    approver = UserFactory(role="staff", approves_tool_calls=True)
    actions.ask_approval(ticket=ticket, action="relink_device")

    digests.send_due()

    assert [len(mails_to(user)) for user in (staff, admin, approver)] == [0, 1, 1]
    assert mails_to(approver)[0].subject == f"[Proofdesk] Waiting for approval: #{ticket.pk}"


def test_a_reopened_ticket_goes_to_its_owner_alone(ticket, customer, staff, teammate):
    actions.take(ticket=ticket, actor=staff)
    actions.resolve(ticket=ticket, actor=staff)
    actions.write_as_customer(ticket=ticket, actor=customer, body="It is back", channel="portal")

    digests.send_due()

    [mail] = mails_to(staff)
    assert ("Reopened by a reply" in mail.body, mail.body.count(ticket.get_absolute_url())) == (True, 1)
    assert mails_to(teammate) == []


def write(ticket, channel="portal"):
    actions.write_as_customer(ticket=ticket, actor=ticket.requester, body="Still grey", channel=channel)


@pytest.mark.parametrize("channel", ["portal", "api", "mail"])
def test_the_assignee_alone_is_told_once_that_the_customer_replied(ticket, staff, teammate, channel):
    actions.take(ticket=ticket, actor=staff)
    actions.reply(ticket=ticket, actor=staff, body="Is it grey?")
    actions.add_note(ticket=ticket, actor=teammate, body="Between us")
    write(ticket, channel)
    write(ticket, channel)

    digests.send_due()
    send_after_the_pause()

    [mail] = mails_to(staff)
    assert mail.subject == f"[Proofdesk] Customer replied: #{ticket.pk}"
    assert (mail.body.count(ticket.get_absolute_url()), "Between us" in mail.body) == (1, False)
    assert mails_to(teammate) == []

    write(ticket, channel)
    send_after_the_pause()
    assert len(mails_to(staff)) == 2


def test_a_reply_is_no_news_once_answered_or_taken_or_if_switched_off(product, staff, teammate, signed_in):
    answered, taken, unwanted = TicketFactory.create_batch(3, product=product)
    signed_in(teammate).post("/desk/account/", {"handoffs": "on"})
    actions.take(ticket=answered, actor=staff)
    actions.take(ticket=unwanted, actor=teammate)
    for ticket in (answered, taken, unwanted):
        write(ticket)
    actions.reply(ticket=answered, actor=teammate, body="Choose Resume.")
    actions.take(ticket=taken, actor=staff)

    digests.send_due()

    assert mails_to(staff) == mails_to(teammate) == []


def test_what_a_colleague_took_during_the_pause_is_left_out(product, staff, teammate):
    first, second = TicketFactory.create_batch(2, product=product)
    for ticket in (first, second):
        hand_off(ticket)
        digests.send_due()
    actions.take(ticket=second, actor=teammate)

    send_after_the_pause()

    assert len(mails_to(staff)) == 1


def test_each_person_chooses_their_mails(signed_in, ticket, staff, teammate, customer):
    pages = signed_in(staff)
    assert pages.get("/desk/account/").text.count("checked") == 3
    assert signed_in(customer).post("/desk/account/").status_code == 404

    assert "saved" in pages.post("/desk/account/", {"assignments": "on"}, follow=True).text
    hand_off(ticket)
    digests.send_due()

    assert (len(mails_to(staff)), len(mails_to(teammate))) == (0, 1)
    assert Subscription.objects.get(user=staff).approvals  # which the page did not offer


def test_erasing_a_customer_takes_their_words_out_of_staffs_mail(ticket, customer, product, staff):
    hand_off(ticket)
    hand_off(TicketFactory(product=product, subject="Another customer's"))
    digests.send_due()

    erase_customer(customer=customer, actor=None)

    [mail] = mails_to(staff)
    assert ticket.subject not in mail.body
    assert "Another customer's" in mail.body


@pytest.mark.django_db(transaction=True)
def test_three_workers_send_one_mail(ticket, staff):
    hand_off(ticket)

    assert at_once(*[digests.send_due] * 3) == [None] * 3
    assert len(mails_to(staff)) == 1


def test_a_hand_off_is_announced_however_long_the_workers_were_away(product, staff):
    before, during = TicketFactory.create_batch(2, product=product)
    hand_off(before)
    digests.send_due()
    hand_off(during)
    Event.objects.update(created_at=F("created_at") - timedelta(days=30))
    Ticket.objects.update(updated_at=F("updated_at") - timedelta(days=30))

    send_after_the_pause()

    assert [mail.subject.split("#")[1] for mail in mails_to(staff)] == [str(before.pk), str(during.pk)]
