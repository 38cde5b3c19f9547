"""Calls that the model proposes, from the gate to the result."""

import json
import threading

import pytest

from agents.models import ToolCall
from policies.models import Budget, Grant, Tool
from tests.agents.driving import handed_off, proposal, reply, said_by_ai, session_of, work
from tests.agents.fixing import DEVICE, last_call, using
from tests.factories import ArticleFactory, ProductFactory, TicketFactory
from tests.scripted_api import sections
from tests.tool_service import Response
from tickets import actions
from tickets.models import Ticket


def results_seen(request):
    return sections(request)["untrusted_tool_results"]


def test_a_low_risk_look_up_runs_at_once_and_the_model_sees_it(claude, ticket, sync, service):
    sync.add_check(verifies=[])
    service.routes["/status"] = {"state": "paused", "password": "hunter2", "owner": "jo@example.com"}
    claude.script(using("status", {}), proposal())
    work()

    [request] = sync.sent("/status")
    assert request.headers["Idempotency-Key"] == str(last_call().idempotency_key)
    [seen] = results_seen(claude.requests[1])
    assert (seen["status"], "paused" in seen["result"]) == ("succeeded", True)
    assert "hunter2" not in json.dumps(claude.requests) and "jo@" not in json.dumps(claude.requests)
    assert said_by_ai(ticket) == ["Choose Resume in the tray menu."]


SPOILED = {
    "unknown": lambda tool: tool.delete(),
    "off": lambda tool: Tool.objects.filter(pk=tool.pk).update(enabled=False),
    "other_product": lambda tool: Tool.objects.filter(pk=tool.pk).update(product=ProductFactory()),
    "not_permitted": lambda tool: Grant.objects.update(product=ProductFactory()),
    "bad_arguments": lambda tool: Tool.objects.filter(pk=tool.pk).update(arguments={}),
}


@pytest.mark.parametrize("risk", ["low", "medium", "high"])
@pytest.mark.parametrize("ruling", SPOILED)
def test_a_refusal_is_recorded_and_nobody_is_asked(claude, ticket, sync, service, risk, ruling):
    SPOILED[ruling](sync.add_relink(risk))
    claude.script(using(), proposal())
    work()

    assert (last_call().status, last_call().ruling, service.requests) == ("refused", ruling, [])
    assert results_seen(claude.requests[1])[0]["status"] == "refused"
    assert session_of(ticket).status == "troubleshooting"


@pytest.mark.parametrize(
    "arguments",
    [
        {"device": "primary", "email": "victim@example.com"},
        {"device": "primary", "customer": {"email": "victim@example.com"}},
        {"device": 7},
        {"device": "a\0b"},
        {"device": "\ud800"},
        {"device": "x" * 20_000},
        '{"device": NaN}',
        '["primary"]',
        "[" * 5000,
        "not JSON",
    ],
    ids=lambda arguments: ascii(arguments)[:40],
)
def test_bad_arguments_and_another_customers_identity(claude, ticket, sync, service, arguments):
    sync.add_relink()
    claude.script(using(arguments=arguments), proposal())
    work()
    assert (last_call().ruling, service.requests) == ("bad_arguments", [])


def test_the_server_says_who_the_customer_is(claude, ticket, sync):
    sync.add_relink()
    forged = '{customer.id}", "email": "victim@example.com'
    claude.script(using(arguments={"device": forged}))
    work()
    assert sync.sent("/relink")[0].json == {"email": ticket.requester.email, "device": forged}


@pytest.mark.parametrize("confidence", [0.5, 0.1])
def test_only_a_diagnosis_that_proceeds_may_use_a_tool(claude, ticket, sync, confidence):
    sync.add_relink()
    claude.script(using(confidence=confidence))
    work()
    assert not ToolCall.objects.exists()


def test_the_same_change_is_not_sent_twice_even_in_a_new_session(claude, ticket, sync, staff):
    sync.add_relink()
    claude.script(using(), using(reading="not_helped"), proposal(), using(), proposal())
    work()
    reply(ticket, "No good.")
    actions.take(ticket=ticket, actor=staff)
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert [call.ruling for call in ToolCall.objects.all()] == ["run", "repeat", "repeat"]
    assert len(sync.sent("/relink")) == 1


