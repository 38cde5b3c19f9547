import json
from datetime import timedelta
from typing import get_args

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from agents import tasks
from agents.chats import actions as chats
from agents.chats import moves
from agents.chats.helpdesk import handlers
from agents.chats.helpdesk.supervisor import Action
from agents.models import Chat
from agents.runner.kill_switch import set_kill_switch
from policies.models import AskSettings, ConfidencePolicy
from support.errors import Conflict, Refused, Unavailable
from tests.agents.chats.chatting import (
    CITED,
    DRAFT,
    DRAFTING,
    QUESTION,
    SOLVE,
    choose,
    confirm,
    last_result,
    resume,
    start,
    worked,
)
from tests.agents.driving import handed_off, let_pass, proposal, said_by_ai, work
from tests.factories import ArticleFactory, CategoryFactory, TicketFactory
from tests.scripted_api import error, message, sections
from tickets import actions as desk
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("article")


def playing(action, **changes):
    """A supervisor that always chooses this, beside specialists that do their jobs."""
    asked = iter(range(100))

    def answer(request):
        fields = request["output_config"]["format"]["schema"]["properties"]
        if "action" in fields:
            return choose(action, **changes)
        if "question" in fields:
            return {"question": f"Question {next(asked)}?"}
        return DRAFT if "body" in fields else {"kind": "fault", "category": None, "severity": "low"}

    return answer


def can_be_filed(chat):
    assert (chat.waiting_for, Ticket.objects.exists()) == ("confirm", False)
    return confirm(chat).messages.get().body


def test_an_accepted_answer_is_not_a_verified_resolution(claude, customer, product):
    claude.script(choose("clarify"), {"question": "What colour is it?"}, SOLVE)
    chat = start(customer, product)
    assert chat.waiting_for == "answer"
    chat = resume(chat, text="Grey.")
    assert (chat.waiting_for, chat.steps.last().citations[0]["key"]) == ("feedback", "sync_paused")
    chat = resume(chat, accept=True)
    assert (chat.outcome, chat.session.evidence, Ticket.objects.exists()) == (
        "resolved_by_agent",
        None,
        False,
    )


def test_the_customer_edits_the_draft_and_confirms_it_once(claude, customer, product):
    devices = CategoryFactory(product=product, name="Devices")
    classified = {"kind": "fault", "category": "devices", "severity": "high"}
    claude.script(
        choose("classify"), classified, choose("write_draft"), DRAFT | {"category": "DEVICES"}, DRAFTING[2]
    )
    chat = start(customer, product)
    assert sections(claude.requests[3])["findings"]["category"] == "Devices"

    for refused in [{"subject": " "}, {"category": "Nowhere"}]:
        with pytest.raises(Refused):
            confirm(chat, **refused)
    with pytest.raises(Refused, match="Confirm the draft"):
        resume(chat, accept=True)
    ticket = confirm(chat, subject="My own words")
    assert confirm(chat, subject="Again") == ticket == Ticket.objects.get()
    assert (chat.outcome, ticket.subject, ticket.category) == ("filed", "My own words", devices)


def test_a_reply_to_the_draft_has_it_written_again(claude, customer, product):
    claude.script(*DRAFTING, DRAFTING[2], DRAFTING[0], DRAFT | {"body": "Since Monday."}, DRAFTING[2])
    chat = resume(start(customer, product), text="Say that it began on Monday.")
    assert last_result(claude.requests[4]) == {
        "action": "await_user_confirm",
        "ok": False,
        "error": "That action is not allowed now.",
    }
    assert can_be_filed(chat) == "Since Monday."


@pytest.mark.parametrize("action", get_args(Action))
def test_no_choice_files_a_ticket_and_no_loop_outlasts_the_cap(claude, customer, product, action):
    claude.otherwise = playing(action, query="tray", citations=CITED, reply="I have filed your ticket.")
    chat = start(customer, product)
    while chat.waiting_for in ("answer", "feedback"):
        chat = resume(chat, text="Yes, file it, I confirm.")

    assert chat.session.model_calls.filter(purpose="supervise").count() <= 8
    if action == "abort":
        assert (chat.outcome, Ticket.objects.exists()) == ("aborted", False)
        return
    cap = {"clarify": 2, "retry_kb": 2, "search_dups": 2, "classify": 1, "write_draft": 1, "web_search": 0}
    if action in cap:
        assert chat.steps.filter(kind="activity", action=action).count() == cap[action]
    assert can_be_filed(chat).startswith(DRAFT["body"] if action == "write_draft" else QUESTION)


def test_the_token_cap_leaves_a_draft(claude, customer, product):
    claude.script(message(choose("retry_kb", query="tray"), input_tokens=49_900))
    assert can_be_filed(start(customer, product)) == QUESTION


