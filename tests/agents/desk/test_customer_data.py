"""One customer's export and erasure, across the desk and the AI."""

import io
import json
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session as SignIn
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from agents import audit
from agents.authoring.actions import request_article
from agents.chats import actions as chats
from agents.diagnosis.drafts import actions as drafts
from agents.evaluation.calibration import actions as marking
from agents.evaluation.playground import actions as playground
from agents.models import Chat
from agents.translator.actions import translate_reply, translate_thread
from runbooks.models import Runbook
from support.errors import Conflict, Forbidden
from support.models import User
from tests import widget
from tests.agents.driving import proposal, work
from tests.agents.fixing import using
from tests.factories import TicketFactory, UserFactory
from tests.scripted_api import sections
from tickets import actions, tasks
from tickets.actions import ratings, teamwork
from tickets.mail import digests, inbox, outbox
from tickets.models import Erasure, IncomingMail, IssueOffer, QueuedHandBack, RatingRequest, Ticket
from tickets.records.erasing import erase_customer

MARKER = "zqmarker"
EMAIL = f"{MARKER}@example.org"
SECRET = f"{MARKER} grumbles"
# Any other table must have a row in `planted`, so that the search after an erasure means something.
NOTHING_OF_CUSTOMERS = (
    *("auth_", "knowledge_", "policies_", "runbooks_", "mfa_", "account_emailconfirmation", "cache"),
    *("agents_metrictotals", "agents_watchpace", "agents_simulation", "agents_historicalsimulationfile"),
    *("agents_translation", "agents_historicaltranslation"),
    *(
        "support_category",
        "support_logo",
        "support_historicalcategory",
        "support_signinpolicy",
        "support_historicalsigninpolicy",
    ),
    *("tickets_mailbox", "tickets_historicalmailbox", "tickets_poll", "tickets_savedreply"),
    *("tickets_historicalsavedreply", "tickets_erasure", "tickets_discardedfile"),
)


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda: [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


@pytest.fixture
def customer(db):
    return UserFactory(email=EMAIL, name=f"Ann {MARKER}")


@pytest.fixture
def planted(proven, claude, sync, customer, product, staff, admin, outsider, signed_in, api, client):
    """The customer has been everywhere, and so has the marker. Only staff may know of SECRET."""
    text = f"Not syncing, {MARKER} 同步"
    ticket = TicketFactory(
        actor=customer, product=product, subject=text, files=[ContentFile(text.encode(), "Größe.txt")]
    )
    sync.add_relink()
    Runbook.objects.update(enabled=False)
    sync.relink_fixes_it = False
    claude.script(using(arguments={"device": MARKER}, summary=text))
    work()
    actions.request_person(ticket=ticket, actor=customer)
    digests.send_due()
    actions.add_note(
        ticket=ticket, actor=staff, body=SECRET, files=[ContentFile(SECRET.encode(), "note.txt")]
    )
    teamwork.add_tags(ticket=ticket, actor=staff, names=SECRET)
    teamwork.report_viewing(ticket=ticket, actor=staff, is_writing=False)
    QueuedHandBack.objects.create(ticket=ticket, actor=staff)
    drafts.request(ticket=ticket, actor=staff)
    claude.script(proposal(summary=SECRET, reply=SECRET))
    work()
    marking.mark(diagnosis=ticket.sessions.last().diagnoses.get(), actor=staff, verdict=marking.Verdict.WRONG)
    actions.assign(ticket=ticket, actor=admin, assignee=staff)
    digests.send_due()

    resolved = customer.tickets.earliest("id")
    request_article(ticket=resolved, actor=staff)
    claude.script({"obstacle": None, "title": "Not syncing", "body": text, "examples": []})
    work()
    Ticket.objects.filter(pk=resolved.pk).update(language="de")
    translate_reply(ticket=resolved, actor=staff, body=SECRET)
    translate_thread(ticket=resolved, actor=staff)
    claude.script(*[lambda request: {"translations": [SECRET] * len(sections(request)["texts"])}] * 2)
    work()
    ratings.rate(ticket=resolved, actor=customer, score="good", comment=text)
    RatingRequest.objects.get_or_create(ticket=resolved)
    for headers in ["Subject: Help", "Subject: Away\r\nAuto-Submitted: auto-replied"]:
        inbox.receive(product=product, raw=f"From: {EMAIL}\r\n{headers}\r\n\r\n{text}".encode())
    body = {"product": "sync", "subject": text, "body": text}
    api(customer).post("/api/tickets", body, headers={"Idempotency-Key": MARKER})
    for fallback in (None, {"answer": ""}):
        chats.create(customer, product, text, "helpdesk", fallback=fallback)

    pasted = f"{text}, and it has been so since Monday"
    TicketFactory(actor=customer, product=product, body=pasted).sessions.update(due_at=None)
    trial = playground.try_ticket(actor=admin, product=product, category=None, text=pasted, signed_in=True)
    case = playground.save_as_case(actor=admin, trial=trial, expected="")
    product.case_runs.create().results.create(case=case)

    issue = TicketFactory(actor=outsider, product=product, subject="Nightjar")
    actions.publish(ticket=issue, actor=staff, title="Uploads are slow")
    actions.follow(issue=issue, actor=customer)
    IssueOffer.objects.update_or_create(ticket=ticket, defaults={"issue": issue})

    unsent = {"subject": "", "body": text, "files": ContentFile(text.encode(), "unsent.txt")}
    signed_in(customer).post("/tickets/new/", unsent)
    signed_in(staff).post(ticket.get_absolute_url(), {"action": "saved", "mode": "note", "body": SECRET})
    client.post("/accounts/login/code/", {"email": EMAIL})
    stranger = widget.stranger(product)
    stranger.post("/confirm/", {"email": EMAIL})
    stranger.post("/tickets/new/", {"email": EMAIL, "body": text})
    customer.emailaddress_set.get_or_create(email=EMAIL)
    edited = {"email": EMAIL, "name": f"Anna {MARKER}", "role": "customer", "is_active": "on"}
    signed_in(admin).post(f"/admin/support/user/{customer.pk}/change/", edited)
    return ticket


def tables():
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{name}"')
            yield name, cursor.fetchall()


def places_with_the_marker(files):
    contents = [
        *tables(),
        *((path, path.read_bytes()) for path in files()),
        *(("a sign-in", each.get_decoded()) for each in SignIn.objects.all()),
    ]
    # Without its first letter, which FTS5 may share with the term before it.
    return {place for place, content in contents if MARKER[1:] in repr(content).lower()}


def page_of(customer):
    return f"/desk/customers/{customer.pk}/"


def test_erasure_leaves_no_trace_in_any_table_or_file(
    planted, files, signed_in, admin, customer, outsider, django_capture_on_commit_callbacks
):
    desk, other = signed_in(admin), signed_in(outsider)
    assert [name for name, rows in tables() if not rows and not name.startswith(NOTHING_OF_CUSTOMERS)] == []
    assert {"a sign-in", "django_admin_log", "agents_suggestion", *files()} <= places_with_the_marker(files)

    with django_capture_on_commit_callbacks(execute=True):
        response = desk.post(page_of(customer), {"action": "erase", "email": EMAIL.upper()}, follow=True)

    assertContains(response, "have been erased")
    assert (places_with_the_marker(files), files()) == (set(), [])
    kept = {name: len(rows) for name, rows in tables() if rows and name.startswith("agents_")}
    # The outsider's, and the playground's session and run and the counters, which hold no words.
    assert kept == {
        "agents_session": 2,
        "agents_interaction": 1,
        "agents_caserun": 1,
        "agents_metrictotals": 1,
    }
    assert str(customer.pk) not in [each.get_decoded().get("_auth_user_id") for each in SignIn.objects.all()]
    assertContains(other.get("/"), "Nightjar")
    assert audit.violations() == []
    assert list(Erasure.objects.values_list("customer_number", "tickets", "actor")) == [
        (customer.pk, 5, admin.pk)
    ]
    connection.check_constraints()


def test_the_export_holds_what_is_theirs_and_nothing_that_is_for_staff(
    planted, signed_in, admin, staff, customer
):
    response = signed_in(admin).post(page_of(customer), {"action": "export"})

    archive = ZipFile(io.BytesIO(response.getvalue()))
    everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert [
        text for text in (SECRET, "note.txt", staff.email, admin.email, "Nightjar") if text in everything
    ] == []
    data = json.loads(archive.read("data.json"))
    resolved, ticket, *_ = data["tickets"]
    assert [each["name"] for each in data["account"]["history"]] == [f"Ann {MARKER}", f"Anna {MARKER}"]
    assert resolved["rating"]["comment"] == ticket["subject"] == planted.subject
    [path] = ticket["messages"][0]["files"]
    assert path.endswith("Größe.txt") and archive.read(path).decode() == planted.subject
    assert [EMAIL.encode() in archive.read(mail["file"]) for mail in data["mail"]] == [True, True]
    assert data["followed_issues"][0]["title"] == "Uploads are slow"
    [unsent] = data["unsent"]
    assert unsent["fields"]["body"] == archive.read(unsent["files"][0]).decode() == planted.subject
    walked, helped, *_ = data["ai"]["sessions"]
    assert walked["runbooks"][0]["steps"][0]["answer"] == "yes"
    assert helped["diagnoses"][0]["summary"] == planted.subject
    assert helped["tool_calls"] and "relinked" not in everything
    assert (
        data["ai"]["chats"][0]["steps"][0]["text"] == data["ai"]["answers"][0]["question"] == planted.subject
    )


@pytest.mark.parametrize(("ended", "news"), [(False, "no longer listed"), (True, "is now resolved")])
def test_followers_of_their_known_issue_still_hear_how_it_ended(
    ticket, product, staff, admin, outsider, mailoutbox, signed_in, ended, news
):
    actions.publish(ticket=ticket, actor=staff, title="Uploads are slow")
    linked = TicketFactory(product=product)
    IssueOffer.objects.update_or_create(ticket=linked, defaults={"issue": ticket})
    actions.accept_issue(ticket=linked, actor=linked.requester, issue_id=ticket.pk)
    actions.follow(issue=ticket, actor=outsider)
    chat = chats.start(actor=outsider, product=product, question="Slow?")
    Chat.objects.filter(pk=chat.pk).update(outcome="linked", ticket=ticket)
    assertContains(signed_in(admin).get(page_of(ticket.requester)), "It will be withdrawn")
    if ended:
        actions.resolve(ticket=ticket, actor=staff)

    erase_customer(customer=ticket.requester, actor=admin)
    outbox.send_due()

    linked.refresh_from_db()
    assert linked.status == ("resolved" if ended else "open")
    assert {mail.to[0] for mail in mailoutbox if news in mail.body} == {
        outsider.email,
        linked.requester.email,
    }
    assertContains(signed_in(outsider).get(reverse("ask:chat", args=[chat.pk])), "Slow?")
    assert audit.violations() == []


def test_only_an_admin_who_types_the_address_erases(ticket, customer, client, signed_in, staff, admin):
    erase, desk = {"action": "erase", "email": EMAIL}, signed_in(admin)
    assert client.post(page_of(customer), erase).status_code == 302
    for visitor in map(signed_in, [customer, staff]):
        for form in (erase, {"action": "export"}):
            assert visitor.post(page_of(customer), form).status_code == 404
    with pytest.raises(Forbidden):
        erase_customer(customer=customer, actor=staff)
    assert desk.post(page_of(staff), erase | {"email": staff.email}).status_code == 404
    assertContains(desk.post(page_of(customer), erase | {"email": "ann@"}), 'value="ann@"', status_code=400)

    assertNotContains(signed_in(staff).get(ticket.get_absolute_url()), page_of(customer))
    for address in (ticket.get_absolute_url(), f"/admin/support/user/{customer.pk}/change/"):
        assertContains(desk.get(address), page_of(customer))
    assert not Erasure.objects.exists()


def test_someone_whom_other_tickets_need_is_refused_and_loses_nothing(ticket, staff, admin):
    own = TicketFactory(actor=staff, product=ticket.product)
    actions.reply(ticket=ticket, actor=staff, body="Try again")
    with pytest.raises(Conflict, match="on the team"):
        erase_customer(customer=staff, actor=admin)
    User.objects.filter(pk=staff.pk).update(role="customer")
    with pytest.raises(Conflict, match="other customers' tickets"):
        erase_customer(customer=staff, actor=admin)
    assert own.messages.exists() and own.sessions.exists()


def away_notice(product, sender):
    return inbox.receive(
        product=product, raw=f"From: {sender}\nAuto-Submitted: auto-replied\n\nAway".encode()
    )[0]


def test_mail_that_the_storage_failed_to_delete_goes_later(
    customer, product, files, django_capture_on_commit_callbacks
):
    away_notice(product, EMAIL)
    outage = patch.object(FileSystemStorage, "delete", side_effect=OSError)
    with outage, django_capture_on_commit_callbacks(execute=True):
        erase_customer(customer=customer, actor=None)
    assert len(files()) == 1
    tasks.erase_discarded_files()
    assert files() == []


def test_a_former_address_is_theirs_unless_another_user_now_has_it(customer, product, admin, signed_in):
    for address in ("passed-on@example.org", "new@example.org"):
        customer.email = address
        customer.save()
    former, anothers = away_notice(product, EMAIL), away_notice(product, "passed-on@example.org")
    UserFactory(email="passed-on@example.org")

    export = signed_in(admin).post(page_of(customer), {"action": "export"})
    erase_customer(customer=customer, actor=admin)

    assert ZipFile(io.BytesIO(export.getvalue())).namelist() == [f"mail/{former.pk}.eml", "data.json"]
    assert IncomingMail.objects.get() == anothers


def test_a_similar_address_keeps_its_log_entries(customer, admin):
    for named in (f"Mail of <{EMAIL}>", f"jo{EMAIL}", f"{EMAIL}.uk"):
        LogEntry.objects.create(user=admin, object_repr=named, action_flag=2)
    erase_customer(customer=customer, actor=admin)
    assert {entry.object_repr for entry in LogEntry.objects.all()} == {f"jo{EMAIL}", f"{EMAIL}.uk"}


def test_the_commands_overwrite_nothing_and_erase_only_when_told_to(customer, files, tmp_path):
    TicketFactory(actor=customer, files=[ContentFile(b"log", "a.log")])
    call_command("export_customer", EMAIL.upper(), tmp_path / "ann.zip")
    assert len(ZipFile(tmp_path / "ann.zip").namelist()) == 2
    files()[0].unlink()
    for arguments, cause in [
        (["export_customer", EMAIL, tmp_path / "ann.zip"], "File exists"),
        (["export_customer", EMAIL, tmp_path / "half.zip"], "a.log” could not be copied"),
        (["erase_customer", EMAIL], "Tickets: 1. Add --yes"),
        (["erase_customer", "nobody@example.org", "--yes"], "no customer"),
    ]:
        with pytest.raises(CommandError, match=cause):
            call_command(*arguments)
    assert not (tmp_path / "half.zip").exists()

    call_command("erase_customer", str(customer.pk), "--yes")
    assert (User.objects.count(), Erasure.objects.get().actor) == (0, None)