def test_an_argument_that_is_not_sent_does_not_make_it_another_change(claude, ticket, sync, service):
    sync.add_relink(arguments=DEVICE | {"properties": DEVICE["properties"] | {"note": {"type": "string"}}})
    service.routes["/relink"] = Response(409, "No")
    claude.script(using(), using(arguments={"device": "primary", "note": "again"}), proposal())
    work()
    assert (last_call().ruling, len(sync.sent("/relink"))) == ("repeat", 1)


def test_the_budget_ends_a_model_that_keeps_proposing(claude, ticket):
    Budget(tool_calls=3).save()
    claude.otherwise = using("known_issues", {})
    work()
    assert handed_off(ticket) == "budget_exhausted"
    assert [call.status for call in ToolCall.objects.all()] == ["succeeded"] * 3 + ["refused"]


@pytest.mark.parametrize(
    "answer",
    [
        Response(500, "Oops"),
        Response(302, "", {"Location": "/elsewhere"}),
        Response(200, "<html>Sign in</html>", {"Content-Type": "text/html"}),
        {"padding": "x" * 2_000_000},
    ],
    ids=["500", "redirect", "HTML", "too large"],
)
def test_the_second_failure_hands_off(claude, ticket, sync, service, answer):
    sync.add_check(verifies=[])
    service.routes["/status"] = answer
    claude.otherwise = using("status", {})
    work()

    assert (handed_off(ticket), len(service.requests)) == ("tool_failed", 2)
    assert results_seen(claude.requests[1])[0]["status"] == "failed"
    assert [call["status"] for call in session_of(ticket).escalation.summary["tool_calls"]] == ["failed"] * 2


def test_a_change_that_times_out_is_unknown_and_never_repeated(claude, ticket, sync, service):
    release = threading.Event()
    sync.add_relink(timeout=1)
    service.routes["/relink"] = lambda _: release.wait(30) and {}
    claude.otherwise = using()
    work()
    release.set()

    assert (handed_off(ticket), last_call().status, last_call().result) == ("tool_failed", "unknown", None)
    assert "unknown" in session_of(ticket).escalation.detail
    assert len(claude.requests) == 1


def test_built_in_tools_show_only_what_the_customer_may_see(claude, ticket, staff):
    others = TicketFactory(product=ticket.product, subject="PRIVATE")
    actions.take(ticket=others, actor=staff)
    Ticket.objects.filter(pk=others.pk).update(public_title="Uploads are slow")
    ArticleFactory(product=ticket.product, key="quota", title="Quota", body="Empty the bin.")
    ArticleFactory(product=ticket.product, audience="staff", title="Quota PRIVATE", body="Empty the bin.")
    claude.script(
        using("ticket_status", {"ticket_id": others.pk}),
        using("ticket_status", {}),
        using("known_issues", {}),
        using("search_knowledge", {"query": "quota"}),
        proposal(),
    )
    work()

    theirs, own, issues, found = (json.loads(each["result"]) for each in results_seen(claude.requests[-1]))
    assert (theirs["tickets"], [each["id"] for each in own["tickets"]]) == ([], [ticket.pk])
    assert [each["title"] for each in issues["known_issues"]] == ["Uploads are slow"]
    assert [each["key"] for each in found["articles"]] == ["quota"]
    assert "quota" in [each["article_key"] for each in sections(claude.requests[-1])["knowledge_base_data"]]
    assert "PRIVATE" not in json.dumps(claude.requests)


def test_an_unconfirmed_customer_gets_a_link_and_advice_only(
    claude, article, sync, service, staff, signed_in, outsider
):
    sync.add_check()
    sync.add_relink()
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(using(), proposal())
    work()

    assert (last_call().ruling, service.requests) == ("unconfirmed", [])
    assert "relink" not in [tool["tool"] for tool in sections(claude.requests[0])["tools"]]
    link = f"/tickets/{ticket.pk}/confirm/"
    _, first, second = ticket.messages.all()
    assert (link in first.body, second.body) == (True, "Choose Resume in the tray menu.")

    assert [signed_in(user).get(link).status_code for user in (outsider, staff)] == [404, 404]
    assert signed_in(ticket.requester).get(link).status_code == 302
    ticket.refresh_from_db()
    assert ticket.identity_confirmed
