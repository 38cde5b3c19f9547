import imaplib

import pytest
from django.utils import timezone

from support import limits
from tests.threads import at_once
from tests.tickets.mail import dovecot
from tests.tickets.mail.letters import letter
from tickets.mail import inbox, polling
from tickets.models import IncomingMail, Mailbox, Poll, Ticket

pytestmark = pytest.mark.usefixtures("ai_off")


def poll():
    """The subjects of all tickets, after one more poll."""
    Poll.objects.update(due_at=timezone.now())
    polling.poll_due()
    return list(Ticket.objects.order_by("id").values_list("subject", flat=True))


def about(*subjects):
    return [letter(Subject=subject) for subject in subjects]


def test_mail_from_an_outage_is_fetched_even_if_a_person_has_read_it(
    imap, mailbox, monkeypatch, signed_in, admin
):
    imap.deliver(mailbox.username, *about("Before"))
    assert poll() == ["Before"]

    monkeypatch.setenv("MAIL_SECRET_SYNC", "not-the-password")
    imap.deliver(mailbox.username, *about("During"), flags=r"(\Seen)")
    assert poll() == ["Before"]
    for address in ("/admin/tickets/mailbox/", "/desk/mail/"):
        page = signed_in(admin).get(address).text
        assert ("Authentication failed" in page, "not-the-password" in page) == (True, False)
    assert "Not fetching" in page

    monkeypatch.setenv("MAIL_SECRET_SYNC", dovecot.PASSWORD)
    assert (poll(), poll(), Poll.objects.get().error) == (["Before", "During"], ["Before", "During"], "")
    with imap.client(mailbox.username) as client:
        client.select()
        assert client.search(None, "UNSEEN")[1] == [b"1"]


def test_a_renumbered_folder_loses_nothing_and_repeats_nothing(imap, mailbox):
    Mailbox.objects.update(folder="Support")
    one, two, three = about("One", "Two", "Three")
    for mails in ([one, two], [three, two]):
        with imap.client(mailbox.username) as client:
            client.delete("Support")
            client.create("Support")
        imap.deliver(mailbox.username, *mails, folder="Support")
        subjects = poll()
    assert subjects == ["One", "Two", "Three"]


def test_no_mail_blocks_those_behind_it(imap, mailbox, monkeypatch):
    monkeypatch.setattr(limits, "MAIL_BYTES", 5000)
    monkeypatch.setattr(polling, "BATCH", 3)
    huge, nul = letter("word\n" * 2000, Subject="Huge"), letter("a\0b", Subject="NUL")
    imap.deliver(mailbox.username, b"\xff\xfe no mail", huge, nul, *about("Fine"))

    assert (poll(), poll()) == (["NUL"], ["NUL", "Fine"])
    _, too_large = IncomingMail.objects.filter(state="held").order_by("id")
    assert (too_large.subject, too_large.may_be_retried) == ("Huge", False)
    assert "limit of 50 MB" in too_large.cause


def test_a_mail_that_the_server_twice_withholds_is_held_and_passed(imap, mailbox, monkeypatch):
    imap.deliver(mailbox.username, *about("Corrupt", "Fine"))
    uid, refused = imaplib.IMAP4.uid, ("FETCH", "1", "(BODY.PEEK[])")
    monkeypatch.setattr(
        imaplib.IMAP4, "uid", lambda to, *said: ("NO", []) if said == refused else uid(to, *said)
    )

    assert (poll(), poll()) == ([], ["Fine"])
    assert "would not hand over" in IncomingMail.objects.get(state="held").cause


def test_a_mail_that_could_not_be_stored_is_fetched_again(imap, mailbox, settings, tmp_path):
    imap.deliver(mailbox.username, *about("One"))
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.MEDIA_ROOT.touch()
    assert (poll(), bool(Poll.objects.get().error)) == ([], True)

    settings.MEDIA_ROOT.unlink()
    assert poll() == ["One"]


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_the_server_s_certificate_is_checked(imap, mailbox, monkeypatch, security):
    Mailbox.objects.update(security=security, port=imap.tls_port if security == "tls" else imap.port)
    imap.deliver(mailbox.username, *about("One"))
    assert (poll(), "CERTIFICATE_VERIFY_FAILED" in Poll.objects.get().error) == ([], True)

    monkeypatch.setenv("SSL_CERT_FILE", str(imap.certificate))
    assert poll() == ["One"]


@pytest.mark.django_db(transaction=True)
def test_of_pollers_side_by_side_one_reads_the_mailbox(imap, mailbox, monkeypatch):
    imap.deliver(mailbox.username, *about("One", "Two"))
    fetched, receive = [], inbox.receive
    monkeypatch.setattr(inbox, "receive", lambda **mail: fetched.append(receive(**mail)))

    assert at_once(*[polling.poll_due] * 3) == [None] * 3
    assert (len(fetched), Ticket.objects.count()) == (2, 2)


def test_a_poller_that_lost_its_lease_stops_and_the_next_repeats_nothing(imap, mailbox, monkeypatch):
    imap.deliver(mailbox.username, *about("One", "Two"))
    receive = inbox.receive
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "receive", lambda **mail: (receive(**mail), Poll.objects.revoke()))
        assert poll() == ["One"]
    assert poll() == ["One", "Two"]
