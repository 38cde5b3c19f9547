from unittest.mock import ANY

import pytest
from django.utils import timezone

from agents.models import Session
from knowledge.models import Article
from support.errors import Refused
from tests.agents.driving import handed_off, let_pass, proposal, reply, said_by_ai, session_of, work, write
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import sections
from tickets import actions


@pytest.fixture
def advised(claude, ticket):
    claude.script(proposal())
    work()
    return ticket


def test_a_reply_gets_a_new_diagnosis_from_the_whole_conversation(claude, ticket):
    claude.script(proposal(confidence=0.5), proposal(reading="answer"))
    work()
    reply(ticket, "It is grey.")

    session = session_of(ticket)
    assert [each.decision for each in session.diagnoses.all()] == ["ask", "proceed"]
    assert [each.kind for each in session.interactions.all()] == [
        "customer_message",
        "question",
        "customer_message",
        "solution",
    ]
    assert sections(claude.requests[1])["untrusted_ticket_data"]["conversation"] == [
        {
            "from": "customer",
            "date": ANY,
            "new": False,
            "text": "The tray icon has been grey since this morning.",
        },
        {"from": "ai", "date": ANY, "new": False, "text": "What colour is the tray icon?"},
        {"from": "customer", "date": ANY, "new": True, "text": "It is grey."},
    ]


@pytest.mark.parametrize("change", [{"status": "draft"}, {"status": "outdated"}, {"audience": "staff"}])
def test_with_no_public_knowledge_no_model_is_called(claude, ticket, change):
    Article.objects.update(**change)
    ArticleFactory()  # another product's
    work()
    assert (handed_off(ticket), claude.requests) == ("no_knowledge", [])


def test_the_model_may_search_once_in_its_own_words(claude, article):
    ticket = TicketFactory(product=article.product, subject="Dateien", body="Nichts wird mehr abgeglichen.")
    claude.script(proposal(search_query="files stopped syncing"), proposal(search_query="and again"))
    work()

    first, second = map(sections, claude.requests)
    assert (first["knowledge_base_data"], first["desk_state"]["may_search"]) == ([], True)
    assert [found["article_key"] for found in second["knowledge_base_data"]] == ["sync_paused"]
    assert second["desk_state"]["may_search"] is False
    assert session_of(ticket).diagnoses.get().decision == "proceed"


def test_cited_articles_stay_among_the_passages(claude, advised):
    ArticleFactory.create_batch(
        8, product=advised.product, title="Invoice totals", body="Invoice VAT refund totals."
    )
    Article.objects.filter(key="sync_paused").update(title="Paused", body="Choose Resume.")
    claude.script(proposal(confidence=0.1))
    reply(advised, "Invoice VAT refund totals")
    assert "sync_paused" in [
        each["article_key"] for each in sections(claude.requests[1])["knowledge_base_data"]
    ]


def test_two_solutions_at_most(claude, advised):
    claude.script(
        proposal(reading="not_helped", reply="Restart."), proposal(reading="not_helped", reply="Reinstall.")
    )
    reply(advised, "Not fixed.")
    reply(advised, "Still unresolved.")

    assert handed_off(advised) == "solutions_exhausted"
    summary = session_of(advised).escalation.summary
    assert summary["solutions"] == [
        {"solution": "Choose Resume in the tray menu.", "answer": "Not fixed."},
        {"solution": "Restart.", "answer": "Still unresolved."},
    ]
    assert summary["articles"] == [{"key": "sync_paused", "title": "Files have stopped syncing"}]
    assert (summary["problem"], summary["diagnosis"]["confidence"]) == ("Syncing is paused.", 0.9)


@pytest.mark.parametrize("second", ["", "Choose **Resume** in the tray menu!"])
def test_no_second_solution_or_the_same_one_hands_off(claude, advised, second):
    claude.script(proposal(reading="not_helped", reply=second))
    reply(advised, "No luck.")
    assert (handed_off(advised), len(said_by_ai(advised))) == ("solutions_exhausted", 1)


def test_saying_that_it_works_is_not_proof(claude, advised):
    claude.script(proposal(reading="fixed"))
    reply(advised, "It works now.")
    assert handed_off(advised) == "unverified_fix"
    assert (advised.resolved_by, advised.get_priority_display()) == ("", "Low")


