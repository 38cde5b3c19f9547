import pytest
from rest_framework.test import APIClient

from agents.api import waiting
from agents.chats.notices import NOT_AVAILABLE
from agents.models import Chat, ModelCall, Session
from agents.runner.kill_switch import set_kill_switch
from support import limits
from tests.agents.api.calling import ASKED, ROOT
from tests.agents.chats.chatting import CITED, DRAFT, QUESTION
from tests.agents.driving import QUOTE, work
from tests.factories import ProductFactory
from tickets.models import Ticket

TOLD = {"product": "sync", "messages": [QUESTION]}
PLAIN = {"subject": QUESTION, "body": QUESTION, "category": None, "product": "sync"}


def test_ask_gives_a_cited_answer(ann, claude):
    claude.script({"citations": CITED, "confidence": 0.9, "answer": "Choose Resume."})

    given = ann.post("ask", ASKED).json()

    assert (given["answer"], given["citations"][0]["quote"]) == ("Choose Resume.", QUOTE)
    assert (given["metadata"]["kb_resolved"], given["metadata"]["offer_helpdesk"]) == (True, False)
    assert given["metadata"]["router_decision"]["domain"] == "kb_answer"
    assert ann.get({"session_id": Chat.objects.get().pk}).status_code == 404


def test_a_summary_and_a_draft_file_nothing(ann, claude):
    claude.script(DRAFT, DRAFT)

    assert ann.post("summarize", TOLD).json() == {"summary": DRAFT["summary"]}
    assert ann.post("draft-ticket", TOLD).json() == {
        "draft": {"subject": DRAFT["subject"], "body": DRAFT["body"], "category": None, "product": "sync"}
    }
    assert not Ticket.objects.exists()


@pytest.mark.parametrize("how", ["killed", "disabled"])
def test_the_one_shots_outlive_the_agent(ann, settings, how):
    if how == "killed":
        set_kill_switch(on=True, reason="", by="ops")
    else:
        settings.HELPDESK_AGENT_ENABLED = False

    assert ann.post("ask", ASKED).json() == ann.stream("ask/stream", ASKED)[-1].data
    assert ann.post("summarize", TOLD).json() == {"summary": QUESTION}
    assert ann.post("create-issue", ann.post("draft-ticket", TOLD).json()).status_code == 201
    assert ModelCall.objects.exists() is (how == "disabled")


def test_with_no_worker_the_wait_ends_in_the_plain_result(ann, monkeypatch):
    monkeypatch.setattr(waiting, "ONE_SHOT_SECONDS", 0)

    assert ann.post("ask", ASKED).json()["answer"] == str(NOT_AVAILABLE())
    assert ann.post("draft-ticket", TOLD).json() == {"draft": PLAIN}
    asked, done = ann.stream("ask/stream", ASKED)
    assert (asked.data["text"], done.name, done.data["answer"]) == (QUESTION, "done", str(NOT_AVAILABLE()))

    work()
    assert list(Chat.objects.values_list("outcome", flat=True)) == ["aborted"] * 3
    assert not ModelCall.objects.exists()


def test_messages_come_in_several_shapes_and_notes_are_left_out(ann):
    messages = [
        "One",
        {"role": "assistant", "content": "Two"},
        {"role": "user", "text": "Three"},
        {"author_role": "staff", "body": "A note", "internal": True},
        {"author_role": "staff", "body": "Four", "internal": False},
    ]

    assert ann.post("draft-ticket", TOLD | {"messages": messages}).json()["draft"]["body"] == "One\n\nThree"
    assert [(said["author"], said["text"]) for said in Session.objects.get().memory["conversation"]] == [
        *[("customer", "One"), ("ai", "Two"), ("customer", "Three"), ("staff", "Four")]
    ]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "may not be empty"),
        ("Hello", "Expected a list"),
        ([None], "may not be null"),
        ([7], "a string, or an object"),
        ([" "], "message is empty"),
        (["a\x00"], "NUL"),
        ([{"role": ["user"], "content": "Hi"}], "role must be one of"),
        ([{"role": "user"}], "no content, body or text"),
        ([{"content": ["Hi"]}], "Not a valid string"),
        ([{"role": "ai", "content": "Hi"}], "no message from the customer"),
        (["Hi"] * 201, "no more than 200"),
        (["a" * 60_000] * 2, "limit of 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_messages_are_refused_by_their_cause(ann, messages, cause):
    response = ann.post("summarize", TOLD | {"messages": messages})

    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert not Session.objects.exists()


def test_the_longest_draft_can_be_filed(ann):
    longest = TOLD | {"messages": ["é" * limits.MESSAGE_CHARACTERS]}

    ann.post("create-issue", ann.post("draft-ticket", longest).json())

    assert Ticket.objects.get().messages.first().body == longest["messages"][0]


def test_create_issue_honours_its_key_and_takes_the_product_beside_the_draft(ann, customer):
    issue = {"product": "sync", "draft": {"subject": "Stuck", "body": "Nothing uploads."}}

    first, again = (ann.post("create-issue", issue, **{"Idempotency-Key": "k"}) for _ in range(2))

    ticket = Ticket.objects.get()
    assert (first.status_code, first.json()["id"], again.json()) == (201, ticket.pk, first.json())
    assert (ticket.requester, ticket.subject, ticket.channel) == (customer, "Stuck", "api")


@pytest.mark.parametrize(
    ("issue", "cause"),
    [
        ({"draft": {"subject": "a", "body": "b"}}, "Name one product"),
        ({"draft": PLAIN, "product": "other"}, "Name one product"),
        ({"draft": PLAIN | {"subject": "a" * 501}}, "the limit is 500"),
        ({"draft": PLAIN | {"category": "Nope"}}, "not a category"),
        ({"product": "sync"}, "draft: This field is required"),
    ],
)
def test_a_bad_draft_files_nothing(ann, issue, cause):
    ProductFactory(slug="other")

    response = ann.post("create-issue", issue)

    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert not Ticket.objects.exists()


def test_every_route_is_in_the_schema_and_needs_a_token(db):
    paths = APIClient().get("/api/schema?format=json").json()["paths"]
    routes = [(method, path) for path in paths if path.startswith(ROOT) for method in paths[path]]

    assert len(routes) == 13
    for method, path in routes:
        assert APIClient().generic(method, path.format(session_id=1)).status_code == 401, path
