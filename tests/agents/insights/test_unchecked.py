import html
from datetime import timedelta

import pytest
from django.utils import timezone

from agents.insights.unchecked import unchecked_types
from agents.models import Session
from tests.factories import ProductFactory, TicketFactory
from tickets.models import Ticket

TOOLS = "/admin/policies/tool/"


@pytest.fixture
def diagnose(product):
    def diagnose(problem_type, *, kind="fault", band="high", times=1, **ticket_fields):
        ticket = TicketFactory(product=product)
        Ticket.objects.filter(pk=ticket.pk).update(**ticket_fields)
        session = ticket.sessions.first() or Session.objects.create(ticket=ticket)
        for _ in range(times):
            session.diagnoses.create(
                problem_type=problem_type,
                kind=kind,
                band=band,
                confidence=0.9,
                threshold_high=0.8,
                threshold_low=0.4,
            )

    return diagnose


def test_recent_real_tickets_are_counted_with_faults_first(
    diagnose, admin, product, django_assert_num_queries
):
    for _ in range(3):
        diagnose("export", kind="question")
    diagnose("paused", times=3)
    diagnose("Paused")
    diagnose("full")
    diagnose("covered")
    diagnose("")
    diagnose("guess", band="middle")
    diagnose("spam", is_spam=True)
    diagnose("old", created_at=timezone.now() - timedelta(days=31))
    product.tools.create(key="check", verifies=["Covered"])
    ProductFactory().tools.create(key="check", verifies=["full"])

    with django_assert_num_queries(2):
        rows = unchecked_types(admin)

    counts = [(row.problem_type.lower(), row.tickets, row.faults) for row in rows]
    assert counts == [("paused", 2, 2), ("full", 1, 1), ("export", 3, 0)]


def test_the_list_of_tools_starts_a_check_for_a_type(diagnose, signed_in, admin, product):
    diagnose("no <sync> & more")
    pages = signed_in(admin)
    assert "Add a check" not in pages.get(TOOLS, {"product__id__exact": ProductFactory().pk}).text

    page = pages.get(TOOLS)
    link = page.context["unchecked"][0].new_check_url
    assert html.escape(link) in page.text
    started = pages.get(link).context["adminform"].form
    fields = {field.name: field.value() for field in started if field.value() is not None}
    pages.post(
        link, fields | {"description": "Status", "url": "https://api.example.com/", "passes_when": "ok"}
    )

    assert product.tools.get().verifies == ["no <sync> & more"]
    assert "Add a check" not in pages.get(TOOLS).text
