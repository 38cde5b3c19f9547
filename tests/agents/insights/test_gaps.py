"""The knowledge gaps page."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from agents.authoring.actions import request_article
from agents.insights.gaps import report
from agents.insights.gaps.clusters import group
from agents.models import Escalation
from knowledge.actions import set_status
from tests.agents.driving import work
from tests.factories import ProductFactory, TicketFactory
from tickets import actions

INVOICES = ["Where is my VAT invoice?", "I need a VAT invoice", "VAT invoice missing"]
PRINTERS = ["<b>Printer</b> jams on labels", "The printer jams"]


@pytest.fixture
def gaps(signed_in, admin):
    pages = signed_in(admin)
    return lambda **query: pages.get(reverse("gaps"), query)


def unanswered(product, *subjects):
    """The product has no articles, so the AI hands each off."""
    tickets = [TicketFactory(product=product, subject=subject, body=subject) for subject in subjects]
    work()
    return tickets


def grouped(response):
    return [sorted(ticket.subject for ticket in gap.tickets) for gap in response.context["page"]]


def test_gaps_are_ranked_by_volume_and_kept_apart_by_product(gaps, product, django_assert_max_num_queries):
    unanswered(product, *PRINTERS, *INVOICES)
    unanswered(ProductFactory(mode="draft"), INVOICES[0])

    with django_assert_max_num_queries(9):
        page = gaps()

    assert grouped(page) == [sorted(INVOICES), PRINTERS, INVOICES[:1]]
    assert grouped(gaps(product=product.pk)) == [sorted(INVOICES), PRINTERS]
    assert "&lt;b&gt;Printer" in page.text
    assert "<b>Printer" not in page.text
    assert "grouped by their words" in page.text


def test_only_a_lack_of_knowledge_in_the_period_counts_and_each_ticket_once(gaps, product, staff):
    [ticket] = unanswered(product, "Twice")
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert Escalation.objects.count() == 2

    for reason, expected in [*((each, 1) for each in report.LACK_OF_KNOWLEDGE), ("human_requested", 0)]:
        Escalation.objects.update(reason=reason)
        assert gaps().context["survey"].total == expected
    Escalation.objects.update(reason="ungrounded", created_at=timezone.now() - timedelta(days=31))
    assert "No gaps in this period" in gaps().text
    assert grouped(gaps(days=90)) == [["Twice"]]


def test_a_gap_goes_once_its_article_is_validated_and_returns_if_that_does_not_help(gaps, product, admin):
    solved, *_ = unanswered(product, *INVOICES, *PRINTERS)
    actions.reply(ticket=solved, actor=admin, body="It is under Billing.")
    actions.resolve(ticket=solved, actor=admin)
    request_article(ticket=solved, actor=admin)
    work()
    assert grouped(gaps()) == [sorted(INVOICES), PRINTERS]

    set_status(articles=product.articles.all(), status="validated", actor=admin)
    assert grouped(gaps()) == [PRINTERS]
    assert "would now answer 3 of them" in gaps().text

    Escalation.objects.filter(session__ticket__subject=INVOICES[1]).update(created_at=timezone.now())
    assert grouped(gaps()) == [PRINTERS, INVOICES[1:2]]


def test_past_the_limit_the_newest_are_grouped_and_the_page_says_so(gaps, product, monkeypatch):
    monkeypatch.setattr(report, "MOST_TICKETS", 2)
    unanswered(product, INVOICES[0], *PRINTERS)

    page = gaps(page="nonsense")

    assert grouped(page) == [PRINTERS]
    assert "3 tickets went to staff" in page.text
    assert "Only the newest 2" in page.text


def test_a_bad_filter_is_named(gaps):
    for query in [{"days": "1e9"}, {"product": "9" * 30}]:
        page = gaps(**query)
        assert (page.status_code, "errorlist" in page.text) == (400, True)


def test_texts_with_no_words_stand_alone_and_chinese_ones_group():
    assert group(["???", "无法下载发票", "", "发票无法下载"], None) == [[1, 3], [0], [2]]


def test_the_embedding_model_groups_by_meaning(embedding_model):
    texts = ["The printer jams", "I want my money back", "Can I get my money refunded?"]

    assert group(texts, embedding_model) == [[1, 2], [0]]
