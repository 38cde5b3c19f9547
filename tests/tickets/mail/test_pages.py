import re

import pytest
from django.db.models import Q

from tests.tickets.mail.letters import letter
from tickets import access, actions
from tickets.models import Mailbox, OutgoingMail, Poll, Ticket

pytestmark = pytest.mark.usefixtures("ai_off")

PAGE = "/desk/mail/"
MAILBOX = {
    "address": "Help@Sync.example",
    "enabled": "on",
    "host": "imap.invalid",
    "port": 993,
    "security": "tls",
    "credential": "MAIL_SECRET_SYNC",
    "folder": "INBOX",
    "read_since_0": "2026-01-01",
    "read_since_1": "00:00",
    "initial-read_since_0": "2026-01-01",
    "initial-read_since_1": "00:00",
}


def test_staff_take_in_or_dismiss_held_mail(receive, signed_in, staff):
    desk = signed_in(staff)
    assert "No mail is held" in desk.get(PAGE).text
    listed = receive(letter(List_Id="<news.example>", Subject="<script>{{ 1 }}"))
    junk = receive(b"junk")

    page = desk.get(PAGE).text
    assert ("&lt;script&gt;{{ 1 }}" in page, "mailing list" in page) == (True, True)
    assert 'Held mail <span class="count">2<' in page

    presses = (
        [f"retry:{listed.pk}"] * 2 + [f"retry:{junk.pk}"] + [f"dismiss:{junk.pk}"] * 2 + ["retry:x", "a:0"]
    )
    statuses = [desk.post(PAGE, {"action": press}).status_code for press in presses]
    assert statuses == [302, 409, 400, 302, 409, 400, 404]
    assert Ticket.objects.get().subject == "<script>{{ 1 }}"
    assert "dismissed by Sam" in desk.get(PAGE, {"list": "aside"}).text


def test_the_mail_of_a_ticket_that_staff_may_not_see_is_not_found(receive, signed_in, staff, monkeypatch):
    desk, original = signed_in(staff), f"{PAGE}{receive(letter()).pk}/original/"
    assert desk.head(original).status_code == 200
    monkeypatch.setattr(access, "ticket_filter", lambda user: Q(pk=0))

    assert desk.head(original).status_code == 404


def test_mail_mistaken_for_an_auto_reply_can_be_taken_in(receive, signed_in, staff):
    mail = receive(letter(Auto_Submitted="auto-generated"))
    signed_in(staff).post(PAGE, {"action": f"retry:{mail.pk}"})
    mail.refresh_from_db()
    assert (mail.ticket, mail.decided_by) == (Ticket.objects.get(), staff)


def test_only_staff_get_the_original_and_only_as_a_download(receive, signed_in, staff):
    raw = letter(html="<script>alert(1)</script>Hello")
    mail = receive(raw)
    address, desk = f"{PAGE}{mail.pk}/original/", signed_in(staff)

    assert address in desk.get(mail.ticket.get_absolute_url()).text
    response = desk.get(address)
    assert (response.getvalue(), response["Content-Type"]) == (raw, "application/octet-stream")
    assert response["Content-Disposition"].startswith("attachment")
    assert response["Cross-Origin-Resource-Policy"] == "same-origin"
    portal = signed_in(mail.ticket.requester)
    assert [portal.get(each).status_code for each in (address, PAGE)] == [404, 404]


def test_staff_see_undelivered_mail_and_send_it_again(ticket, staff, signed_in):
    mail = actions.reply(ticket=ticket, actor=staff, body="Hello").mail
    OutgoingMail.objects.filter(pk=mail.pk).update(state="failed", error="550 No such user")
    desk = signed_in(staff)

    assert "550 No such user" in desk.get(PAGE, {"list": "undelivered"}).text
    assert [desk.post(PAGE, {"action": f"send:{mail.pk}"}).status_code for _ in range(2)] == [302, 400]
    mail.refresh_from_db()
    assert mail.state == "pending"


def test_the_sidebar_counts_undelivered_replies_until_sent_or_dismissed(ticket, staff, signed_in, sent):
    desk, link = signed_in(staff), r'(?s)list=undelivered"[^>]*>Not delivered <span class="count">(\d+)<'
    again, dismissed, _ = (actions.reply(ticket=ticket, actor=staff, body=body).mail for body in "abc")
    sent()
    assert re.findall(link, desk.get("/desk/").text) == []

    OutgoingMail.objects.filter(pk__in=[again.pk, dismissed.pk]).update(state="failed", error="No such user.")
    assert re.findall(link, desk.get("/desk/").text) == ["2"]

    presses = [f"send:{again.pk}", f"drop:{dismissed.pk}", f"drop:{dismissed.pk}", f"drop:{again.pk}"]
    assert [desk.post(PAGE, {"action": press}).status_code for press in presses] == [302, 302, 409, 409]
    assert (len(sent()), ticket.events.get(kind="resent").actor) == (1, staff)
    assert ticket.events.get(kind="mail_dismissed").actor == staff
    assert re.findall(link, desk.get("/desk/").text) == []
    assert "No such user." in desk.get(ticket.get_absolute_url()).text


def test_admin_refuses_a_mailbox_that_would_give_a_secret_away(signed_in, admin, product):
    browser, fields = signed_in(admin), MAILBOX | {"product": product.pk}
    for change, refusal in [
        ({"credential": "SECRET_KEY"}, "starts with MAIL_SECRET_"),
        ({"credential": ""}, "Name the variable"),
        ({"security": "none"}, "unencrypted"),
        ({"sender_name": "Sync\r\nBcc: x@y.example"}, "one line"),
    ]:
        assert refusal in browser.post("/admin/tickets/mailbox/add/", fields | change).text
    assert not Mailbox.objects.exists()


def test_saving_a_mailbox_is_on_record_and_keeps_its_place_unless_the_date_moves(signed_in, admin, product):
    browser, fields = signed_in(admin), MAILBOX | {"product": product.pk}
    browser.post("/admin/tickets/mailbox/add/", fields)
    mailbox = Mailbox.objects.get(address="help@sync.example")
    Poll.objects.create(mailbox=mailbox, numbering="known")

    for change, numbering in [({"sender_name": "Sync"}, "known"), ({"read_since_0": "2025-01-01"}, "")]:
        browser.post(f"/admin/tickets/mailbox/{mailbox.pk}/change/", fields | change)
        assert Poll.objects.get().numbering == numbering
    assert [record.history_user for record in mailbox.history.all()] == [admin] * 3
