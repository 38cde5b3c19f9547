import base64

import pytest
from rest_framework.test import APIClient

from support import limits
from support.models import User
from tests.factories import CategoryFactory, TicketFactory
from tickets import actions, extensions
from tickets.api.urls import ACTIONS
from tickets.models import Message, Priority, Ticket

NEW = {"product": "sync", "subject": "Sync is stuck", "body": "Nothing uploads."}
STAFF_ACTIONS = sorted(set(ACTIONS) - {"request-person", "solved", "end"})


def ids(response):
    assert response.status_code == 200, response.content
    return [row["id"] for row in response.json()["results"]]


def test_a_customer_opens_a_ticket_and_reads_it_back(api, customer, product):
    CategoryFactory(product=product, name="Billing")
    client = api(customer)

    created = client.post("/api/tickets", NEW | {"category": "billing"})

    assert created.status_code == 201
    ticket = created.json()
    assert ticket == client.get(f"/api/tickets/{ticket['id']}").json()
    expected = {
        "subject": "Sync is stuck",
        "status": "open",
        "handler": "ai",
        "resolved_by": None,
        "pending": None,
        "product": "sync",
        "category": "Billing",
        "priority": "normal",
        "requester": customer.email,
    }
    assert expected.items() <= ticket.items()
    assert not {"assignee", "handoff_reason", "identity_confirmed"} & set(ticket)
    [message] = client.get(f"/api/tickets/{ticket['id']}/messages").json()["results"]
    assert (message["author_role"], message["body"], message["internal"]) == ("customer", NEW["body"], False)


def test_staff_open_a_ticket_for_a_caller(api, staff, product):
    ticket = api(staff).post("/api/tickets", NEW | {"requester": "Caller@Example.com"}).json()

    assert (ticket["requester"], ticket["identity_confirmed"]) == ("caller@example.com", False)
    assert (ticket["handler"], ticket["handoff_reason"]) == ("human", "opened_by_staff")


