"""Every route, tried with a visit's token. A view is closed to the widget until it is listed here."""

import re

import pytest

from tests.guards.test_visibility import NOTE_TEXT, TICKET_TEXT

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("survey")]

OPEN = re.compile(r"/(\Z|(tickets|issues|attachments|ask|chats|confirm|help|brand|widget)/)")
OWNED = re.compile(r"/(tickets|issues|attachments|ask|chats)/\d")


def test_a_visit_reaches_only_the_customers_pages(survey):
    visits = survey.in_widgets["owner"]

    assert [each for each in visits if each.outcome != "404" and not OPEN.match(each.path)] == []
    assert [each for each in visits if each.wrote and not OPEN.match(each.path)] == []


def test_a_signed_customer_gets_what_the_portal_would_give_them(survey):
    visits = [each for each in survey.in_widgets["owner"] if OWNED.match(each.path)]

    assert len(visits) > 30
    assert [each for each in visits if each.outcome != each.row.expected["owner"]] == []
    assert any(TICKET_TEXT.search(each.text) for each in visits)
    assert [each for each in visits if NOTE_TEXT.search(each.text)] == []


@pytest.mark.parametrize("who", ["stranger", "owner elsewhere"])
def test_nobody_else_sees_or_changes_what_is_theirs(survey, who):
    visits = survey.in_widgets[who]
    owned = [each for each in visits if OWNED.match(each.path)]
    # Leaving an issue that one does not follow does nothing, and answers alike.
    found = [each for each in owned if each.outcome != "404" and str(each.row) != "POST /issues/{ticket}/"]

    assert len(owned) > 30
    assert found == []
    assert [each for each in owned if each.wrote] == []
    assert [each for each in visits if TICKET_TEXT.search(each.text)] == []


def test_another_products_widget_shows_nothing_of_this_product(survey):
    ours = re.compile(r"=(product|category|articletitle|articlebody)\b")
    visits = survey.in_widgets["owner elsewhere"]

    assert any(ours.search(each.text) for each in survey.in_widgets["owner"])
    assert [each for each in visits if ours.search(each.text)] == []
    assert [each for each in visits if each.wrote & {"tickets_ticket", "agents_chat"}] == []


def test_no_answer_to_a_visit_sets_a_cookie_or_may_be_cached(survey):
    visits = [each for visits in survey.in_widgets.values() for each in visits if each.outcome != "404"]

    assert [each for each in visits if "Set-Cookie" in each.headers] == []
    assert [each for each in visits if "no-store" not in each.headers.get("Cache-Control", "")] == []
    assert [each for each in visits if each.outcome == "login" or each.outcome.startswith("5")] == []