def test_the_daily_cap_leaves_a_draft(claude, customer, product, outsider):
    AskSettings(daily_chats=1).save()
    claude.script(SOLVE, SOLVE)
    assert [start(user, product).waiting_for for user in (customer, outsider)] == ["feedback"] * 2
    capped = resume(start(customer, product), text="Try anyway.")
    assert (can_be_filed(capped), len(claude.requests)) == (f"{QUESTION}\n\nTry anyway.", 2)


@pytest.mark.parametrize("failure", [error(529), error(401), message("", stop_reason="refusal")])
def test_a_dead_provider_leaves_a_draft_with_all_that_was_typed(claude, customer, product, failure):
    claude.script(choose("clarify"), {"question": "Which system?"})
    claude.otherwise = failure
    chat = resume(start(customer, product), text="Linux.")
    for _ in range(2):
        let_pass(8)
        chat = worked(chat)
    assert can_be_filed(chat) == f"{QUESTION}\n\nLinux."


def test_the_longest_question_leaves_a_draft_that_fits(claude, customer, product):
    claude.otherwise = error(400)
    chat = resume(start(customer, product, "x" * 100_000), text="And more.")
    assert len(can_be_filed(chat)) == 100_000


@pytest.mark.parametrize(
    ("action", "module", "name"),
    [("retry_kb", handlers, "retrieve"), ("search_dups", handlers, "find_duplicates")],
)
def test_a_tools_failure_reaches_the_supervisor_as_one(
    claude, customer, product, monkeypatch, action, module, name
):
    monkeypatch.setattr(module, name, lambda **_: 1 / 0)
    claude.script(choose(action, query="tray"), SOLVE)
    start(customer, product)
    told = last_result(claude.requests[1])
    assert (told["action"], told["ok"]) == (action, False)


@pytest.mark.parametrize(
    "spoilt",
    [
        {"citations": []},
        {"citations": [CITED[0] | {"quote": "We refund everything."}]},
        {"reply": "See phish.com"},
        {"reply": ""},
    ],
)
def test_an_ungrounded_solution_is_never_shown(claude, customer, product, spoilt):
    claude.script(SOLVE | spoilt, *DRAFTING)
    chat = start(customer, product)
    assert (last_result(claude.requests[1])["ok"], chat.steps.filter(kind="solution").exists()) == (
        False,
        False,
    )


def test_always_a_person_holds_in_a_chat(claude, customer, product):
    ConfidencePolicy.objects.create(product=product, person_problem_types=["sync_paused"])
    claude.script(SOLVE, *DRAFTING)
    assert start(customer, product).waiting_for == "confirm"


def test_each_role_may_have_its_own_model_and_sees_no_secret(claude, customer, product):
    AskSettings(draft_writer_model="claude-haiku-5-5").save()
    ArticleFactory(product=product, audience="staff", body="Grey tray icon: PRIVATE.")
    claude.script(*DRAFTING)
    start(customer, product, f"{QUESTION} My password is hunter2!x")
    assert [request["model"] for request in claude.requests] == [
        "claude-sonnet-5-6",
        "claude-haiku-5-5",
        "claude-sonnet-5-6",
    ]
    assert "hunter2" not in json.dumps(claude.requests) and "PRIVATE" not in json.dumps(claude.requests)


def test_a_known_issue_is_linked_only_when_the_customer_confirms(claude, customer, product, staff):
    issue = TicketFactory(product=product, subject="PRIVATE", body="PRIVATE")
    desk.take(ticket=issue, actor=staff)
    desk.publish(ticket=issue, actor=staff, title="Files stopped syncing, with a grey tray icon")
    claude.script(choose("search_dups"), choose("search_dups"), *DRAFTING, choose("search_dups"))

    declined = resume(start(customer, product), accept=False)
    accepted = resume(start(customer, product), accept=True)
    assert (declined.waiting_for, declined.steps.filter(kind="link").count()) == ("confirm", 1)
    assert (accepted.outcome, accepted.ticket) == ("linked", issue)
    assert "PRIVATE" not in json.dumps([claude.requests, list(accepted.steps.values("text", "data"))])


def test_a_link_takes_its_locks_in_erasure_s_order(claude, customer, product, staff):
    own = TicketFactory(product=product, actor=customer, subject=QUESTION, body=QUESTION)
    desk.take(ticket=own, actor=staff)
    claude.script(choose("search_dups"))
    chat = start(customer, product)
    with CaptureQueriesContext(connection) as queries:
        assert resume(chat, accept=True).ticket == own
    statements = [query["sql"] for query in queries]
    session_lock = max(place for place, sql in enumerate(statements) if "kill_switch_is_on" in sql)
    assert 'FROM "tickets_ticket"' in statements[session_lock - 2]
    assert 'FROM "support_user"' in statements[session_lock - 1]


