import socket
import threading
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.base import ContentFile
from django.db.models import F
from django.http import Http404
from django.utils import timezone
from django.utils.html import strip_tags

from support.leases import Lease
from tests.factories import TicketFactory
from tests.threads import at_once
from tests.tickets.mail.letters import text_of
from tickets import actions
from tickets.mail import compose, links, outbox
from tickets.models import Mailbox, OutgoingMail


@pytest.fixture
def mail(ticket, staff):
    return actions.reply(ticket=ticket, actor=staff, body="Try <this> & that, café 😀").mail


def send_when_due(mail):
    OutgoingMail.objects.update(due_at=timezone.now())
    outbox.send_due()
    mail.refresh_from_db()
    return mail.state


def test_a_reply_is_mailed_once_and_a_note_never(smtp, mail, ticket, customer, staff):
    actions.add_note(ticket=ticket, actor=staff, body="A known grumbler")

    assert [send_when_due(mail), send_when_due(mail)] == ["sent", "sent"]

    [(recipients, message)] = smtp.received
    assert recipients == [customer.email]
    assert message["Subject"] == f"[#{ticket.pk}] {ticket.subject}"
    assert message["Auto-Submitted"] is None
    assert "Sam wrote:\r\n\r\nTry <this> & that, café 😀" in text_of(message)
    assert ticket.portal_url in text_of(message)
    assert "grumbler" not in text_of(message)


def test_the_ai_s_solution_is_labelled_and_offers_both_ways_on(smtp, ticket):
    citation = {"key": "paused", "title": "Syncing is paused", "quote": "Choose Resume."}
    actions.post_ai_message(
        ticket=ticket, body="Choose Resume.", offers_solution=True, citations=[citation] * 2
    )

    outbox.send_due()

    [(_, message)] = smtp.received
    text = text_of(message)
    assert message["Auto-Submitted"] == "auto-replied"
    assert text.startswith("Our AI assistant wrote:")
    assert text.count("Source: Syncing is paused") == 1
    assert "talk to a person" in text
    token = text.split("That solved it: ")[1].split()[0].rstrip("/").rsplit("/", 1)[1]
    assert links.ticket_for_solved_link(token) == ticket
    with pytest.raises(Http404):
        links.ticket_for_solved_link(f"x{token}")


@pytest.mark.parametrize("line_break", ["\r\n", "\n", "\r", "\x85", "\u2028", "\x0b"])
def test_a_line_break_in_a_subject_starts_no_header(smtp, customer, staff, line_break):
    ticket = TicketFactory(actor=customer, subject=f"Hi{line_break}Bcc: other@example.com")
    actions.reply(ticket=ticket, actor=staff, body="Hello")

    outbox.send_due()

    [(recipients, message)] = smtp.received
    assert (recipients, message["Bcc"]) == ([customer.email], None)
    assert message["Subject"].endswith("Hi Bcc: other@example.com")


def test_the_longest_subject_and_line_arrive_whole(smtp, staff):
    actions.reply(ticket=TicketFactory(subject="😀" * 500), actor=staff, body="é" * 100_000)

    outbox.send_due()

    [(_, message)] = smtp.received
    assert message["Subject"].endswith("😀" * 500)
    assert "é" * 100_000 in text_of(message)


@pytest.mark.parametrize("verb", ["MAIL", "RCPT", "DATA"])
def test_a_passing_refusal_is_tried_again_later(smtp, mail, verb):
    smtp.refusals = {verb: "451 try later"}
    assert send_when_due(mail) == "pending"
    smtp.refusals = {}

    outbox.send_due()
    assert smtp.received == []

    assert (send_when_due(mail), mail.error, len(smtp.received)) == ("sent", "", 1)


def test_a_final_refusal_is_recorded(smtp, mail):
    smtp.refusals = {"RCPT": "550 no such user"}

    assert send_when_due(mail) == "failed"
    assert mail.error == "The mail server answered: 550 no such user"


@pytest.mark.parametrize("verb", ["EHLO", "MAIL", "RCPT", "DATA"])
def test_a_mail_whose_line_drops_before_its_text_is_tried_again(smtp, mail, verb):
    smtp.hangs_up_at = verb
    assert (send_when_due(mail), mail.error) == ("pending", "The mail server closed the connection.")

    smtp.hangs_up_at = None
    assert (send_when_due(mail), len(smtp.received)) == ("sent", 1)


@pytest.mark.parametrize(
    ("confirmation", "state"), [("451 try later", "pending"), ("554 spam", "failed"), ("garbled", "unknown")]
)
def test_after_the_text_only_a_clear_refusal_says_that_nothing_went(smtp, mail, confirmation, state):
    smtp.confirmation = confirmation
    assert send_when_due(mail) == state