def test_done_is_met_with_a_question_and_a_question_with_an_answer(claude, advised):
    claude.script(
        proposal(reading="question", reply="It is beside the clock."),
        proposal(reading="done", question="Are your files syncing now?"),
        proposal(reading="not_helped", reply="Restart."),
    )
    for text in ["Where is the tray?", "Done.", "No."]:
        reply(advised, text)
    assert said_by_ai(advised)[1:] == ["It is beside the clock.", "Are your files syncing now?", "Restart."]


def test_a_first_message_is_not_read_as_a_reply(claude, ticket):
    claude.script(proposal(reading="fixed"))
    work()
    assert session_of(ticket).status == "troubleshooting"


def test_the_model_may_ask_for_a_person(claude, ticket):
    claude.script(proposal(tool_call={"tool": "escalate", "arguments": "{}", "reason": "A refund."}))
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == ("model_requested", [])


def test_the_button_for_a_person_needs_no_model(claude, ticket):
    actions.request_person(ticket=ticket, actor=ticket.requester)
    work()
    assert (handed_off(ticket), claude.requests) == ("human_requested", [])


def test_that_solved_it_cancels_the_session(claude, advised):
    actions.mark_solved(ticket=advised, actor=advised.requester)
    assert (session_of(advised).status, advised.resolved_by) == ("cancelled", "customer")
    claude.script(proposal(small_talk="thanks"))
    reply(advised, "Thanks!")
    advised.refresh_from_db()
    assert (advised.status, advised.resolved_by, len(said_by_ai(advised))) == ("resolved", "customer", 1)


@pytest.mark.parametrize(
    "act",
    [
        actions.take,
        actions.resolve,
        actions.close,
        lambda ticket, actor: actions.reply(ticket=ticket, actor=actor, body="I have this."),
        lambda ticket, actor: actions.assign(ticket=ticket, actor=actor, assignee=actor),
    ],
)
def test_staff_take_over(claude, ticket, staff, act):
    act(ticket=ticket, actor=staff)
    work()
    escalation = session_of(ticket).escalation
    assert (escalation.reason, escalation.actor, claude.requests) == ("taken_over", staff, [])


def test_a_note_leaves_the_ai_working(advised, staff):
    actions.add_note(ticket=advised, actor=staff, body="Watching this one.")
    assert session_of(advised).is_active


def test_an_old_request_for_a_person_does_not_end_the_next_session(claude, ticket, staff):
    claude.otherwise = proposal(wants_person=True)
    work()
    assert handed_off(ticket) == "human_requested"

    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert [each.status for each in ticket.sessions.all()] == ["escalated", "troubleshooting"]
    reply(ticket, "I did ask for a human.")
    assert handed_off(ticket) == "human_requested"


def test_a_callers_ticket_waits_until_staff_hand_it_over(claude, article, staff):
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    assert not ticket.sessions.exists()
    claude.script(proposal())
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert len(said_by_ai(ticket)) == 1


def test_a_reply_to_a_closed_ticket_gets_a_session_of_its_own(advised, staff):
    actions.close(ticket=advised, actor=staff)
    write(advised, "It is back.")
    assert Session.objects.active().get().ticket.follows == advised


def test_a_product_with_the_ai_off(claude, article, staff):
    article.product.mode = "off"
    article.product.save()
    ticket = TicketFactory(product=article.product)
    assert handed_off(ticket) == "ai_off"
    with pytest.raises(Refused, match="off for Sync"):
        actions.hand_back(ticket=ticket, actor=staff)
    assert handed_off(ticket) == "ai_off"


def test_fragments_get_one_answer_even_from_a_quick_model(claude, advised, quiet_period, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    claude.script(proposal(reading="not_helped", reply="Restart."))
    for fragment in ["so", "my files", "still do not sync"]:
        let_pass(quiet_period / 2)
        reply(advised, fragment)
    assert len(claude.requests) == 1
    let_pass(quiet_period)
    work()
    assert (said_by_ai(advised)[1:], len(claude.requests)) == (["Restart."], 2)
