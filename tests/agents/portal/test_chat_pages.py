"""The Ask box, its answer and the chat page, through HTTP."""

import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from agents.models import Chat
from agents.runner.kill_switch import end_sessions_if_killed, set_kill_switch
from policies.models import AskSettings, KillSwitch
from support import limits
from support.models import Product
from tests.agents.chats import test_web_search as web
from tests.agents.chats.chatting import CITED, DRAFT, DRAFTING, QUESTION, SOLVE, choose, start
from tests.agents.chats.test_answers import ANSWER, routed
from tests.agents.driving import handed_off, proposal, said_by_ai, work
from tests.agents.portal.browsing import ask, chat_at, get_help, page_of, press
from tests.factories import CategoryFactory, ProductFactory, TicketFactory
from tests.scripted_api import error
from tickets import actions as desk
from tickets.models import Ticket

GET_HELP = "Get help with this"
UNSURE = ANSWER | {"confidence": 0.5}
EDITS = {"subject": "My own subject", "body": "My own words"}
MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def offered(claude, customer, article):
    claude.script(SOLVE)
    return start(customer, article.product)


@pytest.fixture
def drafted(claude, customer, article):
    CategoryFactory(product=article.product, name="Files")
    claude.script(DRAFTING[0], DRAFT | {"category": "Files"}, DRAFTING[2])
    return start(customer, article.product)


def kill():
    set_kill_switch(on=True, reason="", by="a test")
    end_sessions_if_killed()


def test_the_box_asks_for_a_product_only_when_there_is_a_choice(portal):
    assertContains(portal.get("/"), "not set up yet")
    ProductFactory()
    assertNotContains(portal.get("/"), "<select")
    ProductFactory()
    assertContains(portal.get("/"), "Choose a product")
    assertContains(portal.post("/ask/", {"question": "Kept"}), "Kept</textarea>", status_code=400)


@pytest.mark.parametrize(
    ("question", "why"),
    [
        (" ", "is empty"),
        ("a\0b", "Null characters"),
        ("a" * (limits.MESSAGE_CHARACTERS + 1), "limit is 100,000"),
    ],
    ids=["empty", "nul", "long"],
)
def test_a_refused_question_is_explained_and_kept(portal, product, question, why):
    page = portal.post("/ask/", {"product": product.pk, "question": question})
    assertContains(page, why, status_code=400)
    assert f"{question}</textarea>" in page.text and not Chat.objects.exists()


def test_an_answer_arrives_live_with_a_link_to_its_source(claude, portal, article):
    url = portal.post("/ask/", {"product": article.product_id, "question": f"{QUESTION} {MARKUP}"}).url
    waiting = portal.get(url)
    assert "Reading your message" in waiting.text and "Open a ticket" in waiting.text
    assert (
        GET_HELP not in waiting.text and "could not find" not in waiting.text and MARKUP not in waiting.text
    )
    poll = {"version": waiting.context["version"]}
    assert portal.get(url, poll).status_code == 204
    assert portal.post(url).status_code == 409

    claude.script(ANSWER)
    work()
    update = portal.get(url, poll).text
    assert ANSWER["answer"] in update and 'href="/help/sync/article/?key=sync_paused"' in update
    assert GET_HELP not in update and "hx-get" not in update and "<textarea" not in update
    assert portal.post(url).status_code == 409


def test_help_is_offered_when_the_answer_is_unsure_and_starts_one_chat(claude, portal, article):
    claude.script(UNSURE, SOLVE)
    url = ask(portal, article.product)
    page = portal.get(url).text
    assert GET_HELP in page and "not sure" in page
    chat = get_help(portal, url)
    assert (chat.session.agent, chat.session.trigger) == ("helpdesk", "kb_unresolved")
    assertRedirects(portal.post(url), page_of(chat))
    assertContains(portal.get("/"), page_of(chat))


def test_help_is_offered_when_the_router_says_so(claude, portal, article):
    AskSettings(router_enabled=True).save()
    claude.script(routed(), ANSWER, *DRAFTING)
    url = ask(portal, article.product)
    assertContains(portal.get(url), GET_HELP)
    assert get_help(portal, url).session.trigger == "llm_router"


def test_a_dead_provider_is_not_passed_off_as_a_missing_article(claude, portal, article):
    claude.script(error(401, "authentication_error"))
    page = portal.get(ask(portal, article.product)).text
    assert "cannot answer just now" in page and "could not find" not in page and GET_HELP in page


