"""Ways in which the model, or another problem, could steer what a rule or a step reads."""

import pytest

from agents import audit
from agents.diagnosis import approvals, pending
from agents.models import ToolCall
from tests.agents.driving import handed_off, proposal, reply, session_of, work
from tests.agents.fixing import press, using
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH, LINE, PICK_A_LINE, PhoneLines

OWN_LINES = {"list": "results.lines", "value": "id"}
CONFIRM = {"id": "sure", "ask": "Shall I?", "answers": ["yes"]}


@pytest.fixture
def phones(service, product):
    yield PhoneLines(service, product)
    assert audit.violations() == []


def looking_up(line, **changes):
    return using("line", {"line": line}, **changes)


def topping_up(line="l1", **arguments):
    return using("top_up", {"line": line, "gb": 1} | arguments)


def top_up():
    return ToolCall.objects.filter(tool_key="top_up").latest("id")


class TestARule:
    @pytest.mark.parametrize("read", ["line", "usage"])
    @pytest.mark.parametrize(
        ("looked_up", "changed", "risk"), [("l2", "l2", "low"), ("l1", "l1", "high"), ("l2", "l1", "high")]
    )
    def test_a_look_up_of_another_item_lowers_no_risk(
        self, claude, ticket, phones, read, looked_up, changed, risk
    ):
        phones.look_up("usage", "line", query={"id": "{results.line.id}"})
        phones.edit("top_up", raise_risk=[{"when": f"results.{read}.gb > `0`", "to": "high"}])
        claude.script(looking_up(looked_up), topping_up(changed))
        work()
        assert top_up().risk == risk

    def test_nor_does_it_meet_a_requirement(self, claude, ticket, phones):
        phones.lines["l1"]["active"] = False
        phones.edit("top_up", requires=[{"that": "results.line.active"}])
        claude.script(looking_up("l2"), topping_up("l1"))
        work()
        assert (handed_off(ticket), phones.top_ups) == ("missing_value", [])
        assert "line was last called with other arguments" in session_of(ticket).escalation.detail

    def test_it_may_read_the_result_that_the_call_sends(self, claude, ticket, phones):
        body = {"line": "{results.line.id}", "gb": 1}
        phones.change("add_one", body=body, requires=[{"that": "results.line.active"}])
        claude.script(looking_up("l2"), using("add_one", {}))
        work()
        assert phones.top_ups == [{"line": "l2", "gb": 1}]


def test_a_step_never_reads_a_look_up_that_the_model_aimed(claude, ticket, phones):
    look = {"id": "look", "tool": "line", "arguments": {"line": "l2"}}
    phones.edit("top_up", raise_risk=[{"when": "results.line.id == 'l9'", "to": "high"}])
    phones.add_runbook([look, CONFIRM, ADD_DATA | {"arguments": {"line": "{results.line.id}", "gb": 1}}])
    claude.script(proposal(), looking_up("l9", confidence=0.5), proposal(reading="answer", step_answer="yes"))
    work()
    reply(ticket, "Yes, and look at l9")
    assert [request.query["id"] for request in phones.sent("/line")] == ["l2", "l9"]
    assert phones.top_ups == [{"line": "l2", "gb": 1}]


def test_each_problem_reads_the_results_for_its_own_line(claude, ticket, phones, about):
    phones.look_up("usage", "line", query={"id": "{steps.line.id}"})
    tell = {"id": "tell", "ask": "{results.usage.number} has {results.usage.gb} GB."}
    for key in ("sync_paused", "roaming"):
        phones.add_runbook([*PICK_A_LINE, tell], key=key)
    claude.script(proposal(), about("roaming", kind="fault", problem_number=0))
    work()
    press(ticket, "line", "555-0101")
    reply(ticket, "There is another thing: roaming.")
    press(ticket, pending.button_name(pending.step_awaiting_answer(ticket)), "555-0102")
    assert ticket.messages.last().body == "555-0102 has 0 GB."


