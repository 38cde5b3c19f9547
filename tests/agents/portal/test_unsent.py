"""A chat's ticket draft keeps its edits, takes files, and becomes one ticket."""

import pytest

from tests.agents.chats.chatting import DRAFT, DRAFTING, SOLVE, start
from tests.agents.driving import work
from tests.agents.portal.browsing import page_of
from tests.factories import CategoryFactory
from tests.pages import Page, upload
from tickets.models import Attachment, Ticket

EDITS = {"subject": "My own subject", "body": "My own words", "category": "Files"}


@pytest.fixture
def chat(claude, customer, article, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    CategoryFactory(product=article.product, name="Files")
    claude.script(*DRAFTING)
    return start(customer, article.product)


@pytest.fixture
def chat_page(signed_in, chat):
    return Page.open(signed_in(chat.customer), page_of(chat))


def filed():
    ticket = Ticket.objects.get()
    fields = {
        "subject": ticket.subject,
        "body": ticket.messages.first().body,
        "category": ticket.category.name,
    }
    return fields, [each.name for each in Attachment.objects.all()]


def form_of(chat_page, chat):
    return Page.open(chat_page.client, f"/ask/{chat.pk}/ticket/")


def test_the_draft_takes_an_attachment(chat_page):
    assert chat_page.soup.select("#draft-form[enctype] [type=file]")
    chat_page.press("Send ticket", **EDITS, files=upload())
    assert filed() == (EDITS, ["sync.log"])


@pytest.mark.parametrize("label", ["End chat", "Discard"])
def test_edits_go_on_to_the_new_ticket_form(chat_page, chat, label):
    assert chat_page.press(label, **EDITS, files=upload()).fields("Send")["body"] == [""]
    work()
    form_of(chat_page, chat).press("Open ticket")
    assert filed() == (EDITS, ["sync.log"])


def test_edits_outlast_a_further_message(claude, chat_page):
    chat_page.press("Send ticket", **EDITS | {"subject": ""})
    claude.script(DRAFTING[0], DRAFT | {"body": "Drafted anew"}, DRAFTING[2])
    chat_page.press("Send", body="One more thing")
    work()
    chat_page.reload().press("Send ticket", subject=EDITS["subject"])
    assert filed() == (EDITS, [])


@pytest.mark.parametrize("label", ["Send ticket", "Open ticket"])
def test_a_second_tab_files_nothing_and_loses_nothing(chat_page, chat, label):
    second_tab = chat_page.reload() if label == "Send ticket" else form_of(chat_page, chat)
    first = chat_page.press("Send ticket", **EDITS)

    second = second_tab.press(label, subject=EDITS["subject"], body="Other words", files=upload())

    assert filed() == (EDITS, []) and second.path == first.path
    assert second.fields("Send")["body"] == ["Other words"] and "sync.log" in second.text


def test_a_repeated_reply_is_not_put_back_in_the_box(claude, signed_in, customer, article):
    claude.script(SOLVE)
    chat = start(customer, article.product)
    chat_page = Page.open(signed_in(customer), page_of(chat))
    chat_page.press("Send", body="Still grey")
    assert chat_page.press("Send", body="Still grey").fields("Send")["body"] == [""]
    assert chat.steps.filter(text="Still grey").count() == 1