@pytest.mark.parametrize(
    ("site", "sender", "greeting"),
    [
        ("https://help.sync.example", "help@mail.example", "help.sync.example"),
        ("https://hilfe.bücher.example:8443", "help@mail.example", "hilfe.xn--bcher-kva.example"),
        ("http://localhost:8000", "Support <help@mail.example>", "mail.example"),
        ("http://127.0.0.1:8000", "Support <support@127.0.0.1>", "[127.0.0.1]"),
    ],
)
def test_the_desk_greets_the_mail_server_by_its_public_name(smtp, settings, mail, site, sender, greeting):
    settings.SITE_URL, settings.DEFAULT_FROM_EMAIL = site, sender
    send_when_due(mail)
    assert smtp.greetings == [greeting]


def test_a_reply_goes_as_clean_text_and_as_html(smtp, ticket, staff):
    staff.name = "Sam <b>"
    staff.save()
    body = "Choose **Resume** in [the menu](https://sync.example/menu), then delete `<x>` and __init__.py."
    actions.reply(ticket=ticket, actor=staff, body=f"{body}\n\n[More](/help/)")

    outbox.send_due()

    [(_, message)] = smtp.received
    text, html = (part.get_content() for part in message.iter_parts())
    assert message.get_content_type() == "multipart/alternative"
    assert "Choose Resume in the menu (https://sync.example/menu), then delete <x> and __init__.py." in text
    for markup in [
        "Sam &lt;b&gt; wrote:",
        "<strong>Resume</strong>",
        "<code>&lt;x&gt;</code> and __init__.py",
        'href="https://sync.example/menu"',
        'href="http://127.0.0.1:8000/help/"',
        f'Reply: <a href="{ticket.portal_url}"',
    ]:
        assert markup in html


def test_both_parts_have_the_same_words(smtp, ticket):
    citation = {"key": "paused", "title": "Paused <& stuck>", "quote": "Choose Resume."}
    actions.post_ai_message(
        ticket=ticket, body="Choose *Resume*.", offers_solution=True, citations=[citation]
    )
    actions.mark_solved(ticket=ticket, actor=ticket.requester)

    outbox.send_due()

    text, html = (part.get_content() for part in smtp.received[0][1].iter_parts())
    assert unescape(strip_tags(html)).split() == text.split()
    assert all(words in text for words in ("That solved it: ", "?score=bad", "or talk to a person: "))


def test_retries_end(smtp, mail):
    smtp.refusals = {"MAIL": "451 try later"}

    assert [send_when_due(mail) for _ in range(7)] == ["pending"] * 6 + ["failed"]


def test_a_server_that_is_down_is_tried_once_a_round_and_loses_nothing(smtp, settings, mail, ticket, staff):
    actions.reply(ticket=ticket, actor=staff, body="And another")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = not_listening.getsockname()[1]
        assert send_when_due(mail) == "pending"
    assert mail.error == "The connection to the mail server failed: Connection refused."
    assert sorted(OutgoingMail.objects.values_list("attempts", flat=True)) == [0, 1]

    settings.EMAIL_PORT = smtp.server_address[1]

    assert (send_when_due(mail), len(smtp.received)) == ("sent", 2)


def test_a_timeout_after_delivery_sends_no_second_copy_unless_an_admin_asks(
    smtp, settings, mail, signed_in, admin
):
    smtp.confirms, settings.EMAIL_TIMEOUT = False, 1
    assert [send_when_due(mail), send_when_due(mail)] == ["unknown", "unknown"]
    assert len(smtp.received) == 1

    smtp.confirms = True
    for _ in range(2):
        signed_in(admin).post(
            "/admin/tickets/outgoingmail/", {"action": "send_again", "_selected_action": mail.pk}
        )
        assert (send_when_due(mail), len(smtp.received)) == ("sent", 2)


def test_a_mail_whose_worker_died_is_not_sent_again(smtp, mail):
    OutgoingMail.objects.update(state="sending", due_at=timezone.now() - timedelta(minutes=11))

    outbox.give_up_abandoned()
    outbox.send_due()

    assert (OutgoingMail.objects.get().state, smtp.received) == ("unknown", [])


def test_a_mail_is_not_claimed_again_when_its_lease_runs_out(mail, mailoutbox):
    Lease.claim(mail, state="sending")
    OutgoingMail.objects.update(lease_until=timezone.now())

    outbox.send_due()

    assert (Lease.claim(OutgoingMail.objects.get()), mailoutbox) == (None, [])


