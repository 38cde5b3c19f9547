import pytest

from agents.chats import moves
from agents.models import Chat
from agents.runner.kill_switch import set_kill_switch
from tests.agents.api.calling import ASKED, Caller, answering, on
from tests.agents.chats.chatting import DRAFTING, QUESTION, SOLVE, choose
from tests.factories import CategoryFactory, ProductFactory, TicketFactory
from tickets import actions
from tickets.models import Ticket

EMPTY = ["waiting_for", "prompt_id", "prompt", "draft", "outcome", "ticket_id", "known_issue"]


@pytest.fixture
def offered(ann, claude):
    claude.script(choose("retry_kb", query="a private rewording"), SOLVE)
    return ann.start()


@pytest.fixture
def drafted(ann, claude):
    claude.script(*DRAFTING)
    return ann.start()


def test_a_chat_starts_with_nothing_but_the_question(ann):
    response = ann.post("agent/start", ASKED | {"domain": None})

    chat = response.json()
    assert (response.status_code, chat["domain"]) == (202, "helpdesk")
    assert {name: chat[name] for name in EMPTY} == dict.fromkeys(EMPTY)
    assert [(step["kind"], step["text"]) for step in chat["steps"]] == [("customer", QUESTION)]


def test_a_waiting_chat_shows_its_prompt_and_none_of_the_agent_s_notes(ann, offered):
    assert (offered["waiting_for"], offered["prompt"]["id"]) == ("feedback", offered["prompt_id"])
    assert (offered["prompt"]["kind"], offered["prompt"]["text"]) == ("solution", SOLVE["reply"])
    assert [each["key"] for each in offered["prompt"]["citations"]] == ["sync_paused"]
    assert [step["kind"] for step in offered["steps"]] == ["customer", "activity", "activity", "solution"]
    assert "private rewording" not in ann.get(offered).text


@pytest.mark.parametrize("form", [int, str])
def test_a_reply_counts_once(ann, offered, form):
    reply = {name: form(offered[name]) for name in ("session_id", "prompt_id")} | {"accept": True}

    assert [ann.post("agent/resume", reply).status_code for _ in range(2)] == [202, 409]
    assert ann.worked(offered)["outcome"] == "resolved_by_agent"


@pytest.mark.parametrize(
    ("reply", "status", "cause"),
    [
        ({"prompt_id": "old", "text": "No"}, 409, "moved on"),
        ({"session_id": 10**30, "text": "No"}, 404, "no chat"),
        ({"session_id": [1], "text": "No"}, 400, "whole number or a string"),
        ({"text": None}, 400, "reply is empty"),
        ({"text": "a\x00"}, 400, "NUL"),
        ({"accept": "perhaps"}, 400, "boolean"),
        ({"acept": True}, 400, "Did you mean 'accept'"),
    ],
)
def test_a_bad_reply_changes_nothing(ann, offered, reply, status, cause):
    response = ann.post("agent/resume", answering(offered, **reply))

    assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert ann.get(offered).json() == offered


@pytest.mark.parametrize("domain", ["nobody", "kb_answer"])
def test_only_an_agent_that_converses_can_be_started(ann, domain):
    assert ann.post("agent/start", ASKED | {"domain": domain}).status_code == 400
    assert not Chat.objects.exists()


def test_confirm_files_the_edited_draft_once(ann, drafted, product, customer):
    CategoryFactory(product=product, name="Devices")
    edited = on(drafted, draft={"subject": "Grey icon", "category": "devices"})

    first, again = (ann.post("agent/confirm", edited).json() for _ in range(2))

    ticket = Ticket.objects.get()
    assert (first["outcome"], first["ticket_id"], again) == ("filed", ticket.pk, first)
    assert (ticket.subject, ticket.category.name, ticket.requester) == ("Grey icon", "Devices", customer)
    assert ticket.messages.first().body == drafted["draft"]["body"]


def test_a_chat_s_draft_is_taken_back_unchanged(ann, drafted):
    assert ann.post("create-issue", {"draft": drafted["draft"]}).status_code == 201
    assert ann.post("agent/confirm", on(drafted, draft=drafted["draft"])).json()["outcome"] == "filed"


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"subject": " "}, "subject is empty"),
        ({"body": None}, "may not be null"),
        ({"title": "Mine"}, "no field 'title'"),
        ({"category": "Nope"}, "not a category"),
        ({"product": "other"}, "This chat is about Sync"),
        ("text", "Expected a dictionary"),
    ],
)
def test_a_bad_edit_files_nothing_and_keeps_the_draft(ann, drafted, edits, cause):
    ProductFactory(slug="other")

    response = ann.post("agent/confirm", on(drafted, draft=edits))

    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert (Ticket.objects.count(), ann.get(drafted).json()) == (0, drafted)


def test_confirm_needs_a_draft_that_the_chat_offered(ann, offered):
    own = on(offered, draft={"subject": "Mine", "body": "Mine"})

    assert ann.post("agent/confirm", own).status_code == 409
    assert not Ticket.objects.exists()


@pytest.mark.parametrize("stranger", ["outsider", "staff", "admin"])
def test_nobody_else_finds_a_chat(ann, drafted, api, stranger, request):
    other = Caller(api(request.getfixturevalue(stranger)))

    responses = [other.get(drafted), other.open(f"agent/{drafted['session_id']}/stream")]
    for route in ("resume", "resume/stream"):
        responses.append(other.post(f"agent/{route}", answering(drafted, text="Hello")))
    responses += [other.post(f"agent/{route}", on(drafted)) for route in ("confirm", "abort")]

    assert [response.status_code for response in responses] == [404] * 6
    assert ann.get(drafted).json() == drafted


def test_a_linked_issue_shows_its_public_title_and_never_its_number(ann, product, staff):
    issue = TicketFactory(product=product, subject="Their own words")
    actions.publish(ticket=issue, actor=staff, title="Uploads are down")
    chat = ann.post("agent/start", ASKED).json()
    moves.finish(Chat.objects.get(), moves.Outcome.LINKED, ticket=issue)

    response = ann.get(chat)

    assert (response.json()["ticket_id"], response.json()["known_issue"]) == (None, "Uploads are down")
    assert "Their own words" not in response.text


@pytest.mark.parametrize("how", ["killed", "disabled"])
def test_with_the_agent_off_a_chat_can_only_be_read_or_ended(ann, drafted, settings, how):
    if how == "killed":
        set_kill_switch(on=True, reason="", by="ops")
    else:
        settings.HELPDESK_AGENT_ENABLED = False

    bodies = {"start": ASKED, "resume": answering(drafted, text="Hello"), "confirm": on(drafted)}
    for route in ("start", "start/stream", "resume", "resume/stream", "confirm"):
        response = ann.post(f"agent/{route}", bodies[route.removesuffix("/stream")])
        assert (response.status_code, "open a ticket" in response.json()["detail"]) == (503, True), route

    assert ann.stream(f"agent/{drafted['session_id']}/stream")[-1].data == ann.get(drafted).json() == drafted
    ended = ann.post("agent/abort", on(drafted)).json()
    assert (ended["outcome"], ended["draft"]) == ("aborted", drafted["draft"])
