"""Decisions, answers and the record of a fix, through the API."""

import pytest

from agents.runner.kill_switch import set_kill_switch
from tests.agents.driving import work
from tests.agents.fixing import MARKUP, steps_of


def decide(client, call, decision="approve"):
    return client.post(f"/api/tool-calls/{call.pk}/{decision}")


def pending(client, ticket):
    return client.get(f"/api/tickets/{ticket.pk}").json()["pending"]


def answer(client, ticket, **given):
    return client.post(f"/api/tickets/{ticket.pk}/answer", {"step": "icon", "answer": "Yes"} | given)


def test_the_customer_consents_once_and_sees_nothing_of_the_models(api, waiting, ticket, customer, sync):
    call, owner = waiting("medium"), api(customer)
    shown = {
        "id": call.pk,
        "tool": "relink",
        "description": call.description,
        "arguments": {"device": MARKUP},
    }
    assert pending(owner, ticket) == {"type": "consent"} | shown

    given = decide(owner, call).json()
    work()

    assert given.items() >= (shown | {"status": "approved"}).items()
    assert not {"justification", "result", "error", "ruling"} & set(given)
    assert (decide(owner, call).status_code, pending(owner, ticket)) == (409, None)
    assert len(sync.sent("/relink")) == 1


@pytest.mark.parametrize("decision", ["approve", "reject"])
@pytest.mark.parametrize("risk", ["medium", "high"])
def test_nobody_else_decides(api, client, waiting, customer, outsider, staff, admin, risk, decision):
    call = waiting(risk)
    askers = [client, api(outsider), api(staff), api(admin if risk == "medium" else customer)]

    assert [decide(asker, call, decision).status_code for asker in askers] == [401, 404, 403, 403]
    call.refresh_from_db()
    assert call.is_awaiting


def test_staff_list_what_waits_and_an_approver_rejects_it(api, waiting, ticket, customer, staff, approver):
    call, desk = waiting("high"), api(staff)
    awaiting = "/api/tool-calls?status=awaiting_approval"
    [listed] = desk.get(awaiting).json()["results"]
    assert (listed["id"], listed["ticket"], listed["justification"]) == (
        call.pk,
        ticket.pk,
        call.justification,
    )
    assert (api(customer).get(awaiting).status_code, pending(api(customer), ticket)) == (403, None)

    given = decide(api(approver), call, "reject").json()

    assert (given["status"], given["decided_by"]) == ("rejected", approver.email)
    assert desk.get(awaiting).json()["results"] == []
    assert desk.get("/api/tool-calls?status=soon").status_code == 400
    assert "This takes status, risk, source, " in desk.get("/api/tool-calls?colour=red").json()["detail"]


def test_nothing_is_decided_while_the_ai_is_stopped(api, waiting, admin):
    call = waiting("high")
    set_kill_switch(on=True, reason="", by="a test")
    assert decide(api(admin), call).status_code == 503


def test_only_the_customer_answers_and_only_the_step_at_hand(api, asked, ticket, customer, outsider, staff):
    owner = api(customer)
    question = {"type": "answers", "step": "icon", "question": "Is the icon grey?", "answers": ["yes", "no"]}
    assert pending(owner, ticket) == question
    refused = [
        answer(api(outsider), ticket),
        answer(api(staff), ticket),
        answer(owner, ticket, answer="Perhaps"),
        answer(owner, ticket, step="resume"),
    ]
    assert [response.status_code for response in refused] == [404, 403, 400, 409]

    assert answer(owner, ticket).json()["pending"] is None
    work()

    assert answer(owner, ticket).status_code == 409
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "waiting")]


def test_the_session_holds_the_steps_the_checks_and_the_evidence(api, proven, ticket, staff):
    session = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()

    assert [(step["id"], step["outcome"], step["runbook"], step["version"]) for step in session["steps"]] == [
        ("icon", "answered", "sync_paused", 1),
        ("resume", "fixed", "sync_paused", 1),
    ]
    assert [(call["tool"], call["status"]) for call in session["tool_calls"]] == [("status", "succeeded")] * 2
    evidence = session["evidence"]
    assert session["checks"] == [evidence["before"], evidence["after"]]
    assert [(check["verdict"], check["result"]) for check in session["checks"]] == [
        ("failed", {"state": "paused"}),
        ("passed", {"state": "healthy"}),
    ]
    assert (evidence["fix"], evidence["customer_said"]) == ("Choose *Resume*.", "It works now")
