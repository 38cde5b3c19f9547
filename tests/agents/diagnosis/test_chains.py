"""Calls and checks that read earlier results, and the rules that rest on them."""

from datetime import timedelta

import pytest
from django.db.models import F

from agents.diagnosis import approvals, pending
from agents.diagnosis.agent import TicketAgent
from agents.models import ToolCall
from tests.agents.driving import handed_off, outcomes, proposal, reply, session_of, watch_for, work, write
from tests.agents.fixing import using, wait_for_the_second_try
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH, PICK_A_LINE, PhoneLines
from tests.scripted_api import sections
from tests.tool_service import Response

OWN_LINES = {"line": {"list": "results.lines", "value": "id"}}


@pytest.fixture
def phones(service, product):
    phones = PhoneLines(service, product)
    phones.edit("top_up", choose_from=OWN_LINES)
    return phones


def topping_up(line="l2", gb=1):
    return using("top_up", {"line": line, "gb": gb})


def calls():
    return list(ToolCall.objects.values_list("tool_key", "source", "status"))


def top_up():
    return ToolCall.objects.filter(tool_key="top_up").latest("id")


def an_hour_passes():
    ToolCall.objects.update(finished_at=F("finished_at") - timedelta(hours=1))


def test_the_look_ups_behind_a_change_run_by_themselves(claude, ticket, phones):
    claude.script(topping_up())
    work()
    assert calls() == [
        ("account", "context", "succeeded"),
        ("lines", "context", "succeeded"),
        ("top_up", "model", "succeeded"),
    ]
    assert phones.sent("/lines")[0].query == {"account": "a1"}


@pytest.mark.parametrize("as_context", [False, True])
def test_so_do_those_behind_a_look_up(claude, ticket, phones, product, as_context):
    product.context = ["lines"] if as_context else []
    product.save()
    claude.script(*([] if as_context else [using("lines", {})]), proposal())
    work()
    assert [(key, status) for key, _, status in calls()] == [("account", "succeeded"), ("lines", "succeeded")]
    assert "555-0102" in str(sections(claude.requests[-1])["untrusted_tool_results"])


def test_someone_elses_id_is_refused(claude, ticket, phones):
    claude.script(topping_up("l9"), proposal())
    work()
    assert (top_up().ruling, phones.top_ups) == ("not_listed", [])


@pytest.mark.parametrize(
    "query", [{"id": "{arguments.line}"}, {"q": "owner:{customer.email} {arguments.line}"}]
)
def test_a_list_that_the_model_steered_proves_no_ownership(claude, ticket, phones, query):
    phones.service.routes["/line"] = lambda request: phones.lines["l9"]
    phones.edit("line", query=query)
    phones.edit("top_up", choose_from={"line": {"list": "[results.line]", "value": "id"}})
    claude.script(using("line", {"line": "l9"}), topping_up("l9"), proposal())
    work()
    assert (top_up().ruling, phones.top_ups) == ("not_listed", [])


def test_a_rule_never_reads_a_result_that_the_model_narrowed(claude, ticket, phones):
    phones.service.routes["/debts"] = lambda request: [] if request.query.get("year") else [{"owed": 5}]
    schema = {"type": "object", "properties": {"year": {"type": "integer"}}}
    phones.look_up("debts", arguments=schema, query={"of": "{customer.email}", "year": "{arguments.year}"})
    phones.edit("top_up", requires=[{"that": "length(results.debts) == `0`", "else": "A bill is open."}])
    claude.script(using("debts", {"year": 1990}), topping_up())
    work()
    assert (handed_off(ticket), phones.top_ups) == ("requirement_unmet", [])
    assert "A bill is open." in session_of(ticket).escalation.detail


@pytest.mark.parametrize("answer", [Response(503), {"id": None}, {}])
def test_a_request_that_lacks_a_value_is_not_sent(claude, ticket, phones, answer):
    phones.account = answer
    claude.script(topping_up())
    work()
    assert handed_off(ticket) == "missing_value"
    assert "account" in session_of(ticket).escalation.detail
    assert [request.path for request in phones.service.requests] == ["/account"]


def test_the_model_is_held_to_what_a_runbook_lets_a_customer_ask_for(claude, ticket, phones):
    phones.add_runbook([*PICK_A_LINE, HOW_MUCH, ADD_DATA], key="no_data")
    claude.script(topping_up(gb=50), topping_up(gb=2))
    work()
    assert phones.top_ups == [{"line": "l2", "gb": 2}]