def test_a_slow_worker_still_records_a_mail_that_was_given_up_on(mail, monkeypatch):
    def compose_slowly(mail):
        OutgoingMail.objects.update(due_at=timezone.now() - timedelta(minutes=11))
        outbox.give_up_abandoned()
        assert OutgoingMail.objects.get().state == "unknown"
        return compose.compose(mail)

    monkeypatch.setattr(outbox, "compose", compose_slowly)

    assert send_when_due(mail) == "sent"


def test_a_mail_that_was_claimed_at_a_restore_can_be_sent_again_at_once(mail, mailoutbox, admin):
    Lease.claim(mail, state="sending")
    OutgoingMail.objects.update(state="unknown")

    outbox.send_again(OutgoingMail.objects.all(), actor=admin)
    outbox.send_due()

    assert len(mailoutbox) == 1


@pytest.mark.django_db(transaction=True)
def test_workers_side_by_side_send_each_mail_once_and_in_order(smtp, ticket, staff):
    for number in range(10):
        actions.reply(ticket=ticket, actor=staff, body=f"Reply {number}")

    assert at_once(*[outbox.send_due] * 4) == [None] * 4

    assert [text_of(message).split()[3] for _, message in smtp.received] == list("0123456789")


def test_a_reply_comes_from_the_product_s_mailbox_with_the_files_that_fit(smtp, ticket, staff, monkeypatch):
    monkeypatch.setattr(compose, "ATTACHED_BYTES", 20)
    Mailbox.objects.create(
        product=ticket.product, address="help@sync.example", sender_name='Équipe "Sync", Inc.'
    )
    files = [ContentFile(bytes(21), name="big.zip"), ContentFile(b"<b>\xff\n", name="größe.html")]
    actions.reply(ticket=ticket, actor=staff, body="Here", files=files)
    actions.add_note(ticket=ticket, actor=staff, body="Ours", files=[ContentFile(b"x", name="private.txt")])

    outbox.send_due()

    [(_, message)] = smtp.received
    for header in ("From", "Reply-To"):
        [sender] = message[header].addresses
        assert (sender.display_name, sender.addr_spec) == ('Équipe "Sync", Inc.', "help@sync.example")
    [attached] = message.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("größe.html", b"<b>\xff\n")
    assert attached.get_content_type() == "application/octet-stream"
    assert "on the ticket's page: big.zip" in text_of(message)


def test_a_mail_that_cannot_be_put_together_holds_up_no_other(smtp, ticket, staff):
    broken = actions.reply(ticket=ticket, actor=staff, body="Here", files=[ContentFile(b"x", name="a.txt")])
    broken.attachments.get().file.delete(save=False)
    actions.reply(ticket=ticket, actor=staff, body="And this")

    assert (send_when_due(broken.mail), len(smtp.received)) == ("pending", 1)
    assert broken.mail.error == "It could not be put together. The log has the details."


def test_automatic_mail_past_a_recipient_s_limit_waits_and_no_other_does(ticket, staff, mailoutbox):
    for number in range(outbox.AUTOMATIC_AN_HOUR + 1):
        last = actions.post_ai_message(ticket=ticket, body=f"Step {number}")
    actions.reply(ticket=ticket, actor=staff, body="A person here")
    actions.post_ai_message(ticket=TicketFactory(), body="For someone else")

    outbox.send_due()

    waiting = OutgoingMail.objects.get(state="pending", attempts=0)
    assert (waiting.message, len(mailoutbox)) == (last, outbox.AUTOMATIC_AN_HOUR + 2)
    assert "limit is 20 automatic mails an hour" in waiting.error

    OutgoingMail.objects.update(due_at=F("due_at") - timedelta(hours=1))
    outbox.send_due()
    assert "Step 20" in mailoutbox[-1].body


def test_a_worker_that_is_told_to_stop_claims_no_more(ticket, staff, mailoutbox, monkeypatch):
    for body in ("One", "Two"):
        actions.reply(ticket=ticket, actor=staff, body=body)
    monkeypatch.setattr(outbox, "stopping", stopping := threading.Event())
    monkeypatch.setattr(outbox, "compose", lambda mail: stopping.set() or compose.compose(mail))

    outbox.send_due()

    assert list(OutgoingMail.objects.order_by("id").values_list("state", flat=True)) == ["sent", "pending"]


def test_a_wake_up_leaves_the_mail_to_the_senders_already_at_work(mail, mailoutbox, ticket, monkeypatch):
    def compose_while_woken(mail):
        if not mailoutbox:
            actions.post_ai_message(ticket=TicketFactory(), body="Meanwhile")
            outbox.send_due()
            assert not mailoutbox
        return compose.compose(mail)

    monkeypatch.setattr(outbox, "_senders", threading.BoundedSemaphore(1))
    monkeypatch.setattr(outbox, "compose", compose_while_woken)

    assert (send_when_due(mail), len(mailoutbox)) == ("sent", 2)
