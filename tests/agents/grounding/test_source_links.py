"""A cited article links to its page wherever a customer sees it."""

import re

import pytest

from agents.models import Chat
from tests.agents.api.calling import ASKED
from tests.agents.chats import chatting
from tests.agents.chats.test_answers import ANSWER
from tests.tickets.mail.letters import letter, parsed, text_of
from tickets import actions
from tickets.mail import inbox, outbox
from tickets.models import Ticket

PAGE = "/help/sync/article/?key=sync_paused"
CITED = {"key": "sync_paused", "title": "Syncing is paused", "quote": "Choose Resume in the tray."}
LOOKED_UP = {"key": "look_up:status", "title": "Your account", "quote": "paused"}


@pytest.fixture
def url(settings):
    return settings.SITE_URL + PAGE


@pytest.fixture
def cited(ticket):
    actions.post_ai_message(ticket=ticket, body="Please resume it.", citations=[CITED, LOOKED_UP])
    return ticket


def mailed(mailoutbox):
    outbox.send_due()
    return parsed(mailoutbox[-1].message().as_bytes())


def sources(page):
    return re.search(r'<div class="sources">.*?</div>', page.text, re.DOTALL)[0]


def help_urls(client, ticket):
    [*_, message] = client.get(f"/api/tickets/{ticket.pk}/messages").json()["results"]
    return [each["help_url"] for each in message["citations"]]


def test_a_ticket_links_an_article_and_no_look_up(cited, customer, signed_in, api, mailoutbox, url):
    shown = sources(signed_in(customer).get(f"/tickets/{cited.pk}/"))
    assert re.findall(r'href="(.*?)"', shown) == [PAGE] and "<details" not in shown
    assert help_urls(api(customer), cited) == [url, None]
    mail = mailed(mailoutbox)
    assert f"Source: Syncing is paused <{url}>\nSource: Your account\n" in text_of(mail)
    assert f'<a href="{url}">Syncing is paused</a>' in mail.get_body(["html"]).get_content()


def test_a_link_follows_a_new_key_and_goes_with_a_hidden_article(
    cited, article, customer, signed_in, api, url
):
    article.key = "resumed"
    article.save()
    assert help_urls(api(customer), cited) == [url.replace("sync_paused", "resumed"), None]
    article.audience = "staff"
    article.save()
    assert help_urls(api(customer), cited) == [None, None]
    assert "href" not in sources(signed_in(customer).get(f"/tickets/{cited.pk}/"))


@pytest.mark.parametrize("part", ["plain", "html"])
@pytest.mark.parametrize("language", ["en", "de"])
def test_the_link_is_not_taken_for_the_customers_words_in_a_reply(cited, mailoutbox, part, language):
    Ticket.objects.update(language=language)
    ours = mailed(mailoutbox)
    reply = f"It is still paused.{'<br><br>' if part == 'html' else chr(10) * 2}"
    reply += ours.get_body([part]).get_content()  # with no mark of a quote
    headers = {"From": ours["To"], "In_Reply_To": ours["Message-ID"]}
    raw = letter(reply, html=reply if part == "html" else None, **headers)
    assert inbox.receive(product=cited.product, raw=raw)[0].message.body == "It is still paused."


@pytest.mark.parametrize(
    ("conversation", "locale", "folded_as"),
    [("de", "en", "en"), ("de", "", "en"), ("en", "de", "de"), ("pt-br", "pt", None), ("", "de", None)],
)
def test_a_quote_in_another_language_is_folded(
    cited, article, customer, signed_in, conversation, locale, folded_as
):
    Ticket.objects.update(language=conversation)
    article.locale = locale
    article.save()
    shown = sources(signed_in(customer).get(f"/tickets/{cited.pk}/"))
    folded = re.findall(r'<details>.*?<blockquote[^>]* lang="(.*?)"', shown, re.DOTALL)
    assert folded == ([folded_as] if folded_as else [])
    assert PAGE in shown.partition("<details>")[0] and CITED["quote"] in shown


@pytest.mark.parametrize("part", ["plain", "html"])
def test_a_german_customer_gets_no_english_title_unasked(
    cited, article, customer, staff, signed_in, mailoutbox, part
):
    Ticket.objects.update(language="de")
    unfolded = re.sub(
        "(?s)<details>.*?</details>", "", sources(signed_in(customer).get(f"/tickets/{cited.pk}/"))
    )
    mail = mailed(mailoutbox)

    for shown in [unfolded, mail.get_body([part]).get_content()]:
        assert "Hilfeartikel in einer anderen Sprache" in shown and "Unsere Daten" in shown
        assert not any(each["title"] in shown for each in cited.messages.last().citations)
    assert f">{CITED['title']}</a>" in signed_in(staff).get(cited.get_absolute_url()).text


def test_ask_and_a_chat_link_their_sources(claude, ann, customer, signed_in, url):
    claude.script(chatting.SOLVE, ANSWER)
    chat, answer = ann.start(), ann.post("ask", ASKED).json()
    assert [each["citations"][0]["help_url"] for each in (answer, chat["prompt"])] == [url, url]

    Chat.objects.update(language="de")
    shown = sources(signed_in(customer).get(f"/chats/{chat['session_id']}/"))
    assert f'href="{PAGE}"' in shown and "<details>" in shown
