"""From Ask or a chat to a ticket, in any language, with nothing asked or advised twice."""

import pytest

from agents.chats import notices
from agents.models import Chat
from tests import widget
from tests.agents.chats.chatting import CITED, QUESTION, SOLVE, choose, confirm, resume, start
from tests.agents.driving import handed_off, proposal, said_by_ai, work
from tests.agents.fixing import ACCEPTING
from tests.agents.portal.browsing import ask, chat_at, get_help, offer_on, press, send
from tests.scripted_api import sections
from tickets.models import Ticket

GERMAN = "Meine Dateien werden nicht mehr abgeglichen, und das Symbol ist grau."
ANSWER = {"citations": CITED, "confidence": 0.9, "answer": "Choose Resume in the tray menu."}
NO_ANSWER = {"citations": [], "confidence": 0.1, "answer": ""}

pytestmark = pytest.mark.usefixtures("article")


def shown(request):
    return [each["article_key"] for each in sections(request)["knowledge_base_data"]]


@pytest.mark.parametrize("add", ["add_runbook", "add_check"])
def test_ask_offers_a_ticket_that_one_press_sends(claude, portal, product, sync, add):
    getattr(sync, add)()
    claude.script(ANSWER, proposal())
    url = ask(portal, product)
    assert "Get help with this" not in portal.get(url).text
    form = offer_on(portal, url)
    first, second = send(portal, form), send(portal, form)

    ticket = Ticket.objects.get()
    assert first.url == second.url == f"/tickets/{ticket.pk}/"
    assert ticket.messages.earliest("id").body == QUESTION
    # Ask's answer was not tried, so the ticket may give it.
    assert said_by_ai(ticket)[-1].endswith("Is the icon grey?" if add == "add_runbook" else ANSWER["answer"])
    assert offer_on(portal, url) is None


def test_a_runbook_that_is_off_or_an_unlikely_article_offers_no_ticket(claude, portal, product, sync):
    sync.add_runbook()
    claude.script(ANSWER | {"confidence": 0.1}, ANSWER)
    assert offer_on(portal, ask(portal, product)) is None
    product.runbooks.update(enabled=False)
    assert offer_on(portal, ask(portal, product)) is None


def test_the_model_may_say_that_it_needs_the_account(claude, portal, product, sync):
    relink = sync.add_relink()
    claude.script(NO_ANSWER | {"needs_account": True}, proposal())
    url = ask(portal, product)
    assert sections(claude.requests[0])["tools_on_a_ticket"] == [relink.description]
    assert portal.get(url).text.count(str(notices.NEEDS_ACCOUNT())) == 1
    form = offer_on(portal, url)
    assert send(portal, form).url == send(portal, form).url
    assert Ticket.objects.count() == 1


def test_a_stranger_is_led_to_the_form_that_takes_an_address(product, sync):
    sync.add_runbook()
    widget.switch_on(product)
    frame = widget.stranger(product)
    form = offer_on(frame, ask(frame, product))
    assert not form.select("button")
    assert 'name="email"' in frame.get(form.a["href"]).text


def test_a_runbook_does_not_ask_what_was_said_in_ask(portal, product, sync):
    sync.add_runbook(ACCEPTING)
    form = offer_on(portal, ask(portal, product))
    portal.post(
        form["action"], {"product": product.pk, "subject": "Sync", "body": "My files stopped syncing."}
    )
    work()
    assert said_by_ai(Ticket.objects.get())[-1].endswith("Choose *Resume*.")


@pytest.mark.parametrize("choice", [SOLVE, choose("clarify"), choose("offer_ticket")])
def test_a_chat_offers_the_ticket_in_place_of_advice_or_a_question(claude, customer, product, sync, choice):
    sync.add_runbook()
    claude.script(choice)
    chat = start(customer, product)
    assert (chat.waiting_for, chat.draft["body"]) == ("confirm", QUESTION)
    assert chat.steps.last().text == str(notices.DRAFT_FOR_ACCOUNT())
    assert not Ticket.objects.exists()

    claude.script(SOLVE)
    assert resume(chat, text="I would rather try by myself.").waiting_for == "feedback"


def test_an_answer_in_the_chat_is_not_asked_for_on_the_ticket(claude, portal, product, sync):
    sync.add_runbook(ACCEPTING)
    said = "The tray icon is grey, and my files stopped syncing."
    claude.script(NO_ANSWER, choose("clarify"), {"question": "What do you see?"}, SOLVE)
    claude.script(proposal(earlier_answers=[{"number": 1, "quote": said, "answer": "yes"}]))
    chat = get_help(
        portal, ask(portal, product, "Something is wrong with the thing on the menu since Monday")
    )
    press(portal, chat, "reply", body=said)
    press(portal, chat, "confirm", subject="Not syncing", body="See the chat.")
    assert said_by_ai(chat.ticket) == ["Choose *Resume*."]


@pytest.mark.parametrize(
    ("advice", "is_given"),
    [
        ("Please open the tray menu, then choose Resume.", False),
        ("Reinstall the desktop app from scratch.", True),
    ],
)
def test_advice_that_failed_in_the_chat_is_not_given_in_other_words(
    claude, customer, product, advice, is_given
):
    claude.script(SOLVE, choose("offer_ticket"), proposal(reply=advice))
    ticket = confirm(resume(start(customer, product), accept=False))
    work()
    assert said_by_ai(ticket) == ([advice] if is_given else [])
    assert is_given or handed_off(ticket) == "solutions_exhausted"


@pytest.mark.parametrize(
    ("question", "page", "language"),
    [(GERMAN, "fr", "de"), (QUESTION, "de", "en"), ("Sync?", "fr", "fr"), ("Sync?", "en", "")],
)
def test_the_text_gives_the_language_and_else_the_page(portal, product, question, page, language):
    fields = {"product": product.pk, "question": question}
    url = portal.post("/ask/", fields, headers={"Accept-Language": page}).url
    assert chat_at(url).language == language


def test_the_language_goes_on_to_the_chat_and_the_ticket(claude, portal, product):
    claude.script(NO_ANSWER, choose("offer_ticket"), proposal())
    fields = {"product": product.pk, "question": "Tray?"}
    url = portal.post("/ask/", fields, headers={"Accept-Language": "fr"}).url
    work()
    chat = get_help(portal, url)
    press(portal, chat, "confirm", subject="Tray", body="Tray?")
    assert (chat.language, chat.ticket.language) == ("fr", "fr")


def test_ask_and_the_chat_find_the_english_article(claude, portal, product):
    claude.in_english = {GERMAN: QUESTION}
    claude.script(ANSWER | {"confidence": 0.6}, choose("search_dups"), SOLVE)
    chat = get_help(portal, ask(portal, product, GERMAN))
    assert chat.waiting_for == "feedback"
    assert [shown(request) for request in claude.requests] == [["sync_paused"]] * 3
    assert claude.restated == [[GERMAN], [GERMAN]]


def test_the_model_restates_a_question_that_is_too_short_to_tell_once(claude, portal, product):
    wish = {"search_query": "grey tray icon"}
    claude.script(NO_ANSWER | wish, ANSWER | wish)
    assert chat_at(ask(portal, product, "Icon grau")).result["metadata"]["kb_resolved"]
    assert [sections(request)["may_search"] for request in claude.requests] == [True, False]


def test_an_english_question_takes_one_call(claude, portal, product):
    claude.script(ANSWER | {"search_query": "tray"})
    ask(portal, product)
    assert Chat.objects.get().session.model_calls.count() == 1