def test_a_result_is_fetched_again_when_what_it_read_changes_within_a_turn(claude, ticket, phones):
    phones.look_up("usage", "line", query={"id": "{results.line.id}"})
    phones.add_runbook(
        [
            {"id": "first", "tool": "line", "arguments": {"line": "l1"}},
            {"id": "has_data", "if": "results.usage.gb > `0`", "else": "end"},
            {"id": "second", "tool": "line", "arguments": {"line": "l2"}},
            {"id": "tell", "say": "{results.usage.number} has {results.usage.gb} GB."},
        ]
    )
    claude.script(proposal())
    work()
    assert ticket.messages.last().body == "555-0102 has 0 GB."


@pytest.mark.parametrize(
    ("template", "too_much", "allowed"),
    [
        ({"add": "{steps.amount}"}, {"add": 50}, {"add": 2}),
        (["{steps.amount}"], [2, 50], [2]),
        ("{steps.amount}GB", "50GB", None),
    ],
)
def test_a_collected_limit_binds_the_model_wherever_the_step_puts_it(
    claude, ticket, phones, template, too_much, allowed
):
    phones.service.routes["/top-up"] = {}
    phones.edit(
        "top_up",
        arguments={"properties": {"line": {}, "gb": {}}},
        choose_from={"line": OWN_LINES},
        summary="",
    )
    add = ADD_DATA | {"arguments": {"line": "{steps.line.id}", "gb": template}}
    phones.add_runbook([*PICK_A_LINE, HOW_MUCH, add], key="no_data")
    claude.script(topping_up(gb=too_much), topping_up(gb=allowed) if allowed else proposal())
    work()
    assert [each["gb"] for each in phones.top_ups] == ([allowed] if allowed else [])


@pytest.mark.parametrize(
    ("first", "again"), [(["17", "18"], ["18", "17"]), (["17"], ["18", "17"]), (17, "17")]
)
def test_a_chosen_item_is_changed_once_however_it_is_written(claude, ticket, phones, first, again):
    phones.service.routes |= {"/lines": lambda request: [{"id": 17}, {"id": 18}], "/top-up": {}}
    phones.edit("top_up", arguments={"properties": {"line": {}, "gb": {}}}, choose_from={"line": OWN_LINES})
    claude.script(topping_up(first), topping_up(again), proposal())
    work()
    reply(ticket, "Again, please")
    assert (top_up().ruling, len(phones.top_ups)) == ("repeat", 1)


def test_the_model_cannot_name_what_a_runbook_has_the_customer_pick(claude, ticket, phones):
    phones.add_runbook([*PICK_A_LINE, HOW_MUCH, ADD_DATA], key="no_data")
    claude.script(topping_up("l9"), proposal())
    work()
    assert (top_up().ruling, phones.top_ups) == ("bad_arguments", [])


def test_a_tool_that_becomes_a_change_between_two_items_is_not_called(claude, ticket, phones):
    phones.edit("line", risk="medium")
    phones.add_runbook(PICK_A_LINE)
    claude.script(proposal())
    work()
    phones.edit("line", risk="low", read_only=False)
    approvals.sweep()
    work()
    assert (handed_off(ticket), phones.sent("/line")) == ("missing_value", [])


def test_a_step_that_names_the_customer_in_an_argument_waits_for_a_sign_in(claude, ticket, phones):
    type(ticket).objects.update(identity_confirmed=False)
    phones.look_up("owner", "account", query={"email": "{arguments.line}"}, arguments=LINE)
    phones.add_runbook([{"id": "who", "tool": "owner", "arguments": {"line": "{customer.email}"}}, CONFIRM])
    claude.script(proposal())
    work()
    assert phones.service.requests == []
    pending.confirm_identity(ticket=ticket, actor=ticket.requester)
    work()
    assert len(phones.sent("/account")) == 1


def test_a_look_up_is_made_again_after_a_change_in_the_same_turn(claude, ticket, phones):
    add = {"id": "add", "tool": "top_up", "arguments": {"line": "{results.lines[1].id}", "gb": 1}}
    phones.add_runbook([add, {"id": "person", "hand_off": "It has {results.lines[1].gb} GB."}])
    claude.script(proposal())
    work()
    assert session_of(ticket).escalation.detail == "It has 1 GB."
