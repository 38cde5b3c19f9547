"""Who may use each route. routes.txt is the table."""

import pytest
from django.urls import URLResolver, get_resolver, resolve

from support.middleware import OPERATIONS

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("survey")]


def routes_of(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^" if prefix else "")
        yield from routes_of(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def test_the_table_has_every_route(survey):
    paths = {visit.path for visit in survey.visits}
    tried = {path if path in OPERATIONS else resolve(path).route for path in paths}

    missing = {*routes_of(get_resolver().url_patterns), *OPERATIONS} - tried

    assert not missing, "Add a line to tests/guards/routes.txt."


def test_each_visitor_gets_what_the_table_says(survey):
    listed = [visit for visit in survey.visits if visit.row.expected]

    assert [each for each in listed if each.outcome != each.row.expected[each.visitor]] == []


def test_another_method_opens_nothing_more(survey):
    welcome = {
        (each.path, each.visitor) for each in survey.visits if each.row.expected and not each.was_refused
    }
    others = [visit for visit in survey.visits if not visit.row.expected]

    assert [
        each for each in others if not each.was_refused and (each.path, each.visitor) not in welcome
    ] == []
    # No worker runs here, which /readyz reports to any method.
    assert {(each.path, each.outcome) for each in others if each.outcome.startswith("5")} == {
        ("/readyz", "503")
    }


def test_only_a_post_that_the_table_allows_changes_anything(survey):
    def may_write(visit):
        if visit.row.address == "/tickets/{mailed}/confirm/":  # arriving signed in is the whole point
            return visit.visitor == "owner"
        if visit.wrote == {"tickets_ticket"} and visit.row.method == "GET":  # its messages are now seen
            return visit.visitor == "owner" and resolve(visit.path).view_name == "portal:ticket"
        if visit.wrote == {"mfa_authenticator"}:  # allauth notes that codes were seen, and takes PUT for POST
            return visit.visitor == "admin"
        if visit.wrote == {"tickets_unsentform"}:  # a page that refuses a post keeps its text for the visitor
            return visit.row.method == "POST" and visit.outcome not in ("login", "404")
        return visit.row.method in ("POST", "DELETE") and visit.row.expected and not visit.was_refused

    assert [(each, each.wrote) for each in survey.visits if each.wrote and not may_write(each)] == []


def test_another_site_cannot_post_for_a_visitor(survey):
    assert survey.forged
    assert [each for each in survey.forged if each.outcome not in ("401", "403") or each.wrote] == []