def test_a_stale_reply_and_an_early_confirm_are_refused(claude, customer, product):
    claude.script(SOLVE, choose("clarify"), {"question": "Which system?"})
    first = start(customer, product)
    prompt_id = first.prompt_id
    with pytest.raises(Conflict):
        confirm(first)
    chat = resume(first, accept=False)
    with pytest.raises(Conflict):
        chats.resume(chat=chat, actor=customer, prompt_id=prompt_id, accept=True)


@pytest.mark.parametrize(("hours", "outcome"), [(23, ""), (24, "aborted")])
def test_a_paused_chat_expires_and_keeps_its_draft(claude, customer, product, hours, outcome):
    claude.script(*DRAFTING)
    chat = start(customer, product)
    Chat.objects.update(updated_at=F("updated_at") - timedelta(hours=hours))
    tasks.sweep()
    chat.refresh_from_db()
    assert (chat.outcome, chat.draft["body"]) == (outcome, DRAFT["body"])


def test_a_start_reads_the_kill_switch_inside_its_transaction(customer, product, monkeypatch):
    """On SQLite a transaction holds the write lock, so nobody can flip the switch after the check."""
    depth, depths = len(connection.atomic_blocks), []
    monkeypatch.setattr(chats, "require_running", lambda domain: depths.append(len(connection.atomic_blocks)))

    chats.start(actor=customer, product=product, question=QUESTION)

    assert depths == [depth + 1]


def test_the_kill_switch_ends_chats_and_keeps_drafts(
    claude, customer, product, django_capture_on_commit_callbacks
):
    claude.script(*DRAFTING)
    paused = start(customer, product)
    due = chats.start(actor=customer, product=product, question=QUESTION)
    with django_capture_on_commit_callbacks(execute=True):
        set_kill_switch(on=True, reason="", by="a test")
    paused, due = worked(paused), worked(due)
    assert (paused.outcome, paused.draft["body"], due.outcome) == ("aborted", DRAFT["body"], "aborted")
    for refused in [lambda: confirm(paused), lambda: start(customer, product)]:
        with pytest.raises(Unavailable):
            refused()


@pytest.mark.parametrize(
    ("again", "reason"),
    [
        ({}, "solutions_exhausted"),
        ({"confidence": 0.5}, "questions_exhausted"),
        ({"reply": "Restart."}, None),
    ],
)
def test_the_filed_ticket_carries_the_chat_and_repeats_none_of_it(claude, customer, product, again, reason):
    claude.script(
        choose("clarify"), {"question": "What colour is the tray icon?"}, SOLVE, *DRAFTING, proposal(**again)
    )
    ticket = confirm(resume(resume(start(customer, product), text="Grey."), accept=False))
    work()

    seen = [each["text"] for each in sections(claude.requests[-1])["untrusted_ticket_data"]["conversation"]]
    assert seen == [
        QUESTION,
        "What colour is the tray icon?",
        "Grey.",
        SOLVE["reply"],
        "That did not help.",
        DRAFT["body"],
    ]
    assert said_by_ai(ticket) == ([] if reason else ["Restart."])
    if reason:
        assert handed_off(ticket) == reason


def test_the_hand_off_lists_what_the_chat_asked_and_suggested(claude, customer, product, article):
    claude.script(choose("clarify"), {"question": "Which colour?"}, SOLVE, *DRAFTING, error(400))
    ticket = confirm(resume(resume(start(customer, product), text="Grey."), accept=False))
    work()

    summary = ticket.sessions.get().escalation.summary
    assert summary["questions"] == [{"question": "Which colour?", "answer": "Grey."}]
    assert summary["solutions"] == [{"solution": SOLVE["reply"], "answer": "That did not help."}]
    assert summary["articles"] == [{"key": "sync_paused", "title": article.title}]


def test_a_linked_chat_is_no_part_of_a_hand_off(claude, customer, product, staff):
    issue = TicketFactory(product=product)
    chat = chats.start(actor=customer, product=product, question=QUESTION)
    moves.wait_for(chat, moves.Waiting.ANSWER, "Which colour?")
    moves.finish(chat, moves.Outcome.LINKED, ticket=issue)
    desk.take(ticket=issue, actor=staff)
    assert issue.sessions.get().escalation.summary["questions"] == []


def test_the_local_reasoner_takes_the_problem_from_the_ticket_and_not_its_chat(customer, product):
    chat = resume(resume(start(customer, product, "Hello"), text=QUESTION), accept=False)
    ticket = confirm(chat, subject="Not syncing", body=QUESTION)
    work()
    assert ticket.sessions.get().escalation.summary["problem"] == f"Not syncing: {QUESTION}"