class TestWhileAChangeWaits:
    @pytest.fixture
    def allow(self, claude, ticket, phones):
        def allow(change_the_account, **fields):
            phones.edit("top_up", risk="medium", **fields)
            claude.script(topping_up())
            work()
            an_hour_passes()
            change_the_account()
            approvals.approve(call=pending.call_awaiting_consent(ticket), actor=ticket.requester)
            claude.script(topping_up())
            work()

        return allow

    def test_its_requirements_are_looked_up_again(self, ticket, phones, allow):
        allow(lambda: phones.lines["l2"].update(active=False), requires=[{"that": "chosen.line.active"}])
        assert (handed_off(ticket), phones.top_ups) == ("requirement_unmet", [])

    def test_a_failed_look_up_does_not_leave_the_old_result_standing(self, ticket, phones, allow):
        allow(lambda: phones.service.routes.update({"/lines": Response(500)}))
        assert (handed_off(ticket), phones.top_ups) == ("missing_value", [])

    def test_a_summary_that_no_longer_holds_is_shown_again(self, phones, allow):
        allow(lambda: phones.lines["l2"].update(number="555-0777"), summary="Top up {chosen.line.number}.")
        assert (top_up().status, top_up().summary, phones.top_ups) == (
            "awaiting_consent",
            "Top up 555-0777.",
            [],
        )

    def test_a_risk_that_has_risen_goes_to_staff(self, phones, allow):
        allow(
            lambda: phones.lines["l2"].update(gb=9),
            raise_risk=[{"when": "chosen.line.gb > `5`", "to": "high"}],
        )
        assert (top_up().status, phones.top_ups) == ("awaiting_approval", [])


class TestACheck:
    FIRST_LINE = "{results.account.lines[-1]}"

    def test_it_keeps_its_inputs_after_the_fix(self, claude, ticket, phones):
        phones.check(self.FIRST_LINE)
        claude.script(proposal())
        work()
        phones.account["lines"].reverse()  # The line that it would pick now has always had data.
        an_hour_passes()
        claude.script(proposal(reading="fixed"), proposal(reply="Try a restart."))
        reply(ticket, "It works")
        wait_for_the_second_try()
        watch_for(300)
        assert {request.query["id"] for request in phones.sent("/line")} == {"l2"}
        assert outcomes(ticket) == [None]

        phones.lines["l2"]["gb"] = 1
        watch_for(3600)
        assert outcomes(ticket) == ["proven"]

    def test_it_is_taken_after_a_late_sign_in(self, claude, ticket, phones):
        phones.check(self.FIRST_LINE)
        type(ticket).objects.update(identity_confirmed=False)
        claude.script(proposal())
        work()
        pending.confirm_identity(ticket=ticket, actor=ticket.requester)
        work()
        assert calls() == [("account", "context", "succeeded"), ("has_data", "check", "succeeded")]
        assert session_of(ticket).problems.get().baseline.verdict == "failed"

    def test_one_that_lacks_a_value_lets_no_change_through(self, claude, ticket, phones):
        phones.check("{results.account.main_line}")
        claude.script(topping_up())
        work()
        for _ in range(2):
            wait_for_the_second_try()
        assert (handed_off(ticket), phones.top_ups) == ("missing_value", [])
        assert "There is no field “main_line”" in session_of(ticket).escalation.detail


def test_a_refusal_with_many_marks_fits_its_column(claude, ticket, phones):
    phones.account["note"] = "ที่นี่" * 100
    phones.edit("top_up", requires=[{"that": "`false`", "else": "{results.account.note} " * 3}])
    claude.script(topping_up())
    work()
    assert handed_off(ticket) == "requirement_unmet"
    assert len(top_up().error) <= ToolCall._meta.get_field("error").max_length


@pytest.mark.parametrize("number", ["NaN", "1e999"])
def test_a_number_that_json_cannot_hold_is_missing(claude, ticket, phones, number):
    phones.account["price"] = number
    phones.edit("top_up", body={"price": "{to_number(results.account.price)}"})
    claude.script(topping_up())
    work()
    assert handed_off(ticket) == "missing_value"


def test_a_reply_just_before_the_check_of_an_unknown_change(claude, ticket, phones, monkeypatch):
    def top_up_and_fail(request):
        phones.lines["l2"]["gb"] = 1
        return Response(500)

    def write_before_the_check(agent, step=TicketAgent.step):
        if ToolCall.objects.filter(as_check__phase="after", status="approved").exists() and unwritten:
            write(ticket, unwritten.pop())
            agent.turn.check()
        step(agent)

    unwritten = ["Any news?"]
    monkeypatch.setattr(TicketAgent, "step", write_before_the_check)
    phones.service.routes["/top-up"] = top_up_and_fail
    phones.check("l2")
    claude.script(topping_up(), proposal(reading="unclear"))
    work()
    assert (unwritten, outcomes(ticket)) == ([], ["proven"])


def test_a_long_list_of_links_is_cut_like_its_result(claude, ticket, phones):
    phones.account["bills"] = [f"https://pay.example.com/bills/{number}" for number in range(10_000)]
    phones.edit("account", links=["bills"])
    claude.script(using("account", {}), proposal())
    work()
    [shown] = sections(claude.requests[-1])["untrusted_tool_results"]
    assert phones.account["bills"][0] in shown["links_to_pass_on"]
    assert len(str(shown["links_to_pass_on"])) < 2 * len(shown["result"])
