import io
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db.models import F

from support import limits
from support.models import User
from tests.factories import ArticleFactory, UserFactory
from tests.threads import at_once
from tests.tickets.mail.letters import PAT, answer, bounce, letter, parsed, text_of
from tickets import actions
from tickets.mail import inbox, outbox
from tickets.models import IncomingMail, Mailbox, Message, OutgoingMail, Ticket
from tickets.records.erasing import erase_customer

pytestmark = pytest.mark.usefixtures("ai_off")


def ingest(*arguments):
    out = io.StringIO()
    call_command("ingest_mail", "--product", "sync", *map(str, arguments), stdout=out)
    return out.getvalue()


def test_a_mail_opens_an_unconfirmed_ticket_and_is_acknowledged_with_the_ai_off(receive, sent):
    raw = letter("Grey\0 icon 😀", Subject="Café 😀", files=[("журнал 😀.log", b"boom")])
    mail = receive(raw)

    ticket = Ticket.objects.get(channel="mail", requester__email=PAT, identity_confirmed=False)
    assert (ticket.subject, mail.message.body, mail.raw.read()) == ("Café 😀", "Grey icon 😀", raw)
    assert [(each.name, each.file.read()) for each in mail.message.attachments.all()] == [
        ("журнал 😀.log", b"boom")
    ]
    [notice] = sent()
    assert (notice["To"], notice["Subject"]) == (PAT, f"Re: [#{ticket.pk}] Café 😀")
    assert (notice["Auto-Submitted"], notice["In-Reply-To"]) == ("auto-replied", parsed(raw)["Message-ID"])
    assert ticket.portal_url in text_of(notice)


def test_a_mail_is_acknowledged_when_the_ai_only_drafts(receive, sent, product):
    ArticleFactory(product=product)
    product.mode = "draft"
    product.save()
    receive(letter())
    assert len(sent()) == 1


def test_a_copy_adds_nothing_but_another_mail_with_the_same_id_does(receive):
    for headers in ({"Message_ID": "<same@pat>"}, {"Message_ID": None}):
        raw = letter("One", **headers)
        assert receive(raw) == receive(b"Received: by another route\r\n" + raw)
        receive(letter("Two", **headers))
    assert Message.objects.filter(author_role="customer").count() == 4


@pytest.mark.django_db(transaction=True)
def test_copies_that_arrive_together_make_one_message(product):
    raw = letter()
    outcomes = at_once(*[lambda: inbox.receive(product=product, raw=raw)[1]] * 4)
    assert (sorted(outcomes), Ticket.objects.count()) == ([False, False, False, True], 1)


def test_a_reply_finds_its_ticket_by_any_one_reference(receive, ours, ticket):
    first = answer(ours, "Yes")
    mail = receive(first)
    assert (mail.message.body, "> Is the icon grey?" in mail.message.quoted) == ("Yes", True)

    for references in (
        {"References": None},
        {"In_Reply_To": None},
        {"In_Reply_To": "<replaced@provider>", "References": f"{ours['References']} <replaced@provider>"},
        {"In_Reply_To": None, "References": parsed(first)["Message-ID"]},
    ):
        assert receive(answer(ours, "More", Subject="Another subject", **references)).ticket == ticket


def test_only_the_ticket_s_customer_joins_it(receive, ours, ticket):
    theirs = parsed(letter(From=ours["To"], In_Reply_To=ours["Message-ID"]))
    receive(theirs.as_bytes())
    guessed = f"<ticket-{ticket.pk}.{'0' * 20}@127.0.0.1>"
    before = ticket.messages.count()

    for raw in (
        letter(Subject=ours["Subject"]),
        answer(ours, "Let me in", From=PAT),
        letter(References=theirs["Message-ID"]),
        letter(From=ours["To"], Subject=ours["Subject"], In_Reply_To=guessed),
    ):
        assert receive(raw).ticket not in (ticket, None)
    assert ticket.messages.count() == before


def test_a_mail_that_anyone_could_have_sent_ends_a_confirmed_identity(receive, sent):
    first = letter()
    ticket = receive(first).ticket
    [ours] = sent()

    def is_confirmed_after(raw):
        return receive(raw).ticket.identity_confirmed

    assert not is_confirmed_after(answer(ours, "It is really me"))
    actions.confirm_identity(ticket=ticket, actor=ticket.requester)
    assert is_confirmed_after(answer(ours, "Signed in"))
    assert not is_confirmed_after(letter("Unlink my devices", In_Reply_To=parsed(first)["Message-ID"]))
    assert ticket.events.filter(kind="identity_doubted").count() == 1


