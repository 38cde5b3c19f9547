"""Every route obeys the two rules in tickets/access.py. The survey replaces each with a stricter one."""

import re

import pytest

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("survey")]

# The labels that world.py puts in a ticket's subject, messages, files, diagnoses and tool calls.
TICKET_TEXT = re.compile(r"=(ownersubject|ownerbody|ownerreply|ownerfile|staffreply|note|summary|argument)\b")
NOTE_TEXT = re.compile(r"=note\b|nightjar\.(log|png)")
EXEMPT = [
    # It must list all that stops the deletion. Only admins reach it, and they can issue anyone's API token.
    r"/admin/support/user/\d+/delete/",
    r"/admin/playground/",  # A trial has a diagnosis, but no ticket.
]


@pytest.fixture
def no_tickets(survey):
    visits = survey.with_stricter["ticket_filter"]
    return [visit for visit in visits if not re.match("|".join(EXEMPT), visit.path)]


def test_no_answer_shows_a_hidden_ticket(survey, no_tickets):
    assert any(TICKET_TEXT.search(visit.text) for visit in survey.visits)
    assert [visit for visit in no_tickets if TICKET_TEXT.search(visit.text)] == []


def test_a_hidden_ticket_and_its_files_and_calls_are_not_found(no_tickets):
    named = [visit for visit in no_tickets if re.search(r"/(tickets|attachments|tool-calls)/\d", visit.path)]

    assert len(named) > 50
    assert [visit for visit in named if visit.outcome != "404"] == []


def test_no_request_changes_a_hidden_ticket(no_tickets):
    posts = [visit for visit in no_tickets if visit.path in ("/desk/", "/desk/approvals/", "/admin/gaps/")]

    assert any(visit.row.method == "POST" for visit in posts)
    assert [visit for visit in posts if visit.wrote] == []


def test_no_queue_counts_a_hidden_ticket(survey, no_tickets):
    def sizes(visits):
        return {size for visit in visits for size in re.findall(r'id="queue-.*"count">(\d+)', visit.text)}

    assert sizes(no_tickets) == {"0"} != sizes(survey.visits)


def test_no_answer_shows_a_hidden_note(survey):
    visits = survey.with_stricter["note_filter"]

    assert any(NOTE_TEXT.search(visit.text) for visit in survey.visits)
    assert [visit for visit in visits if NOTE_TEXT.search(visit.text)] == []
    assert {visit.outcome for visit in visits if "{noted_picture}" in visit.row.address} == {"404"}
