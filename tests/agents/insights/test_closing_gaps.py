"""When a knowledge gap closes, and dismissing one."""

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from agents.insights.gaps.actions import set_dismissed
from agents.insights.gaps.edits import additions, bear_on
from knowledge import embedding
from knowledge.actions import set_status
from knowledge.embedding import get_embedder
from knowledge.retrieval import retrieve
from policies.models import ConfidencePolicy
from support.errors import Forbidden
from tests.agents.driving import proposal, work, write
from tests.agents.insights.test_gaps import INVOICES, PRINTERS, grouped, unanswered
from tests.factories import ArticleFactory, ProductFactory
from tickets import actions
from tickets.models import Event
from tickets.records.erasing import erase_customer

ANSWER = {"title": "Find your VAT invoice", "body": "Each VAT invoice is under Billing."}
BOTH = [sorted(INVOICES), PRINTERS]
ASKED = "Can I change the address on my invoice?"
BILLING = "Each invoice is under Billing. It shows your address. We recieve payments by card."


@pytest.fixture(params=["words", "embedding_model"])
def either_way(request, monkeypatch):
    if request.param == "embedding_model":
        monkeypatch.setattr(embedding, "get_embedder", get_embedder)
        request.getfixturevalue("embedding_model")


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def gaps(pages):
    return lambda **query: pages.get(reverse("gaps"), query)


@pytest.fixture
def tried(claude, product):
    """It matches the ticket well, but the model found no answer in it."""
    article = ArticleFactory(product=product, title="Your invoice and its address", body=BILLING)
    claude.script(proposal(confidence=0.1, citations=[]))
    unanswered(product, ASKED)
    return article


def save(article, **changes):
    vars(article).update(changes)
    article.save()


def test_any_article_closes_a_gap_until_it_is_withdrawn(either_way, gaps, product, admin):
    unanswered(product, *INVOICES, *PRINTERS)
    ArticleFactory(product=ProductFactory(), **ANSWER)
    ArticleFactory(product=product)
    article = ArticleFactory(product=product, status="draft", **ANSWER)
    assert grouped(gaps()) == BOTH

    set_status(articles=product.articles.all(), status="validated", actor=admin)
    assert grouped(gaps()) == [PRINTERS]
    assertContains(gaps(state="answered"), ANSWER["title"], count=3)

    save(article, status="validated", audience="staff")
    assert grouped(gaps()) == BOTH


def test_what_the_customer_then_asks_of_staff_closes_nothing(gaps, product):
    [ticket] = unanswered(product, "Printer")
    write(ticket, "And where do I find each VAT invoice? Under Billing?")
    ArticleFactory(product=product, **ANSWER)
    assert grouped(gaps()) == [["Printer"]]


def test_the_products_high_threshold_decides(gaps, product):
    unanswered(product, *INVOICES)
    ArticleFactory(product=product, **ANSWER)
    assert grouped(gaps()) == []

    ConfidencePolicy.objects.create(product=product, high=1)
    assert grouped(gaps()) == [sorted(INVOICES)]


def test_an_article_without_the_subjects_words_needs_more_than_the_threshold(gaps, product):
    subjects = ["Find a VAT invoice", "Correct a wrong VAT invoice"]
    unanswered(product, *subjects)
    ArticleFactory(product=product, **ANSWER)
    lowest = min(retrieve(product=product, query=each)[0].confidence for each in subjects)
    ConfidencePolicy.objects.create(product=product, low=0, high=lowest)
    assert grouped(gaps()) == [subjects[1:]]


