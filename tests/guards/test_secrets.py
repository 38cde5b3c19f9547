"""Notes, their files, tags and AI drafts reach no customer, and one customer's words reach no other."""

import io
import json
from zipfile import ZipFile

import pytest

from tests.guards.world import SECRET

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("survey")]

TEAM = {"staff", "admin"}


def holding(word, visits):
    return [visit for visit in visits if word in f"{visit.headers}{visit.text}".lower()]


def test_no_page_poll_stream_or_api_route_shows_a_secret(survey):
    assert {visit.visitor for visit in holding(SECRET, survey.visits)} == TEAM


def test_no_search_finds_a_ticket_by_a_secret(survey):
    searches = [each for each in survey.visits if "q={secret}" in each.row.address and not each.was_refused]

    found = {visit.visitor: bool(json.loads(visit.text)["results"]) for visit in searches}

    assert found == {"owner": False, "other": False, "staff": True, "admin": True}


def test_no_mail_holds_a_secret(survey):
    assert {"casey@example.com", "sam@example.com"} < {mail.to[0] for mail in survey.mails}
    assert [mail.subject for mail in survey.mails if SECRET in str(vars(mail))] == []


def test_the_customers_export_holds_no_secret(survey):
    [export] = [visit for visit in survey.visits if visit.is_a("application/zip")]

    with ZipFile(io.BytesIO(export.content)) as archive:
        files = {name: name.encode() + archive.read(name) for name in archive.namelist()}

    assert b"staffreply" in files["data.json"]
    assert [name for name, content in files.items() if SECRET.encode() in content] == []


def test_the_model_is_told_no_secret(survey):
    prompts = [json.dumps(request) for request in survey.prompts]

    assert any("staffreply" in prompt for prompt in prompts)
    assert not any(SECRET in prompt for prompt in prompts)


def test_a_customers_words_reach_no_other_customer(survey):
    """The label of each starts with "owner". A link from their mail shows the ticket to whoever holds it."""
    visits = [each for each in survey.visits if "_link}" not in each.row.address and not each.row.in_demo]
    to_others = [mail for mail in survey.mails if mail.to[0].startswith("customer")]

    assert {visit.visitor for visit in holding("=owner", visits)} == {"owner", *TEAM}
    assert to_others
    assert [mail.subject for mail in to_others if "=owner" in str(vars(mail))] == []
