"""Staff read a thread, and send a reply, in translation."""

import json

import pytest

from agents import audit
from agents.models import Session
from agents.runner.kill_switch import set_kill_switch
from agents.translator.masking import mask, unmask
from tests import scripted_api
from tests.agents.driving import work
from tests.factories import TicketFactory
from tests.pages import Page, upload
from tickets import actions
from tickets.models import Channel, Party

QUESTION = "Guten Tag, seit gestern werden meine Dateien nicht mehr synchronisiert."
ENGLISH, GERMAN = "We have added 5 GB to your account.", "Wir haben Ihrem Konto 5 GB hinzugefügt."


@pytest.fixture
def ticket(product, customer, claude):
    """It is handed off for lack of articles."""
    ticket = TicketFactory(product=product, actor=customer, subject="Kein Abgleich", body=QUESTION)
    work()
    return ticket


@pytest.fixture
def desk(signed_in, staff, ticket):
    return Page.open(signed_in(staff), ticket.get_absolute_url())


@pytest.fixture
def translate(claude):
    """Presses a button, has the model give these texts, and returns the page as it is then."""

    def press(desk, label, *translations, **typed):
        claude.script({"translations": list(translations)})
        waiting = desk.press(label, **typed)
        assert "The AI is translating" in waiting.text
        work()
        return waiting.reload()

    return press


def last_texts(claude):
    return scripted_api.sections(claude.requests[-1])["texts"]


def replies(ticket):
    return list(ticket.messages.filter(author_role=Party.STAFF, internal=False))


def test_a_thread_is_translated_once_and_for_staff_alone(
    desk, ticket, translate, claude, staff, customer, signed_in, api
):
    actions.add_note(ticket=ticket, actor=staff, body="A difficult customer")
    desk = translate(desk, "Translate the thread", "No sync. <b>My files</b> stopped syncing.")

    assert last_texts(claude) == [f"Kein Abgleich\n\n{QUESTION}"]
    assert QUESTION in desk.text and "No sync. <b>My files</b> stopped syncing." in desk.text
    assert "Translate the" not in desk.text
    assert "stopped syncing" not in signed_in(customer).get(f"/tickets/{ticket.pk}/").text
    assert "stopped syncing" not in api(customer).get(f"/api/tickets/{ticket.pk}/messages").text

    actions.write_as_customer(ticket=ticket, actor=customer, body="Noch immer.", channel=Channel.PORTAL)
    desk = translate(desk.reload(), "Translate the rest", "Still.")
    assert last_texts(claude) == ["Noch immer."]
    assert "Still." in desk.text and "stopped syncing" in desk.text
    assert audit.violations() == []


def test_a_long_thread_takes_several_calls_and_a_second_press_none(desk, ticket, claude, customer):
    ticket.messages.create(author=customer, author_role=Party.CUSTOMER, body="Sehr lang. " * 545)
    claude.script({"translations": ["First"]}, {"translations": ["Second"]})
    desk.press("Translate the thread")
    desk.press("Translate the thread")
    work()

    assert list(ticket.messages.exclude(translation="").values_list("translation", flat=True)) == [
        "First",
        "Second",
    ]
    assert len(claude.requests) == 2


def test_a_reply_goes_in_translation_once_with_its_files(desk, ticket, translate):
    desk = translate(desk, "Translate into German", GERMAN, body=ENGLISH, files=upload())
    assert (replies(ticket), desk.fields("Send reply")["body"]) == ([], [ENGLISH])
    assert GERMAN in desk.text and "Check these" not in desk.text

    desk.press("Send in German")
    after = desk.press("Send in German")

    (reply,) = replies(ticket)
    assert (reply.body, reply.translation, reply.attachments.count()) == (GERMAN, ENGLISH, 1)
    assert ENGLISH in after.text and "Not sent yet" not in after.text
    assert after.fields("Send reply")["body"] == [""]


