"""Ask, from the question to each way that a chat can end. The words are those of the demo's guide."""

import re

import pytest
from playwright.sync_api import expect

from agents.demo.sample import KNOWN_ISSUE
from agents.demo.stories import SUGGESTIONS
from tests.browser.steps import press, sign_in


@pytest.fixture(scope="module")
def asker(long_visit, site):
    """A customer of their own, so that no other test's ticket is offered as a duplicate."""
    asker = long_visit()
    sign_in(asker, "asker@example.com", mail_folder=site.folder / "data/demo/mail")
    return asker


def ask(asker, question):
    asker.goto("/")
    asker.get_by_label("Your question").fill(question)
    press(asker, "Ask")


def start_chat(asker, outcome):
    ask(asker, SUGGESTIONS[outcome].question)
    press(asker, "Get help with this")
    asker.wait_for_url(re.compile("/chats/"))


def reply(asker, words):
    asker.get_by_label("Your reply").fill(words)
    press(asker, "Send")


def test_an_answer_leads_to_its_article(asker):
    ask(asker, "How do I share a folder with someone?")
    expect(asker.locator(".from-ai")).to_contain_text("Copy link")
    expect(asker.get_by_role("button", name="Get help with this")).to_have_count(0)
    expect(asker.locator("time[data-local]")).to_have_count(0)
    asker.locator("figcaption a").click()
    expect(asker.get_by_role("heading", level=1)).to_contain_text("Share a file")


def test_a_chat_resumes_after_a_restart_and_is_solved(asker, site):
    start_chat(asker, "resolved_by_agent")
    expect(asker.get_by_text("Waiting for you")).to_be_visible()
    site.restart()
    asker.goto("/")
    asker.get_by_role("link", name=SUGGESTIONS["resolved_by_agent"].question).click()
    reply(asker, "How do I share a folder with someone?")
    expect(asker.locator(".from-ai").last).to_contain_text("Copy link")
    press(asker, "That solved it")
    expect(asker.get_by_text("Solved", exact=True)).to_be_visible()
    expect(asker.get_by_label("Your reply")).to_be_hidden()


def test_a_chat_is_linked_to_a_known_issue(asker):
    start_chat(asker, "linked")
    press(asker, "Yes, that is my problem")
    expect(asker.get_by_text("Linked", exact=True)).to_be_visible()
    asker.get_by_role("link", name="Back to the front page").click()
    expect(asker.get_by_role("listitem").filter(has_text=KNOWN_ISSUE)).to_contain_text("We will email you")


def test_a_discarded_draft_opens_no_ticket(asker):
    start_chat(asker, "aborted")
    press(asker, "Discard")
    expect(asker.locator(".from-system")).to_contain_text("No ticket was opened")
    asker.get_by_role("link", name="Open a ticket from the draft").click()
    expect(asker.get_by_label("Subject")).to_have_value(SUGGESTIONS["aborted"].question)


def test_a_filed_chats_ticket_does_not_repeat_its_suggestion(asker, visit):
    start_chat(asker, "filed")
    reply(asker, "I forgot my password")
    expect(asker.get_by_role("button", name="That solved it")).to_be_visible()
    suggestion = asker.locator(".from-ai .prose li").first.inner_text()
    press(asker, "That did not help")
    asker.get_by_label("Subject").fill("I forgot my password")
    press(asker, "Send ticket")
    expect(asker.get_by_role("heading", name="I forgot my password")).to_be_visible()
    expect(asker.get_by_text(re.compile("^(With our team|Waiting for you)$"))).to_be_visible()
    expect(asker.locator("#thread")).not_to_contain_text(suggestion)

    desk = visit("staff")
    desk.goto(asker.url.replace("/tickets/", "/desk/tickets/"))
    desk.get_by_text("The chat before this ticket").click()
    expect(desk.locator("#filed-chat")).to_contain_text(suggestion)
    expect(desk.locator("#filed-chat summary")).to_be_in_viewport()