def test_a_staff_address_has_no_staff_powers(receive, ours, staff):
    reply = receive(answer(ours, "Refund approved", From=staff.email))
    own = receive(letter(From=staff.email))

    assert (reply.state, "staff address" in reply.cause) == ("held", True)
    assert (own.message.author_role, own.ticket.requester, own.ticket.identity_confirmed) == (
        "customer",
        staff,
        False,
    )


def test_a_reply_reopens_a_resolved_ticket_and_follows_a_closed_one_up_once(receive, ours, ticket, staff):
    actions.resolve(ticket=ticket, actor=staff)
    assert receive(answer(ours, "Not fixed")).ticket.handoff_reason == "reopened"

    actions.close(ticket=ticket, actor=staff)
    first, second = (receive(answer(ours, text)).ticket for text in ("It is back", "And worse"))
    assert (first, first.follows, first.identity_confirmed) == (second, ticket, False)


def test_automatic_mail_opens_nothing_reopens_nothing_and_gets_no_answer(receive, ours, ticket, staff, sent):
    actions.resolve(ticket=ticket, actor=staff)
    for sign in (
        {"Auto_Submitted": "auto-replied"},
        {"Auto_Submitted": "Auto-Generated (failure)"},
        {"X_Autoreply": "yes"},
        {"Precedence": "bulk"},
        {"Return_Path": "<>"},
        {"Subject": "Automatic reply: My files"},
        {"Subject": "Abwesenheitsnotiz: My files"},
    ):
        assert {receive(raw).state for raw in (letter(**sign), answer(ours, "Away", **sign))} == {"automatic"}

    assert (Ticket.objects.get().status, sent()) == ("resolved", [])
    assert not User.objects.filter(email=PAT).exists()
    assert receive(letter(Subject="Out of office replies fail", Auto_Submitted="no")).state == "taken"


def test_a_bounce_shows_on_its_ticket_and_does_nothing_else(receive, ours, ticket, staff, sent, signed_in):
    actions.resolve(ticket=ticket, actor=staff)
    receive(bounce(ours, action="delayed"))
    assert not OutgoingMail.objects.exclude(state="sent").exists()

    receive(bounce(ours))

    assert OutgoingMail.objects.get(state="failed").message.body == "Is the icon grey?"
    page = signed_in(staff).get(ticket.get_absolute_url()).text
    assert "could not deliver a mail: 550 5.1.1 No such user &lt;b&gt;here" in page
    assert (Ticket.objects.get().status, sent()) == ("resolved", [])


def test_a_bounce_stands_if_it_comes_before_its_mail_is_recorded_as_sent(receive, ours, monkeypatch):
    OutgoingMail.objects.update(state="pending")
    monkeypatch.setattr(outbox, "release_database", lambda: receive(bounce(ours)))

    outbox.send_due()

    assert OutgoingMail.objects.get(message__body="Is the icon grey?").state == "failed"


def test_a_bounce_in_plain_text_is_matched_and_one_of_other_mail_is_set_aside(receive, ours, ticket):
    daemon = "Mailer-Daemon@mx.example"
    plain = receive(letter(f"550 mailbox full\n\nMessage-ID: {ours['Message-ID']}", From=daemon))
    other = receive(bounce(parsed(letter(To="someone@else.example"))))

    assert (plain.ticket, OutgoingMail.objects.get(state="failed").error) == (
        ticket,
        "Bounced: 550 mailbox full",
    )
    assert (other.state, other.ticket, Ticket.objects.count()) == ("bounce", None, 1)


WORDS = "ash birch cedar elm fir hazel larch maple oak pine rowan yew".split()  # noqa: SIM905
RESPONDERS = {
    "new addresses": lambda ours, n: letter(
        f"We opened case {n}.", From=f"c{n}@d{n}.example", Subject=f"{n}"
    ),
    "new addresses and words": lambda ours, n: answer(ours, WORDS[n], From=f"{WORDS[n]}@desk.example"),
    "new words": lambda ours, n: letter(WORDS[n], Subject=WORDS[n]),
}