@pytest.mark.parametrize("stopped", ["disabled", "off", "killed"])
def test_without_the_agent_the_button_gives_a_draft_to_file(claude, portal, article, settings, stopped):
    claude.script(UNSURE, DRAFT)
    answer = ask(portal, article.product)
    settings.HELPDESK_AGENT_ENABLED = stopped != "disabled"
    Product.objects.update(mode="off" if stopped == "off" else "live")
    KillSwitch(on=stopped == "killed").save()
    url = portal.post(answer).url
    first = portal.get(url)
    work()
    update = portal.get(url, {"version": first.context["version"]})
    if stopped == "disabled":
        assert "is drafting" in first.text and DRAFT["subject"] in update.text and "hx-get" not in update.text
    else:
        assert "hx-get" not in first.text and update.status_code == 204
    assertContains(portal.get(url), f'value="{DRAFT["subject"] if stopped == "disabled" else QUESTION}"')
    assert not chat_at(url).is_conversation and not Ticket.objects.exists()

    sent = portal.post(url, {"product": article.product_id, **EDITS})
    assertRedirects(sent, f"/tickets/{Ticket.objects.get(subject=EDITS['subject']).pk}/")


def test_only_its_customer_reaches_a_chat(claude, portal, offered, signed_in, outsider, admin):
    claude.script(ANSWER)
    answer = ask(portal, offered.product)
    for url in [answer, f"{answer}ticket/", page_of(offered), f"/ask/{offered.pk}/ticket/"]:
        assert portal.get(url).status_code == 200
        assert Client().get(url).url.startswith("/accounts/login/")
        for other in map(signed_in, (outsider, admin)):
            assert (other.get(url).status_code, other.post(url, {"action": "end"}).status_code) == (404, 404)
    assertNotContains(signed_in(outsider).get("/"), QUESTION)
    assert portal.get(f"/ask/{offered.pk}/").status_code == 404
    assert portal.get(page_of(chat_at(answer))).status_code == 404


def test_a_number_that_nothing_could_have_is_not_found(portal):
    for url in ["/chats/{}/", "/ask/{}/", "/ask/{}/ticket/", "/tickets/{}/chat/"]:
        assert portal.get(url.format("9" * 30)).status_code == 404


def test_a_chat_shows_its_activity_and_never_its_workings(portal, offered):
    offered.steps.create(kind="result", text="Hidden text", data={"error": "Hidden error"})
    offered.steps.create(kind="activity", text="Searching our articles", data={"query": "Hidden query"})
    Chat.objects.update(waiting_for="", prompt_id=None)
    page = portal.get(page_of(offered)).text
    assert "Searching our articles" in page and "hx-get" in page and "End chat" in page
    assert "Hidden" not in page and "That solved it" not in page


def test_that_solved_it_ends_the_chat_and_keeps_unsent_text(portal, offered):
    assertContains(portal.get(page_of(offered)), "That did not help")
    press(portal, offered, "yes", body="Half a sente")
    page = portal.get(page_of(offered)).text
    assert offered.outcome == "resolved_by_agent"
    assert "Half a sente</textarea>" in page and "End chat" not in page
    assertNotContains(portal.get("/"), page_of(offered))


def test_what_is_typed_goes_with_that_did_not_help(claude, portal, offered):
    claude.script(*DRAFTING)
    press(portal, offered, "no", body="There is no tray menu")
    assert offered.steps.filter(kind="customer").last().text == "There is no tray menu"
    assert offered.waiting_for == "confirm"


@pytest.mark.parametrize(
    ("fields", "status", "why"),
    [
        ({"action": "yes", "prompt": 0}, 409, "has moved on"),
        ({"action": "reply", "prompt": 0}, 409, "has moved on"),
        ({"action": "reply", "prompt": "x"}, 400, "form is incomplete"),
        ({"action": "file"}, 400, "not something you can do"),
    ],
)
def test_a_stale_or_broken_press_is_explained_and_keeps_the_text(portal, offered, fields, status, why):
    page = press(portal, offered, body="Kept", **fields)
    assertContains(page, why, status_code=status)
    assert "Kept</textarea>" in page.text and offered.waiting_for == "feedback"


def test_consent_comes_before_a_search_whose_sources_are_marked(claude, portal, customer, article):
    AskSettings(web_search=True).save()
    cited = [{"article_key": "web:1", "quote": web.SAID}, *CITED]
    from_both = SOLVE | {"citations": cited, "reply": f"{web.SAID} {SOLVE['reply']}"}
    claude.script(web.SEARCH, web.searched(web.USE, web.FOUND, web.citing()), from_both)
    chat = start(customer, article.product)
    assertContains(portal.get(page_of(chat)), "Do not search")
    press(portal, chat, "yes")
    page = portal.get(page_of(chat))
    assertContains(page, f'From the web</span> <a href="{web.URL}"', count=1)
    assertContains(page, "/article/?key=", count=1)


def test_a_known_issue_is_linked_by_its_public_title_alone(claude, portal, customer, article, staff):
    issue = TicketFactory(product=article.product, subject="Private subject")
    desk.take(ticket=issue, actor=staff)
    desk.publish(ticket=issue, actor=staff, title="Files stopped syncing, tray icon grey")
    claude.script(choose("search_dups"))
    chat = start(customer, article.product)
    assertContains(portal.get(page_of(chat)), "No, mine is different")
    press(portal, chat, "yes")
    assert chat.outcome == "linked"
    for page in (portal.get(page_of(chat)).text, portal.get("/").text):
        assert issue.public_title in page
        assert "Private subject" not in page and f"/tickets/{issue.pk}/" not in page
    assert portal.get(f"/tickets/{issue.pk}/chat/").status_code == 404


