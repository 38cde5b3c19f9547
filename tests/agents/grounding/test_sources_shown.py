"""A customer is shown only the sources that the answer used."""

import pytest

from agents.chats import actions as chats
from agents.chats.ask import one_shots
from tests.agents.chats.chatting import choose
from tests.agents.drafting import heard_by_customer, press, suggestion_of
from tests.agents.driving import QUOTE, proposal, session_of, work
from tests.agents.fixing import using
from tests.factories import ArticleFactory

BATTERY = "Switch off battery saver under Power, then wait 10 minutes."
BOTH = [{"article_key": "sync_paused", "quote": QUOTE}, {"article_key": "battery", "quote": BATTERY}]
GERMAN = "Schalten Sie den Energiesparmodus aus."


@pytest.fixture(autouse=True)
def battery(article):
    body = f"Files stop syncing on a low battery. {BATTERY}"
    return ArticleFactory(product=article.product, key="battery", title="Syncing on battery", body=body)


def keys(citations):
    return [each["key"] for each in citations]


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ({"reply": "Choose Resume in the tray menu."}, ["sync_paused"]),
        ({"reply": "Turn battery saver off. It is under Power."}, ["battery"]),
        (
            {"reply": "Choose Resume in the tray menu, and switch off battery saver."},
            ["sync_paused", "battery"],
        ),
        ({"reply": QUOTE, "reply_sources": ["sync_paused", "battery"]}, ["sync_paused"]),
        ({"reply": "It will go on once you plug it in.", "reply_sources": ["battery"]}, ["battery"]),
        ({"reply": "Please send us your logs."}, []),
        ({"reply": f"{GERMAN} Warten Sie 10 Minuten."}, ["battery"]),
        ({"reply": GERMAN, "reply_sources": ["battery", "invented"]}, ["battery"]),
        ({"reply": "Klicken Sie auf Fortsetzen."}, ["sync_paused"]),
    ],
    ids=str,
)
def test_a_ticket(claude, ticket, answer, shown):
    claude.script(proposal(citations=BOTH, **answer))
    work()
    assert keys(ticket.messages.get(author_role="ai").citations) == shown
    assert len(session_of(ticket).diagnoses.get().citations) == 2


def test_a_quote_that_only_names_the_symptom_is_left_out(claude, ticket):
    symptom = {"article_key": "battery", "quote": "Files stop syncing on a low battery."}
    claude.script(proposal(problem_type="battery", citations=[symptom, BOTH[1]], reply="Wait 10 minutes."))
    work()
    assert [each["quote"] for each in ticket.messages.last().citations] == [BATTERY]


def test_an_answer_from_a_look_up_has_no_source(claude, ticket):
    look_up = {"tool": "ticket_status", "arguments": "{}", "reason": "To see."}
    claude.script(
        using() | {"tool_call": look_up}, proposal(reply=f"Your ticket {ticket.pk} has status open.")
    )
    work()
    assert ticket.messages.get(author_role="ai").citations == []


def test_ask_and_chats(claude, customer, product):
    question = "My files stopped syncing"
    claude.script({"citations": BOTH, "confidence": 0.9, "answer": BATTERY})
    asked = one_shots.ask(actor=customer, product=product, question=question)
    work()
    claude.script(choose("propose_solution", citations=BOTH[::-1], reply=QUOTE))
    chat = chats.start(actor=customer, product=product, question=f"{question}!")
    work()

    asked.refresh_from_db()
    assert (keys(asked.result["citations"]), keys(chat.steps.last().citations)) == (
        ["battery"],
        ["sync_paused"],
    )


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        (f"Hello! {BATTERY}", ["battery"]),
        ("Open the tray menu, then choose Resume.", ["sync_paused"]),
        (BATTERY.replace("10", "45"), []),
        (f"Do not {BATTERY}", []),
        ("I will call you today.", []),
    ],
)
def test_a_draft_that_staff_rewrite(claude, ticket, signed_in, staff, sent, shown):
    desk = signed_in(staff)
    claude.script(proposal(confidence=0.1), proposal(citations=BOTH, reply=f"{QUOTE} {BATTERY}"))
    work()
    press(desk, ticket, "draft")
    work()
    press(desk, ticket, f"edit-draft:{suggestion_of(ticket).pk}")
    press(desk, ticket, "reply", body=sent)
    assert keys(heard_by_customer(ticket)[-1].citations) == shown
