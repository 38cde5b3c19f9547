from urllib.parse import urlsplit

import pytest
from django.template.loader import render_to_string
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from support import limits
from tests.factories import CategoryFactory, ProductFactory, TicketFactory
from tickets import actions, pages
from tickets.mail.links import solved_url
from tickets.models import Ticket

NEW = "/tickets/new/"


@pytest.fixture
def ticket(customer, product):
    return TicketFactory(actor=customer, product=product)


@pytest.fixture
def url(ticket):
    return f"/tickets/{ticket.pk}/"


@pytest.fixture
def portal(signed_in, customer):
    return signed_in(customer)


def offer_solution(ticket):
    citation = {"key": "paused", "title": "Syncing is paused", "quote": "Choose Resume."}
    actions.post_ai_message(
        ticket=ticket, body="Press **Resume**.", offers_solution=True, citations=[citation]
    )


def test_the_list_has_only_my_tickets_even_for_staff(portal, signed_in, staff, ticket):
    TicketFactory(subject="Somebody else's")
    assert portal.get("/").context["page"].tickets == [ticket]
    assertContains(signed_in(staff).get("/"), "How can we help?")


def test_the_list_is_paged(portal, customer, ticket, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 1)
    TicketFactory(actor=customer)
    assertContains(portal.get("/"), "?page=2")
    last = portal.get("/?page=2").context["page"]
    assert (last.tickets, last.has_next) == ([ticket], False)


def test_opening_a_ticket(portal, customer, product):
    category = CategoryFactory(product=product)
    response = portal.post(
        NEW, {"product": product.pk, "category": category.pk, "subject": "Hi", "body": "Help"}
    )
    ticket = Ticket.objects.get(requester=customer, category=category, subject="Hi", identity_confirmed=True)
    assertRedirects(response, f"/tickets/{ticket.pk}/")


def test_the_form_asks_for_a_product_only_when_there_is_a_choice(portal):
    assertContains(portal.get(NEW), "not set up yet")
    ProductFactory()
    assertNotContains(portal.get(NEW), "<select")
    ProductFactory()
    assertContains(portal.get(NEW), "Choose a product")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"subject": " "}, "required"),
        ({"subject": "x" * 501}, "the limit is 500"),
        ({"subject": "a\x00"}, "Null characters"),
        ({"product": 10**30}, "Select a valid choice"),
    ],
)
def test_a_refused_ticket_says_why_and_keeps_the_text(portal, product, change, reason):
    response = portal.post(NEW, {"product": product.pk, "subject": "Hi", "body": "My long story"} | change)
    assertContains(response, reason, status_code=400)
    assertContains(response, "My long story", status_code=400)
    assert not Ticket.objects.exists()


def test_another_products_category_is_refused(portal, product):
    fields = {"product": product.pk, "category": CategoryFactory().pk, "subject": "Hi", "body": "Help"}
    assertContains(portal.post(NEW, fields), "is not a category of Sync", status_code=400)


def test_the_ais_answer_arrives_by_polling_with_its_label_and_source(portal, ticket, url):
    working = portal.get(url)
    assertContains(working, "is working on this")
    assertContains(working, "every 1s")
    poll = {"version": working.context["version"]}
    assert portal.get(url, poll).status_code == 204

    offer_solution(ticket)
    update = portal.get(url, poll)
    for part in (">AI<", "<strong>Resume</strong>", "Syncing is paused", "Choose Resume.", "That solved it"):
        assertContains(update, part)
    assertContains(update, "every 5s")
    assertNotContains(update, "<textarea")


def test_a_note_changes_nothing_that_the_customer_gets(portal, ticket, url, staff):
    version, listed = portal.get(url).context["version"], portal.get("/").context["page"].tickets[0]
    actions.add_note(ticket=ticket, actor=staff, body="Between us")
    assert portal.get(url, {"version": version}).status_code == 204
    assert portal.get("/").context["page"].tickets[0].updated_at == listed.updated_at
    assertNotContains(portal.get(url), "Between us")
    assertNotContains(portal.get(url, {"version": "old"}), "Between us")