def test_only_send_ticket_files_the_edited_draft_and_only_once(portal, drafted, settings):
    settings.REASONER = "local"  # for the ticket's own session
    page = portal.get(page_of(drafted)).text
    assert f'value="{DRAFT["subject"]}"' in page and 'value="Files" selected' in page and "hx-get" not in page
    assert press(portal, drafted, "yes").status_code == 400 and not Ticket.objects.exists()
    for _ in range(2):
        sent = press(portal, drafted, "confirm", category="", **EDITS)
        ticket = Ticket.objects.get(subject=EDITS["subject"], category=None)
        assertRedirects(sent, f"/tickets/{ticket.pk}/")
    assert ticket.messages.first().body == EDITS["body"]
    assertRedirects(portal.get(f"/ask/{drafted.pk}/ticket/"), sent.url)


@pytest.mark.parametrize("fault", [{"subject": ""}, {"subject": "a" * 501}, {"category": "Gone"}])
def test_a_refused_draft_keeps_its_edits(portal, drafted, fault):
    page = press(portal, drafted, "confirm", **EDITS | fault)
    assertContains(page, "My own words</textarea>", status_code=400)
    assert "Send ticket" in page.text and not Ticket.objects.exists()


def test_edits_outlive_a_chat_that_was_killed_meanwhile(portal, drafted):
    kill()
    page = press(portal, drafted, "confirm", **EDITS)
    assertContains(page, "My own words</textarea>", status_code=503)
    assert f'action="/ask/{drafted.pk}/ticket/"' in page.text and not Ticket.objects.exists()


@pytest.mark.parametrize("action", ["discard", "end"])
def test_an_ended_chats_draft_goes_to_the_new_ticket_form(portal, drafted, action):
    press(portal, drafted, action)
    assert drafted.outcome == "aborted" and not Ticket.objects.exists()
    url = f"/ask/{drafted.pk}/ticket/"
    assertContains(portal.get(page_of(drafted)), url)
    page = portal.get(url).text
    assert f"{DRAFT['body']}</textarea>" in page and "selected>Files" in page


@pytest.mark.parametrize("outcome", ["filed", "aborted", "answered"])
def test_a_ticket_from_the_form_carries_what_its_customer_was_told(
    claude, portal, customer, article, outcome
):
    claude.script(ANSWER if outcome == "answered" else SOLVE, proposal())
    product = article.product
    chat = chat_at(ask(portal, product)) if outcome == "answered" else start(customer, product)
    if outcome == "aborted":
        press(portal, chat, "end")
    url, fields = f"/ask/{chat.pk}/ticket/", {"product": product.pk, **EDITS}
    assert portal.post(url, fields | {"subject": "a" * 501}).status_code == 400
    assert not Chat.objects.filter(outcome="filed").exists()

    sent = portal.post(url, fields)
    work()

    chat.refresh_from_db()
    assert (chat.outcome, said_by_ai(chat.ticket)) == (outcome, [])
    assert handed_off(chat.ticket) == "solutions_exhausted"
    assertContains(portal.get(f"{sent.url}chat/"), SOLVE["reply"], count=1)
    assertContains(
        portal.get(page_of(chat) if chat.is_conversation else f"/ask/{chat.pk}/"), SOLVE["reply"], 1
    )
    assertRedirects(portal.get(url), sent.url)
    assertNotContains(portal.get("/"), "Your open chats")


def test_the_ticket_shows_its_chat_to_staff_and_its_customer(portal, drafted, signed_in, staff, outsider):
    portal.post(page_of(drafted), {"action": "confirm", **EDITS})
    ticket, plain = Ticket.objects.get(), TicketFactory(actor=drafted.customer)
    url = f"/tickets/{ticket.pk}/chat/"
    for browser, pages in [(portal, "/tickets/{}/"), (signed_in(staff), "/desk/tickets/{}/")]:
        assertContains(browser.get(pages.format(ticket.pk)), url)
        assertNotContains(browser.get(pages.format(plain.pk)), "/chat/")
        assertContains(browser.get(url), QUESTION)
        folded = browser.get(url, headers={"HX-Request": "true"}).text
        assert QUESTION in folded and "<html" not in folded
    assert signed_in(outsider).get(url).status_code == 404


def test_queries_do_not_grow_with_the_chat(portal, offered, django_assert_max_num_queries):
    for _ in range(10):
        offered.steps.create(kind="customer", text="Once more")
    with django_assert_max_num_queries(6):  # One is for the cited article.
        assertContains(portal.get(page_of(offered)), "Once more", count=10)
