from contextlib import ExitStack

import pytest
from django.db import OperationalError, connection

from agents.api import streams, waiting
from agents.models import Chat, ChatStep
from policies.models import AskSettings
from support import limits
from tests.agents.api.calling import ASKED, Caller, answering, parse
from tests.agents.chats.chatting import SOLVE
from tests.agents.driving import work
from tests.factories import UserFactory

START = "agent/start/stream"
RESUME = "agent/resume/stream"


def kinds(events):
    return [event.data["kind"] if event.name == "step" else event.name for event in events]


@pytest.fixture
def first_turn(ann, claude):
    claude.script(SOLVE)
    return ann.stream(START, ASKED)


def test_a_stream_gives_each_step_and_ends_with_the_chat(ann, first_turn):
    *steps, done = first_turn

    assert kinds(first_turn) == ["customer", "activity", "solution", "done"]
    assert done.data == ann.get(done.data).json()
    assert [step.data for step in steps] == done.data["steps"]
    ids = [event.id for event in first_turn]
    assert ids == sorted(set(ids))


def test_the_ask_stream_has_the_router_s_decision(ann):
    AskSettings.objects.create(router_enabled=True)
    complaint = ASKED | {"question": "Something is broken, I want a refund and a person"}

    events = ann.stream("ask/stream", complaint)

    assert kinds(events) == ["customer", "activity", "done"]
    assert events[-1].data["metadata"]["router_decision"]["domain"] == "helpdesk"
    assert events[-1].data == ann.post("ask", complaint).json()


@pytest.mark.parametrize("route", ["ask/stream", START])
def test_a_repeat_replays_the_rest_and_starts_nothing(ann, route):
    events = ann.stream(route, ASKED)

    for seen, event in enumerate(events, 1):
        assert ann.stream(route, ASKED, after=event.id) == (events[seen:] or events[-1:])
    assert Chat.objects.count() == 1


def test_a_reply_streams_only_its_own_turn_and_is_not_given_twice(ann, first_turn):
    reply = answering(first_turn[-1].data, accept=True)

    events = ann.stream(RESUME, reply)

    assert (kinds(events), events[-1].data["outcome"]) == (
        ["customer", "notice", "done"],
        "resolved_by_agent",
    )
    assert ann.stream(RESUME, reply, after=events[0].id) == events[1:]
    assert ann.open(RESUME, reply).status_code == 409
    again = f"agent/{reply['session_id']}/stream"
    assert ann.stream(again) == first_turn[:-1] + events
    assert ann.stream(again, after=first_turn[-1].id) == events


def test_a_new_reply_is_not_lost_to_the_last_turn_s_id(ann, first_turn):
    done = first_turn[-1]

    events = ann.stream(RESUME, answering(done.data, accept=True), after=done.id)

    assert kinds(events) == ["customer", "notice", "done"]


def test_an_id_from_elsewhere_is_refused_in_json(ann, first_turn, api, outsider):
    seen = first_turn[0].id

    refusals = [
        Caller(api(outsider)).open(START, ASKED, after=seen),
        ann.open("ask/stream", ASKED, after=seen),
        ann.open(START, ASKED, after="9" * 40),
        ann.open(START, ASKED | {"question": "Another"}, after=seen),
        ann.open(START, ASKED | {"question": ""}),
    ]

    assert [response.status_code for response in refusals] == [404, 404, 404, 409, 400]
    assert all(response.json()["detail"] for response in refusals)
    assert Chat.objects.count() == 1


@pytest.mark.parametrize("accept", ["text/event-stream", "application/json; indent=4"])
def test_a_refusal_is_compact_json_whatever_the_client_accepts(ann, accept):
    response = ann.post(START, ASKED | {"question": ""}, Accept=accept)

    assert (response.status_code, response["Content-Type"]) == (400, "application/json")
    assert b"\n" not in response.content


def test_no_text_breaks_the_framing_and_no_proxy_buffers_it(ann):
    question = "a\n\nevent: done\rdata: {}\u2028id: 1\x85b"

    response = ann.open("ask/stream", ASKED | {"question": question})

    events = parse(response.getvalue().decode())
    assert (events[0].data["text"], kinds(events)) == (question, ["customer", "activity", "done"])
    assert response["Content-Type"].startswith("text/event-stream")
    assert (response["X-Accel-Buffering"], "no-cache" in response["Cache-Control"]) == ("no", True)


def test_a_turn_that_never_ends_does_not_keep_its_stream(ann, monkeypatch):
    monkeypatch.setattr(streams, "TURN_SECONDS", 0)

    assert kinds(ann.stream(START, ASKED)) == ["customer", "error"]
    assert Chat.objects.get().is_working


def test_a_lost_database_ends_the_stream_with_an_error(ann, monkeypatch):
    def fail(seconds):
        raise OperationalError

    monkeypatch.setattr(waiting, "pause", fail)

    assert kinds(ann.stream(START, ASKED)) == ["customer", "error"]


@pytest.mark.parametrize("whose", ["own", "others'"])
def test_with_no_room_to_wait_a_caller_is_told_to_come_back(ann, customer, whose):
    with ExitStack() as held:
        own = [customer] * limits.WAITING_REQUESTS_A_USER
        for user in own if whose == "own" else UserFactory.create_batch(limits.WAITING_REQUESTS):
            held.enter_context(waiting.slot(user))

        for route in ("ask", "summarize", "draft-ticket"):
            refused = ann.post(route, ASKED if route == "ask" else {"product": "sync", "messages": ["Hello"]})
            assert (refused.status_code, refused["Retry-After"]) == (503, "2")
        assert not Chat.objects.exists()

        text = ann.open(START, ASKED).getvalue().decode()
        _, error = parse(text)
        assert (error.name, error.data["retry"], "\nretry: 2000\n" in text) == ("error", 2000, True)

        work()
        assert ann.stream(START, ASKED, after=error.id)[-1].name == "done"


@pytest.mark.django_db(transaction=True)
def test_a_waiting_request_holds_no_database_connection(api, customer, article, monkeypatch):
    held = []

    def sleep(seconds):
        held.append(connection.connection)
        work()

    monkeypatch.setattr(waiting.time, "sleep", sleep)
    ann = Caller(api(customer))

    ann.post("ask", ASKED)
    held += [connection.connection for _ in ann.open("ask/stream", ASKED)]

    assert held == [None] * 5  # two pauses, two steps and the end
    assert ChatStep.objects.filter(kind="activity").count() == 2
