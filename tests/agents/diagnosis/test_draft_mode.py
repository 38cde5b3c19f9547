"""A product in draft mode: the AI works, and only staff hear from it."""

import pytest

from agents import audit
from agents.chats import actions as chats
from agents.chats.ask import one_shots
from agents.diagnosis import approvals
from agents.diagnosis.drafts import actions as drafts
from agents.insights.metrics import AgentMetrics
from agents.models import Session, Suggestion, ToolCall
from agents.runner.kill_switch import end_sessions_if_killed, set_kill_switch
from policies.models import Budget
from support.errors import Conflict, Unavailable
from tests.agents.drafting import REPLY, heard_by_customer, page, set_mode, suggestion_of
from tests.agents.driving import proposal, reply, said_by_ai, session_of, work
from tests.agents.fixing import last_call, using
from tests.factories import TicketFactory
from tests.scripted_api import sections
from tickets import actions


@pytest.fixture
def new_ticket(article, customer):
    set_mode(article.product, "draft")
    return TicketFactory(product=article.product, actor=customer)


def test_a_new_ticket_is_staffs_and_gets_one_turn(claude, new_ticket, sync, signed_in, staff):
    assert (new_ticket.status, new_ticket.handler, new_ticket.handoff_reason) == (
        "open",
        "human",
        "draft_mode",
    )
    sync.add_runbook()
    claude.script(proposal(severity="high"))
    work()
    reply(new_ticket, "Anyone there?")

    session = new_ticket.sessions.get()
    assert (session.agent, session.status, session.diagnoses.get().band) == ("draft", "escalated", "high")
    assert (suggestion_of(new_ticket).body, new_ticket.get_priority_display()) == (REPLY, "High")
    assert sections(claude.requests[0])["desk_state"]["problem_types_with_a_runbook"] == []
    assert (len(claude.requests), heard_by_customer(new_ticket), audit.violations()) == (1, [], [])
    assert 'value="hand-back"' not in page(signed_in(staff), new_ticket)


def test_it_looks_things_up_and_is_offered_nothing_else(claude, new_ticket, sync):
    sync.add_check()
    sync.add_relink("low")
    claude.script(using("status", {}), proposal())
    work()

    first, second = map(sections, claude.requests)
    offered = {tool["tool"] for tool in first["tools"]}
    assert offered == {"status", "ticket_status", "known_issues", "search_knowledge"}
    assert "paused" in second["untrusted_tool_results"][0]["result"]
    assert (suggestion_of(new_ticket).body, audit.violations()) == (REPLY, [])


@pytest.mark.parametrize(("risk", "read_only"), [("low", False), ("medium", True), ("high", False)])
def test_the_gate_refuses_any_other_tool_and_staff_still_get_a_reply(
    claude, new_ticket, sync, risk, read_only
):
    sync.add_relink(risk, read_only=read_only)
    claude.otherwise = using()
    work()

    assert list(ToolCall.objects.values_list("status", "ruling")) == [("refused", "only_drafting")]
    assert (sync.service.requests, heard_by_customer(new_ticket)) == ([], [])
    assert suggestion_of(new_ticket).body == REPLY


def test_a_stopped_draft_tells_staff_and_not_the_customer(new_ticket, product, customer, signed_in, staff):
    set_kill_switch(on=True, reason="Drill", by="ops")
    end_sessions_if_killed()
    while_killed = TicketFactory(product=product)
    set_kill_switch(on=False, reason="", by="ops")
    budget = Budget.current()
    budget.daily_sessions = 1
    budget.save()
    TicketFactory(product=product, actor=customer)
    over_budget = TicketFactory(product=product, actor=customer)

    desk, killed = signed_in(staff), "The kill switch stopped the AI."
    for ticket, why in [(new_ticket, killed), (while_killed, killed), (over_budget, "Budget used up.")]:
        assert f"suggest.</strong> {why}" in page(desk, ticket)
        assert heard_by_customer(ticket) == []
    assert audit.violations() == []


def test_neither_a_hand_back_nor_ask_lets_the_ai_speak(claude, article, product, customer, staff):
    chat = chats.start(actor=customer, product=product, question="My files stopped syncing")
    set_mode(product, "draft")
    ticket = TicketFactory(product=product, actor=staff, caller_email=customer.email)

    with pytest.raises(Conflict, match="draft mode"):
        actions.hand_back(ticket=ticket, actor=staff)
    with pytest.raises(Unavailable):
        chats.start(actor=customer, product=product, question="Still stopped")
    asked = one_shots.ask(actor=customer, product=product, question="How do I resume syncing?")
    work()

    chat.refresh_from_db()
    assert (chat.outcome, asked.result["citations"], claude.requests) == ("aborted", [], [])
    assert not Session.objects.active().exists()


def test_a_live_session_turns_into_a_draft_at_its_next_turn(waiting, claude, ticket, sync, approver):
    call = waiting("high")
    said = said_by_ai(ticket)
    set_mode(ticket.product, "draft")
    approvals.approve(call=call, actor=approver)
    claude.script(proposal())
    work()

    ticket.refresh_from_db()
    assert (ticket.handler, ticket.handoff_reason, said_by_ai(ticket)) == ("human", "draft_mode", said)
    assert "A person will reply" in ticket.messages.last().body
    assert (last_call().status, sync.service.requests) == ("cancelled", [])
    assert (suggestion_of(ticket).body, audit.violations()) == (REPLY, [])


def test_going_live_does_not_let_a_draft_speak(claude, new_ticket):
    set_mode(new_ticket.product, "live")
    claude.script(proposal())
    work()

    assert suggestion_of(new_ticket).is_pending and heard_by_customer(new_ticket) == []


def test_the_metrics_count_drafts_and_the_audit_holds_them_to_their_rules(claude, new_ticket, sync, staff):
    sync.add_check()
    claude.script(using("status", {}), proposal())
    work()
    actions.post_ai_message(ticket=new_ticket, body="Unreviewed")
    drafts.send(ticket=new_ticket, actor=staff, suggestion_id=suggestion_of(new_ticket).pk)
    counted = [(each.labels, each.value) for family in AgentMetrics().collect() for each in family.samples]
    assert ({"outcome": "sent"}, 1) in counted and ({"agent": "draft", "trigger": "new_ticket"}, 1) in counted

    session = session_of(new_ticket)
    new_ticket.messages.filter(author_role="ai").update(created_at=session.started_at)
    ToolCall.objects.update(read_only=False)
    Suggestion.objects.update(outcome="edited")

    found = "\n".join(audit.violations())
    assert all(fault in found for fault in ("ran for a draft", "no active session", "is called edited"))