def test_staff_without_a_name_keep_their_address_private(portal, ticket, url, staff):
    staff.name = ""
    staff.save()
    actions.reply(ticket=ticket, actor=staff, body="On it")
    assertContains(portal.get(url), "On it")
    assertNotContains(portal.get(url), staff.email)


def test_markup_stays_text(portal, customer):
    ticket = TicketFactory(actor=customer, subject="<b>bold</b>", body="<script>go()</script>")
    for page in ("/", f"/tickets/{ticket.pk}/"):
        assertNotContains(portal.get(page), "<b>")
        assertNotContains(portal.get(page), "<script>")


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("reply", ("open", "ai", "")),
        ("person", ("open", "human", "")),
        ("solved", ("resolved", "ai", "customer")),
    ],
)
def test_each_button(portal, ticket, url, action, expected):
    offer_solution(ticket)
    response = portal.post(url, {"action": action, "body": "Typed"}, follow=True)
    ticket.refresh_from_db()
    assert (ticket.status, ticket.handler, ticket.resolved_by) == expected
    was_sent = action == "reply"
    assert ticket.messages.filter(body="Typed").exists() == was_sent
    assert ("Typed</textarea>" in response.text) != was_sent


def test_a_reply_to_a_closed_ticket_leads_to_the_new_one(portal, ticket, url, staff):
    actions.close(ticket=ticket, actor=staff)
    response = portal.post(url, {"action": "reply", "body": "Again"})
    assertRedirects(response, f"/tickets/{ticket.follow_ups.get().pk}/")


def test_the_mailed_link_explains_the_write_limit(client, ticket, monkeypatch):
    monkeypatch.setattr(limits, "CUSTOMER_WRITES_A_MINUTE", 1)
    assertContains(client.post(urlsplit(solved_url(ticket)).path), "writes a minute", status_code=429)


def test_a_refused_reply_keeps_its_text_and_status(portal, url, monkeypatch):
    monkeypatch.setattr(limits, "CUSTOMER_WRITES_A_MINUTE", 1)
    response = portal.post(url, {"action": "reply", "body": "Too soon"})
    assertContains(response, "writes a minute", status_code=429)
    assertContains(response, "Too soon</textarea>", status_code=429)


def test_others_tickets_are_not_found(signed_in, outsider, staff, url):
    for client in (signed_in(outsider), signed_in(staff)):
        assertContains(client.get(url), "Page not found", status_code=404)
        assert client.get(url, {"version": "old"}).status_code == 404
        assert client.post(url, {"action": "solved"}).status_code == 404


def test_the_link_in_a_mail_acts_only_when_confirmed(client, ticket):
    link = urlsplit(solved_url(ticket)).path
    assertContains(client.get(link), "Did that solve it?")
    assert not Ticket.objects.get().is_finished
    assertContains(client.post(link, follow=True), "is resolved")
    assert Ticket.objects.get().resolved_by == "customer"
    assert client.post(link[:-1] + "x/").status_code == 404


def test_an_oversize_post_names_the_limit(portal, url):
    assertContains(portal.post(url, {"action": "reply", "body": "x" * 3_000_000}), "2.5 MB", status_code=400)


def test_an_expired_form_is_explained(url):
    assertContains(Client(enforce_csrf_checks=True).post(url), "form has expired", status_code=403)


def test_the_500_page_needs_no_database():
    assert "Something went wrong" in render_to_string("500.html")


def test_queries_do_not_grow_with_the_thread(portal, ticket, url, staff, django_assert_max_num_queries):
    for _ in range(10):
        actions.reply(ticket=ticket, actor=staff, body="More")
    with django_assert_max_num_queries(6):
        assertContains(portal.get(url), "More", count=10)