def test_an_edit_after_the_translation_is_neither_sent_nor_lost(desk, ticket, translate):
    desk = translate(desk, "Translate into German", GERMAN, body=ENGLISH)

    refused = desk.press("Send in German", body="We cannot add storage.")

    assert (refused.status, replies(ticket)) == (409, [])
    assert refused.fields("Send reply")["body"] == ["We cannot add storage."]


def test_a_discarded_translation_cannot_be_sent_from_an_older_tab(desk, ticket, translate):
    desk = translate(desk, "Translate into German", GERMAN, body=ENGLISH)

    assert GERMAN not in desk.press("Discard").text
    assert (desk.press("Send in German").status, replies(ticket)) == (409, [])


def test_a_reply_in_translation_is_held_when_the_customer_has_written(desk, ticket, translate, customer):
    desk = translate(desk, "Translate into German", GERMAN, body=ENGLISH)
    actions.write_as_customer(ticket=ticket, actor=customer, body="Erledigt.", channel=Channel.PORTAL)

    assert (desk.press("Send in German").status, replies(ticket)) == (409, [])


def test_a_note_is_never_translated_or_sent(desk, ticket, translate):
    refused = desk.press("Translate into German", body="A difficult customer", mode="note")
    assert (refused.status, ticket.translation_requests.count()) == (400, 0)

    desk = translate(desk, "Translate into German", GERMAN, body=ENGLISH)
    assert (desk.press("Send in German", mode="note").status, replies(ticket)) == (400, [])


def test_a_changed_figure_or_an_added_link_is_pointed_out(desk, translate):
    wrong = "Wir haben 50 GB hinzugefügt: https://example.net/gb"
    desk = translate(desk, "Translate into German", wrong, body=ENGLISH)

    warning = desk.soup.select_one(".suggestion .alert").get_text()
    assert all(each in warning for each in ["50 GB", " 5 GB", "example.net/gb"])


def test_an_address_is_kept_from_the_model_and_reaches_the_customer(desk, ticket, translate, claude):
    body = "Please write to billing@example.com."
    failed = translate(desk, "Translate into German", "Bitte schreiben Sie uns.", body=body)
    assert "It left out an address" in failed.text and "Send in German" not in failed.text

    translate(failed, "Translate into German", "Bitte schreiben Sie an {hidden_1}.").press("Send in German")

    assert "billing@" not in json.dumps(claude.requests)
    assert replies(ticket)[0].body == "Bitte schreiben Sie an billing@example.com."


@pytest.mark.parametrize(
    "text",
    [
        "Nothing to hide in [brackets].",
        "Your password is Tr0ub4dor&3 and your card 4242 4242 4242 4242 is fine.",
        "Write to email@example.com, or to secret@example.org. [email]",
        "ご連絡は help@example.com まで。",
    ],
)
def test_masking_hides_what_redaction_does_and_loses_nothing(text):
    masked, hidden = mask(text)

    assert unmask(masked, hidden) == text
    assert not any(each in masked for each in ["Tr0ub4dor", "4242", "@", "example"])


def test_an_unusable_answer_or_the_kill_switch_leaves_the_thread_as_it_was(desk, ticket, translate):
    desk = translate(desk, "Translate the thread", "One", "Two")
    assert "Not translated: Model's answer unusable" in desk.text

    set_kill_switch(on=True, reason="A test", by="ops")
    assert desk.press("Translate the rest").status == 503
    assert not ticket.messages.exclude(translation="").exists()


def test_an_english_ticket_offers_no_translation(product, customer, staff, signed_in):
    ticket = TicketFactory(product=product, actor=customer, body="My files have stopped syncing.")

    assert "Translate" not in Page.open(signed_in(staff), ticket.get_absolute_url()).text


def test_admin_lists_the_session(desk, ticket, translate, admin, signed_in):
    translate(desk, "Translate the thread", "No sync.")
    session = Session.objects.last()

    for address in ["/admin/agents/session/", f"/admin/agents/session/{session.pk}/change/"]:
        assert "A translation on" in signed_in(admin).get(address).text