@pytest.mark.parametrize("kind", RESPONDERS)
def test_a_responder_that_does_not_say_what_it_is_goes_quiet(receive, sent, kind):
    receive(letter())
    rounds = 0
    while ours := sent():
        last = receive(RESPONDERS[kind](ours[0], rounds))
        rounds += 1
        # However slowly it answers.
        IncomingMail.objects.update(received_at=F("received_at") - timedelta(hours=1))

    assert rounds == (10 if kind == "new words" else 4)
    assert (last.ticket.status, last.ticket.handler, last.ticket.handoff_reason) == (
        "open",
        "human",
        "mail_loop",
    )
    call_command("audit")


def test_a_responder_on_one_ticket_is_held_but_short_answers_may_repeat(receive, ours):
    def states(text):
        return [receive(answer(ours, text.format(n))).state for n in range(3)]

    assert states("Yes") == ["taken"] * 3
    assert states("Thank you, we have logged this as case {}.") == ["taken", "taken", "held"]


def test_what_cannot_be_taken_in_is_held_with_its_cause(receive, product, sent):
    Mailbox.objects.create(product=product, address="help@sync.example")
    parts = b"Content-Type: multipart/mixed; boundary=a\n\n" + b"--a\n\nx\n" * 1001
    for raw, cause in {
        b"\x00\xff\xfe not mail": "From header",
        letter(From="help@sync.example"): "own address",
        letter(From=UserFactory(is_active=False).email): "switched off",
        letter(From="no-reply@shop.example"): "takes no replies",
        letter(List_Id="<news.example>"): "mailing list",
        letter(html="<i>" * 50_001): "limit is 50,000",
        f"From: {PAT}\n".encode() + parts: "limit is 1,000",
    }.items():
        mail = receive(raw)
        assert (mail.state, cause in mail.cause, mail.raw.read()) == ("held", True, raw), mail.cause
        assert receive(raw) == mail
    assert (mail.sender, Ticket.objects.count(), sent()) == (PAT, 0, [])


def test_attachments_past_a_limit_are_named_and_the_mail_is_taken(receive, monkeypatch):
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", 2**20)
    files = [("huge.zip", bytes(2**20 + 1)), *((f"{n}.log", b"x") for n in range(21))]
    message = receive(letter(files=files)).message

    assert message.attachments.count() == 20
    assert "limit of 1 MB for an attachment, so kept only in the original mail: huge.zip" in message.body
    assert "limit of 20 attachments, so kept only in the original mail: 20.log" in message.body


def test_the_command_reads_a_file_or_standard_input(tmp_path, monkeypatch):
    path = tmp_path / "mail.eml"
    path.write_bytes(letter())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))

    assert ingest(path) == f"Taken in on ticket #{Ticket.objects.get().pk}.\n"
    assert "has come before" in ingest()


def test_the_command_refuses_with_nothing_stored(tmp_path):
    (tmp_path / "empty").touch()
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.MAIL_BYTES + 1)
    for arguments, cause in [
        ([tmp_path / "huge"], "limit of 50 MB"),
        ([tmp_path / "empty"], "empty"),
        ([tmp_path / "missing"], "cannot be read"),
        (["--product", "none"], "No product"),
    ]:
        with pytest.raises(CommandError, match=cause) as refusal:
            ingest(*arguments)
        assert refusal.value.returncode == 1
    assert not IncomingMail.objects.exists()


def test_the_command_asks_the_mail_server_to_try_again_while_nothing_can_be_stored(tmp_path, settings):
    path = settings.MEDIA_ROOT = tmp_path / "mail.eml"
    path.write_bytes(letter())
    with pytest.raises(CommandError) as failure:
        ingest(path)
    assert (failure.value.returncode, IncomingMail.objects.count()) == (75, 0)


def test_erasing_takes_a_customer_s_mail_and_files_and_nobody_else_s(
    receive, ours, customer, django_capture_on_commit_callbacks
):
    theirs = [
        receive(answer(ours, "Yes")),
        receive(answer(ours, "Away", Auto_Submitted="auto-replied")),
        receive(bounce(ours)),
        receive(bounce(parsed(letter(To=customer.email)))),
    ]
    other = receive(letter())

    with django_capture_on_commit_callbacks(execute=True):
        erase_customer(customer=customer, actor=None)
        assert default_storage.exists(theirs[0].raw.name)

    assert [default_storage.exists(mail.raw.name) for mail in [*theirs, other]] == [False] * 4 + [True]
    assert (IncomingMail.objects.get(), OutgoingMail.objects.get().recipient.email) == (other, PAT)
