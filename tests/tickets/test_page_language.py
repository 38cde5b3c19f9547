"""Which language a page is in. tests/guards/test_languages.py checks that all of its words are."""

import pytest
from django.test import Client
from django.utils import translation
from pytest_django.asserts import assertContains, assertNotContains

from tests import widget
from tests.pages import Page
from tests.translations import MADE_UP, made_up_language, widened
from tickets import actions
from tickets.mail.links import rating_url, solved_url
from tickets.models import Ticket

pytestmark = pytest.mark.django_db

SIGN_IN = "/accounts/login/code/"
GERMAN = {"Accept-Language": "de-AT,de;q=0.9,en;q=0.5"}


def language_of(response):
    assert f'<html lang="{response["Content-Language"]}"' in response.text
    return response["Content-Language"]


def in_language(ticket, language):
    Ticket.objects.filter(pk=ticket.pk).update(language=language)
    return f"/tickets/{ticket.pk}/"


@pytest.mark.parametrize(
    ("header", "language"),
    [("", "en"), ("pt-BR", "pt"), ("nl,fr;q=0.8,en;q=0.5", "fr"), ("nl", "en"), ("../de;;", "en")],
)
def test_a_page_follows_the_browser(client, header, language):
    page = client.get(SIGN_IN, headers={"Accept-Language": header})
    assert language_of(page) == language
    assert {"Accept-Language", "Cookie"} <= set(page["Vary"].split(", "))


def test_the_switch_overrules_the_browser_and_is_remembered():
    browser = Client(headers=GERMAN)
    switch = Page.open(browser, "/tickets/new/").soup.select_one(".languages")
    assert switch.a.text == "English"
    link = switch.find("a", string="Français")["href"]
    assert link == "?next=%2Ftickets%2Fnew%2F&lang=fr"
    chosen = browser.get(SIGN_IN + link)
    assert language_of(chosen) == language_of(browser.get(SIGN_IN)) == "fr"
    assert "private" in chosen["Cache-Control"]


@pytest.mark.parametrize("value", ["", "nl", "de%0d%0aSet-Cookie:a=b", "de" * 600, "%ff"])
def test_a_language_that_we_lack_changes_nothing(client, value):
    client.get(f"{SIGN_IN}?lang=ES")
    assert language_of(client.get(f"{SIGN_IN}?lang={value}")) == "es"
    assert client.cookies["language"].value == "es"


def test_signing_in_does_not_come_back_to_an_earlier_choice(client):
    assert client.get("/tickets/new/?lang=de").url == f"{SIGN_IN}?next=/tickets/new/"
    assert language_of(client.get(SIGN_IN)) == "de"


@pytest.mark.parametrize("language", ["de", "es", "fr", "ja", "pt"])
def test_the_words_of_the_sign_in_library_are_translated_too(client, mailoutbox, language):
    client.post(f"{SIGN_IN}?lang={language}", {"email": "pat@example.com"})
    assert mailoutbox[0].message()["Content-Language"] == language
    refused = Page(client, client.post(f"{SIGN_IN}confirm/", {"code": "wrong"}))
    assert refused.soup.select_one(".errorlist").text not in ("", "Incorrect code.")


@pytest.mark.parametrize(("own", "shown"), [("ja", "ja"), ("pt-br", "pt"), ("nl", "en"), ("", "de")])
def test_a_ticket_s_pages_are_in_its_language_if_that_is_known(signed_in, ticket, own, shown):
    url, browser = in_language(ticket, own), signed_in(ticket.requester)
    for address in (url, f"{url}rating/", rating_url(ticket), solved_url(ticket)):
        assert language_of(browser.get(address, headers=GERMAN)) == shown
    assert browser.get(f"{url}?version=old", headers=GERMAN)["Content-Language"] == shown
    assert language_of(browser.post(url, {"action": "reply"}, headers=GERMAN)) == shown
    assert ("Français" in browser.get(rating_url(ticket)).text) == (own == "")


def test_the_banner_that_customers_see_is_translated(client):
    with made_up_language():
        assertContains(client.get(f"{SIGN_IN}?lang={MADE_UP}"), widened("The local reasoner is in use"))


def test_a_language_ends_with_its_request(signed_in, ticket):
    signed_in(ticket.requester).get(in_language(ticket, "ja"), headers=GERMAN)
    assert translation.get_language() == "en"


@pytest.mark.parametrize("url", ["/desk/", "/desk/nothing/", "/admin/", "/accounts/two-factor/"])
def test_the_team_s_pages_are_english_whatever_is_asked(signed_in, admin, url):
    browser = signed_in(admin)
    browser.get("/?lang=fr")
    with translation.override("ja"):
        page = browser.get(f"{url}?lang=de", headers=GERMAN, follow=True)
    assert language_of(page) == "en"
    assertNotContains(page, "Français", status_code=page.status_code)


def test_the_api_refuses_in_english(api, ticket):
    in_language(ticket, "de")
    refused = api(ticket.requester).post(
        f"/api/tickets/{ticket.pk}/messages", {"body": "x" * 100_001}, headers=GERMAN
    )
    assertContains(refused, "100,001 characters; the limit is 100,000", status_code=400)


def test_a_count_is_written_as_the_language_does_but_an_id_is_not(signed_in, product, customer):
    ticket = Ticket.objects.create(
        pk=1234567, product=product, requester=customer, subject="Grau", identity_confirmed=True
    )
    actions.write_as_customer(ticket=ticket, actor=customer, body="Hallo", channel="portal")
    page = signed_in(customer).post(in_language(ticket, "de"), {"action": "reply", "body": "x" * 100_001})
    assert "100.001" in page.text
    assert "#1234567" in page.text and "234.567" not in page.text


def test_the_widget_follows_its_visit_and_then_the_browser(product):
    for asked, shown in [("fr-CA", "fr"), ("nl", "de"), (None, "de")]:
        page = widget.customer(product, language=asked).get("/tickets/new/", headers=GERMAN)
        assert page["Content-Language"] == shown
        assertNotContains(page, "Français")


def test_the_widget_s_frame_neither_reads_nor_sets_the_cookie(client, product):
    widget.switch_on(product)
    client.cookies["language"] = "es"
    assert client.get("/widget/sync/", headers=GERMAN)["Content-Language"] == "de"
    frame = client.get("/widget/sync/?lang=ja")
    assert (frame["Content-Language"], list(frame.cookies)) == ("ja", [])


@pytest.mark.parametrize(("page", "language"), [("fr", "fr"), ("en", "")])
def test_a_ticket_too_short_to_tell_takes_the_page_s_language(signed_in, customer, product, page, language):
    signed_in(customer).post(
        f"/tickets/new/?lang={page}", {"product": product.pk, "subject": "503", "body": "503"}
    )
    assert Ticket.objects.get().language == language
