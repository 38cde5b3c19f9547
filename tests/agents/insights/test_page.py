from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from agents.insights import runbooks
from agents.insights.figures import Part
from agents.templatetags.insights import duration
from tests.agents.fixing import STEPS
from tests.agents.insights.history import words
from tests.factories import ProductFactory, TicketFactory
from tickets import access


def test_only_admins_see_it_and_their_menu_leads_there(client, signed_in, customer, staff, admin):
    address = reverse("insights")

    assert f'href="{address}"' in signed_in(admin).get("/admin/").text
    for visitor in (client, signed_in(customer), signed_in(staff)):
        assert visitor.get(address).url.startswith("/admin/login/")


def test_an_empty_period_says_so_and_offers_others(insights, product):
    page = insights(product=product.pk)

    assert "No tickets were opened in this period" in page.text and not page.html.select("table, svg")
    assert words(page.html.select_one("[aria-current]")) == "30 days"
    week = timezone.localdate() - timedelta(days=6)
    assert page.html.find("a", string="7 days")["href"] == f"?product={product.pk}&since={week}"


def test_a_ticket_that_the_viewer_may_not_see_is_not_counted(insights, ticket, monkeypatch):
    assert "No tickets were opened" not in insights().text
    monkeypatch.setattr(access, "ticket_filter", lambda user: Q(pk=0))

    assert "No tickets were opened" in insights().text


def test_a_bad_choice_is_named_and_kept(insights):
    for query, error in [
        ({"product": "9" * 30}, "no such product"),
        ({"product": "sync"}, "no such product"),
        ({"since": "soon"}, "From: Enter a valid date"),
        ({"until": "9999-12-31"}, "To: Choose a year from 2000 to 2999"),
        ({"until": "0001-01-01"}, "To: Choose a year"),
        ({"since": "2026-02-02", "until": "2026-02-01"}, "ends before it starts"),
        ({"since": "2020-01-01", "until": "2026-01-01"}, "limit is 5 years"),
    ]:
        page = insights(**query)

        assert page.response.status_code == 400 and error in page.text, query
        assert page.html.select_one("#id_since").get("value") == query.get("since")


def test_the_queries_do_not_grow_with_the_history(desk, insights, sync, monkeypatch):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            insights()
        return len(captured)

    sync.add_runbook()
    desk.diagnosed()
    insights()
    few = queries()
    for length in (1, 2):
        sync.add_runbook(STEPS[-length:])
        desk.answers(desk.diagnosed())
        TicketFactory(product=ProductFactory()).sessions.update(due_at=None)

    assert queries() == few
    monkeypatch.setattr(runbooks, "MOST_VERSIONS", 2)
    assert "Not shown: 1 less walked" in insights().text


@pytest.mark.parametrize(
    ("count", "share"), [(0, "0%"), (1, "<1%"), (10, "1%"), (999, ">99%"), (1000, "100%")]
)
def test_a_share_is_never_rounded_to_none_or_all(count, share):
    assert Part("key", "Label", count, whole=1000).share == share


@pytest.mark.parametrize(
    ("seconds", "written"),
    [(0.2, "under 1 s"), (59.6, "1 min"), (3599, "59 min 59 s"), (7190, "2 h"), (172_800, "2 d")],
)
def test_a_wait_is_written_in_two_units_at_most(seconds, written):
    assert duration(timedelta(seconds=seconds)) == written
