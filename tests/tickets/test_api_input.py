"""Every route refuses what it would otherwise ignore, and measures a list before it reads it."""

import re
from unittest.mock import patch

import pytest
from drf_spectacular.generators import SchemaGenerator

from agents.api.one_shots import MessageField
from agents.models import Diagnosis, ToolCall
from tickets.models import Ticket

DRAFT = {"subject": "Stuck", "body": "Nothing uploads."}


@pytest.fixture
def routes(ticket):
    """Each method and address of the API, on rows that exist."""
    session = ticket.sessions.get()
    diagnosis = Diagnosis.objects.create(session=session, confidence=1, threshold_high=1, threshold_low=0)
    call = ToolCall.objects.create(session=session, diagnosis=diagnosis, status="awaiting_approval")
    return [
        (method, re.sub(r"\{\w+}", str(call.pk if "tool-calls" in path else ticket.pk), path))
        for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items()
        for method in methods
    ]


def accepts(response, name):
    return not (response.status_code == 400 and name in response.json()["detail"])


def test_every_body_refuses_an_unknown_field(routes, api, admin, ticket):
    client, posts = api(admin), [path for method, path in routes if method == "post"]

    assert len(posts) > 25
    assert [path for path in posts if accepts(client.post(path, {"colour": "red"}), "colour")] == []
    assert ticket.events.count() == 1


def test_every_address_refuses_an_unknown_parameter(routes, api, admin):
    client = api(admin)

    assert [
        path for method, path in routes if accepts(getattr(client, method)(f"{path}?colour=red"), "colour")
    ] == []


def test_a_misspelt_filter_is_named_and_the_real_ones_work(api, staff, ticket):
    refused = api(staff).get("/api/tickets?staus=closed")
    listed = api(staff).get("/api/tickets?status=open&limit=1&format=json")

    assert refused.json()["status"] == ["There is no parameter 'staus'. Did you mean 'status'?"]
    assert [each["id"] for each in listed.json()["results"]] == [ticket.pk]


def test_an_unknown_field_is_refused_at_any_depth(api, customer, product):
    body = {"product": "sync", "draft": DRAFT | {"colour": "red"}}

    assert not accepts(api(customer).post("/api/helpdesk/create-issue", body), "colour")
    assert not Ticket.objects.exists()


def test_a_message_to_summarize_may_hold_more_as_the_schema_says():
    message = {"role": "user", "content": "It is grey.", "name": "Ann", "timestamp": 1}

    assert MessageField().to_internal_value(message).text == "It is grey."


@pytest.mark.parametrize("name", ["Internal", "internl", "is_internal"])
def test_a_misspelt_internal_does_not_let_a_note_into_a_summary(api, customer, product, name):
    body = {"product": "sync", "messages": [{"content": "A note", name: True}]}

    assert not accepts(api(customer).post("/api/helpdesk/summarize", body), name)


@pytest.mark.parametrize("body", [{"data": {}}, {"format": "multipart"}, {}])
def test_an_action_with_no_input_takes_any_empty_body(api, staff, ticket, body):
    assert api(staff).post(f"/api/tickets/{ticket.pk}/resolve", **body).json()["status"] == "resolved"


def test_many_unknown_fields_get_a_short_answer(api, customer, product):
    response = api(customer).post("/api/tickets", {f"{number}" * 200: 0 for number in range(2000)})

    assert response.status_code == 400
    assert len(response.content) < 2500


@pytest.mark.parametrize("route", ["summarize", "draft-ticket"])
def test_a_list_that_is_too_long_is_refused_unread(api, customer, product, route):
    with patch.object(MessageField, "to_internal_value") as read:
        response = api(customer).post(f"/api/helpdesk/{route}", {"product": "sync", "messages": ["a"] * 201})

    assert (response.status_code, read.call_count) == (400, 0)
    assert "200" in response.json()["detail"]