def test_a_customer_can_neither_name_a_requester_nor_write_a_note(api, customer, ticket):
    client = api(customer)

    assert client.post("/api/tickets", NEW | {"requester": "other@example.com"}).status_code == 403
    assert (
        client.post(f"/api/tickets/{ticket.pk}/messages", {"body": "Psst", "internal": True}).status_code
        == 403
    )
    assert (Ticket.objects.count(), Message.objects.count(), User.objects.count()) == (1, 1, 1)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("subject", " ", "The subject is empty."),
        ("subject", "x" * 501, "501 characters; the limit is 500"),
        ("subject", 7, "Not a valid string"),
        ("subject", None, "may not be null"),
        ("body", "", "The message is empty."),
        ("body", "x" * 100_001, "the limit is 100,000"),
        ("body", "a\x00b", "NUL"),
        ("body", ["text"], "Not a valid string"),
        ("product", "nope", "no product with the slug “nope”"),
        ("product", "sy\x00nc", "NUL"),
        ("product", {"slug": "sync"}, "Not a valid string"),
        ("category", "Nope", "Sync has no category “Nope”"),
        ("category", True, "Not a valid string"),
        ("requester", "nobody", "valid email address"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_input_is_named_and_nothing_is_stored(api, staff, product, field, value, cause):
    response = api(staff).post("/api/tickets", NEW | {field: value})

    assert response.status_code == 400
    assert cause in response.json()[field][0]
    assert response.json()["detail"].startswith(f"{field}: ")
    assert not Ticket.objects.exists()


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "product: This field is required."),
        (b"{", "JSON parse error"),
        (b"\xff", "JSON parse error"),
        (b"[]", "must be a JSON object"),
        (b"null", "must be a JSON object"),
        (b'{"a":' * 51 + b"1" + b"}" * 51, "50 levels"),
        (b"[" * 100_000, "50 levels"),
        (b'{"a":' + b"9" * 5000 + b"}", "JSON parse error"),
        (b'{"product": "sync", "subject": "\\ud800", "body": "b"}', "invalid Unicode"),
        (b'{"body": "' + b"x" * 3_000_000 + b'"}', "2.5 MB"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_malformed_request_is_explained(api, customer, product, raw, cause):
    response = api(customer).post("/api/tickets", raw, content_type="application/json")

    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_text_at_the_limits_is_stored_whole(api, customer, product):
    response = api(customer).post("/api/tickets", NEW | {"subject": "é" * 500, "body": "😀" * 100_000})

    assert response.json()["subject"] == "é" * 500
    assert Message.objects.get().body == "😀" * 100_000


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", "Bearer é"])
def test_a_valid_token_is_required(db, header):
    response = APIClient(headers={"Authorization": header} if header else {}).get("/api/tickets")

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_deactivated_user_s_token_stops_working(api, customer):
    client = api(customer)
    User.objects.update(is_active=False)

    assert client.get("/api/tickets").status_code == 401


def test_another_customer_s_ticket_looks_like_none_at_all(api, outsider, ticket):
    client = api(outsider)
    routes = [
        ("get", ""),
        ("get", "/messages"),
        ("post", "/messages"),
        *(("post", f"/{name}") for name in ACTIONS),
    ]

    for method, route in routes:
        theirs, missing = (getattr(client, method)(f"/api/tickets/{id}{route}") for id in (ticket.pk, 10**30))
        assert (theirs.status_code, theirs.json()) == (404, missing.json()), route
    assert ids(client.get("/api/tickets")) == []


def test_a_note_is_for_staff_alone(api, customer, staff, ticket):
    route = f"/api/tickets/{ticket.pk}/messages"
    before = api(customer).get(f"/api/tickets/{ticket.pk}").json()

    note = api(staff).post(route, {"body": "A known grumbler", "internal": True}).json()

    assert note["id"] in ids(api(staff).get(route))
    assert note["id"] not in ids(api(customer).get(route))
    assert ids(api(staff).get("/api/tickets?q=grumbler")) == [ticket.pk]
    assert ids(api(customer).get("/api/tickets?q=grumbler")) == []
    assert api(customer).get(f"/api/tickets/{ticket.pk}").json() == before


@pytest.mark.parametrize("flag", [{"interal": True}, {"internal": "perhaps"}, {"internal": None}])
def test_a_mistyped_note_is_not_sent_as_a_reply(api, staff, ticket, flag):
    response = api(staff).post(f"/api/tickets/{ticket.pk}/messages", {"body": "Secret", **flag})

    assert response.status_code == 400
    assert next(iter(flag)) in response.json()["detail"]
    assert ticket.messages.count() == 1


def test_a_reply_to_a_closed_ticket_names_the_new_one(api, customer, staff, ticket):
    actions.close(ticket=ticket, actor=staff)

    message = api(customer).post(f"/api/tickets/{ticket.pk}/messages", {"body": "It is back"}).json()

    assert api(customer).get(f"/api/tickets/{message['ticket']}").json()["follows"] == ticket.pk


def test_a_ticket_s_whole_life(api, customer, staff, teammate, ticket):
    by_customer, by_staff = api(customer), api(staff)
    steps = [
        (by_customer, "request-person", {}, {"handler": "human"}),
        (by_staff, "hand-back", {}, {"handler": "ai", "handoff_reason": None}),
        (by_staff, "take", {}, {"handler": "human", "assignee": staff.email}),
        (by_staff, "assign", {"assignee": teammate.email}, {"assignee": teammate.email}),
        (by_staff, "assign", {"assignee": None}, {"assignee": None}),
        (by_staff, "priority", {"priority": "urgent"}, {"priority": "urgent"}),
        (by_staff, "messages", {"body": "Try again"}, {"author_role": "staff"}),
        (by_customer, "solved", {}, {"status": "resolved", "resolved_by": "customer"}),
        (by_customer, "messages", {"body": "Thanks!"}, {"author_role": "customer"}),
        (by_staff, "dismiss-thanks", {}, {"status": "resolved", "resolved_by": "customer"}),
        (by_customer, "request-person", {}, {"status": "open", "resolved_by": None}),
        (by_staff, "resolve", {}, {"status": "resolved", "resolved_by": "staff"}),
        (by_staff, "close", {}, {"status": "closed"}),
    ]
    for client, route, given, expected in steps:
        assert expected.items() <= client.post(f"/api/tickets/{ticket.pk}/{route}", given).json().items(), (
            route
        )


@pytest.mark.parametrize("action", STAFF_ACTIONS)
def test_a_customer_cannot_act_as_staff(api, customer, ticket, action):
    assert api(customer).post(f"/api/tickets/{ticket.pk}/{action}").status_code == 403


@pytest.mark.parametrize("action", ["request-person", "solved", "end"])
def test_staff_cannot_speak_for_the_customer(api, staff, ticket, action):
    assert api(staff).post(f"/api/tickets/{ticket.pk}/{action}").status_code == 403


def test_an_action_s_bad_input_is_named(api, customer, staff, teammate, ticket):
    actions.take(ticket=ticket, actor=teammate)
    for route, given, status, cause in [
        ("take", {}, 409, "Toni already has this ticket"),
        ("assign", {"assignee": customer.email}, 400, "not on the team"),
        ("assign", {}, 400, "assignee: This field is required"),
        ("priority", {"priority": ["high"]}, 400, "low, normal, high, urgent"),
    ]:
        response = api(staff).post(f"/api/tickets/{ticket.pk}/{route}", given)
        assert response.status_code == status
        assert cause in response.json()["detail"]


def test_filters(api, staff, ticket):
    other = TicketFactory(category=None, subject="Invoice is wrong")
    actions.take(ticket=other, actor=staff)
    actions.set_priority(ticket=other, actor=staff, priority=Priority.HIGH)
    actions.reply(ticket=other, actor=staff, body="Which one?")
    client = api(staff)

    assert ids(client.get("/api/tickets")) == [other.pk, ticket.pk]
    for query in ["status=open", "handler=ai", "product=sync", "priority=normal", "queue=ai"]:
        assert ids(client.get(f"/api/tickets?{query}")) == [ticket.pk], query
    for query in [
        f"assignee={staff.email}",
        f"requester={other.requester.email}",
        "handoff_reason=taken_over",
        "queue=mine&q=invoice",
    ]:
        assert ids(client.get(f"/api/tickets?{query}")) == [other.pk], query


@pytest.mark.parametrize("name", ["status", "handler", "product", "priority", "queue"])
def test_an_unknown_filter_value_is_refused(api, staff, name):
    response = api(staff).get("/api/tickets", {name: "nope"})

    assert (response.status_code, name in response.json()) == (400, True)


@pytest.mark.parametrize("query", ["assignee=sam@example.com", "handoff_reason=policy", "queue=unassigned"])
def test_a_customer_cannot_filter_on_what_is_hidden(api, customer, query):
    assert api(customer).get(f"/api/tickets?{query}").status_code == 403


def test_lists_come_in_pages_at_a_fixed_cost(api, staff, product, django_assert_num_queries):
    made = [TicketFactory(product=product, category=CategoryFactory(product=product)).pk for _ in range(5)]
    client = api(staff)

    with django_assert_num_queries(2):
        first = client.get("/api/tickets?limit=3")
    second = client.get(first.json()["next"])

    assert ids(first) + ids(second) == made[::-1]
    assert second.json()["next"] is None
    assert client.get("/api/tickets", {"cursor": base64.b64encode(b"p=x").decode()}).status_code == 404


def test_a_customer_s_writes_are_limited(api, customer, ticket, monkeypatch):
    monkeypatch.setattr(limits, "CUSTOMER_WRITES_A_MINUTE", 2)
    client, route = api(customer), f"/api/tickets/{ticket.pk}/messages"

    assert client.post(route, {"body": "Second"}).status_code == 201
    for refused in (client.post(route, {"body": "Third"}), client.post("/api/tickets", NEW)):
        assert (refused.status_code, refused["Retry-After"]) == (429, "60")
        assert "2 writes a minute" in refused.json()["detail"]


def test_every_kind_of_write_counts_once(api, customer, ticket, monkeypatch):
    monkeypatch.setattr(limits, "CUSTOMER_WRITES_A_MINUTE", 8)  # opening the ticket was the first
    client = api(customer)
    writes = ["request-person", "solved", "messages", *["solved", "request-person"] * 2, "solved"]

    bodies = {"messages": {"body": "Hi"}}
    answers = [client.post(f"/api/tickets/{ticket.pk}/{route}", bodies.get(route)) for route in writes]

    assert [answer.status_code for answer in answers] == [200, 200, 201, 200, 200, 200, 200, 429]


def test_the_limit_never_keeps_a_customer_with_the_ai(api, customer, ticket, monkeypatch):
    monkeypatch.setattr(limits, "CUSTOMER_WRITES_A_MINUTE", 1)
    client, route = api(customer), f"/api/tickets/{ticket.pk}/request-person"

    assert client.post(route).json()["handler"] == "human"
    assert client.post(route).status_code == 429


@pytest.mark.parametrize("cursor", [b"p=", b"p=&r=1", b"p=" + b"9" * 30])
def test_a_cursor_with_no_usable_position_is_not_found(api, customer, cursor):
    response = api(customer).get("/api/tickets", {"cursor": base64.b64encode(cursor).decode()})
    assert (response.status_code, response.json()) == (404, {"detail": "Invalid cursor"})


@pytest.mark.parametrize(
    ("typed", "meant"), [("requestor", "requester"), ("REQUESTER", "requester"), ("catagory", "category")]
)
def test_a_misspelt_field_is_refused(api, staff, product, typed, meant):
    response = api(staff).post("/api/tickets", NEW | {typed: "ann@example.com"})

    assert response.status_code == 400
    assert response.json()[meant] == [f"There is no field '{typed}'. Did you mean '{meant}'?"]
    assert not Ticket.objects.exists()


def test_another_app_can_say_what_is_pending(api, customer, ticket, monkeypatch):
    extension = extensions.Extension(
        pending_choices=[lambda ticket: None, lambda ticket: {"ticket": ticket.pk}]
    )
    monkeypatch.setattr(extensions, "installed", lambda: [extension])

    assert api(customer).get(f"/api/tickets/{ticket.pk}").json()["pending"] == {"ticket": ticket.pk}