def test_an_article_that_the_ai_had_closes_nothing_until_it_gains_an_answer(either_way, gaps, tried):
    for changes in [
        {},
        {"key": "renamed", "feature": "Billing"},
        {"status": "draft"},
        {"status": "validated"},
        {"body": BILLING.replace("recieve", "receive").replace(". ", ".\n\n")},
        {"body": f"{BILLING} Our office is closed on Sundays."},
        {"body": f"{BILLING}\n\n<!-- Say how to change the address on an invoice. -->"},
    ]:
        save(tried, **changes)
        assert grouped(gaps()) == [[ASKED]], changes

    save(tried, body=f"{BILLING} To change the address, open Settings.")
    assert grouped(gaps()) == []
    save(tried, body=BILLING)
    assert grouped(gaps()) == [[ASKED]]
    save(tried, examples=["The invoice has my old address"])
    assert grouped(gaps()) == []


def test_an_article_that_is_deleted_and_added_again_closes_nothing(gaps, tried):
    tried.delete()
    ArticleFactory(product=tried.product, key=tried.key, title=tried.title, body=tried.body)

    assert grouped(gaps()) == [[ASKED]]


def test_the_embedding_model_sees_an_answer_in_other_words(embedding_model):
    added = additions(BILLING, f"{BILLING} We refund any payment within a week.")

    assert [bear_on(added, "Can I get my money back?", each) for each in (embedding_model, None)] == [
        True,
        False,
    ]


def test_more_tickets_take_no_more_queries(gaps, product, django_assert_max_num_queries):
    unanswered(product, *INVOICES * 5)
    ArticleFactory(product=product, **ANSWER)

    with django_assert_max_num_queries(17):
        assert gaps().context["survey"].answered == 15


def press(pages, button, page):
    return pages.post(reverse("gaps"), {button: page.context["page"][0].as_posted}, follow=True)


def test_a_dismissed_gap_is_listed_apart_and_a_new_ticket_shows_again(gaps, pages, product, admin, signed_in):
    first, *_ = unanswered(product, *INVOICES, *PRINTERS)
    page = gaps()
    unanswered(product, "Another VAT invoice")

    assertContains(press(pages, "dismiss", page), "3 dismissed tickets")
    assert grouped(gaps()) == [PRINTERS, ["Another VAT invoice"]]
    assert grouped(gaps(state="dismissed")) == [sorted(INVOICES)]
    assertContains(gaps(state="dismissed"), f"Dismissed by {admin}")
    assertContains(pages.get(first.get_absolute_url()), "dismissed it from the knowledge gaps")
    assertNotContains(signed_in(first.requester).get(f"/tickets/{first.pk}/"), "knowledge gaps")

    erase_customer(customer=first.requester, actor=admin)
    assert gaps().context["survey"].dismissed == 2


def test_a_second_press_and_a_stale_page_change_nothing(gaps, pages, product):
    unanswered(product, *PRINTERS)
    before = gaps()
    press(pages, "dismiss", before)
    assertContains(press(pages, "dismiss", before), "nothing more was done")

    assertContains(press(pages, "restore", gaps(state="dismissed")), "Restored 2 tickets")
    assert grouped(press(pages, "dismiss", before)) == [PRINTERS]
    assert Event.objects.filter(kind__startswith="gap_").count() == 4
    assert grouped(press(pages, "dismiss", gaps())) == []


def test_a_dismissed_ticket_returns_if_the_ai_gives_up_on_it_again(gaps, pages, product, staff):
    [ticket] = unanswered(product, "Twice")
    press(pages, "dismiss", gaps())
    actions.hand_back(ticket=ticket, actor=staff)
    work()

    assert grouped(gaps()) == [["Twice"]]


def test_only_an_admin_dismisses_and_a_garbled_form_is_refused(pages, product, staff):
    [ticket] = unanswered(product, "Mine")
    with pytest.raises(Forbidden):
        set_dismissed(ticket_ids=[ticket.pk], dismissed=True, actor=staff, seen=10**9)
    for garbled in ["", "1", "x:1", f"1:{'9' * 30}", "1:" + "1," * 1000 + "1"]:
        assertContains(pages.post(reverse("gaps"), {"dismiss": garbled}, follow=True), "form is incomplete")
