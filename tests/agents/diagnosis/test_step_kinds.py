"""The steps that read values: `collect`, `if`, `each`, `call`, `wait` and `hand_off`."""

from datetime import timedelta

import pytest
from django.db.models import F

from agents.audit.steps import badly_collected
from agents.diagnosis import pending, waits
from agents.evaluation.run import run_until_it_waits
from agents.models import Session, StepRecord, Walk
from agents.tools.limits import collected_limit_error
from policies.models import Tool
from runbooks.actions import set_enabled
from support import markdown
from support.errors import Refused
from tests.agents.driving import (
    handed_off,
    let_pass,
    outcomes,
    proposal,
    reply,
    said_by_ai,
    session_of,
    watch_for,
    work,
)
from tests.agents.fixing import MARKUP, press, steps_of
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH, PICK_A_LINE, PhoneLines
from tests.scripted_api import sections
from tickets import actions as desk

RESTART = {"id": "restart", "say": "Restart the phone."}


@pytest.fixture
def phones(service, product):
    return PhoneLines(service, product)


@pytest.fixture
def start(claude, ticket, phones):
    def start(*steps):
        phones.add_runbook(list(steps))
        claude.script(proposal())
        work()

    return start


@pytest.fixture
def answer(claude, ticket):
    def answer(text, read_as, reading="answer", **changes):
        claude.script(proposal(reading=reading, step_answer=read_as, reply="", **changes))
        reply(ticket, text)

    return answer


def why(ticket):
    return handed_off(ticket), session_of(ticket).escalation.detail


def test_a_whole_job_ends_proven(ticket, phones, start, answer):
    phones.check()
    start(*PICK_A_LINE, HOW_MUCH, ADD_DATA)
    assert said_by_ai(ticket) == ["Which number?\n\n- 555-0101\n- 555-0102"]
    press(ticket, "line", "555-0102")
    assert said_by_ai(ticket)[-1] == "How many GB for 555-0102?"
    answer("Make it 1,5 please", "1.5")

    assert phones.top_ups == [{"line": "l2", "gb": 1.5}]
    assert outcomes(ticket) == ["proven"]
    assert "Add 1.5 GB." in said_by_ai(ticket)[-1]
    assert len(phones.sent("/account")) == 1


def test_only_a_listed_line_can_be_picked(ticket, phones, start, answer):
    start(*PICK_A_LINE, HOW_MUCH, ADD_DATA)
    with pytest.raises(Refused):
        press(ticket, "line", "555-0999")
    for _ in range(3):
        answer("It is 555-0999", "555-0999")
    assert handed_off(ticket) == "questions_exhausted"
    assert steps_of(ticket) == [("lines", "done"), ("line", "unfinished")]


@pytest.mark.parametrize(
    ("written", "read_as", "told"),
    [
        ("5 GB", "5", "It can be 2 at most."),
        ("5 GB", "2", "I could not use that answer."),
        ("0", "0", "It has to be more than 0."),
        ("1 GB", "-1", "I could not use that answer."),
        ("a lot of it", None, "I could not use that answer."),
        ("as much as I can", "NaN", "I could not use that answer."),
        ("12 GB", "2", "I could not use that answer."),
    ],
)
def test_a_value_that_does_not_fit_is_asked_for_again(ticket, phones, start, answer, written, read_as, told):
    start(*PICK_A_LINE, HOW_MUCH, ADD_DATA)
    press(ticket, "line", "555-0102")
    answer(written, read_as, lead_in="Sure, right away.")
    assert said_by_ai(ticket)[-1].startswith(told)
    assert said_by_ai(ticket)[-1].endswith("How many GB for 555-0102?")
    answer("Two gigabytes, then", "2")
    assert phones.top_ups == [{"line": "l2", "gb": 2}]


@pytest.mark.parametrize(
    ("schema", "written", "read_as", "value"),
    [
        ({}, "It is order ab-123, I think", "AB-123", "ab-123"),
        ({}, "It is order AB-123", "AB-12", None),
        ({}, "It is my last order", "AB-123", None),
        ({"type": "string", "format": "email"}, "me@example.com", "[email]", "me@example.com"),
        ({"type": "string", "format": "email"}, "no idea really", "no idea", None),
        ({"type": "integer"}, "1,500 of them", "1500", 1500),
        ({"type": "integer"}, "2.5 of them", "2.5", None),
    ],
)
def test_a_typed_value_is_the_customers_own(start, answer, schema, written, read_as, value):
    start({"id": "which", "collect": "Which?", "schema": schema}, RESTART)
    answer(written, read_as)
    assert StepRecord.objects.get(step_id="which").value == value


@pytest.mark.parametrize(
    ("schema", "label", "condition"),
    [({"type": "boolean"}, "no", "steps.pick == `false`"), ({"enum": [1, 2]}, "2", "steps.pick == `2`")],
)
def test_a_schema_with_few_values_gives_buttons(ticket, start, schema, label, condition):
    branch = {"id": "is", "if": condition, "then": "restart", "else": "end"}
    start({"id": "pick", "collect": "Which?", "schema": schema}, branch, RESTART)
    press(ticket, "pick", label)
    assert said_by_ai(ticket)[-1] == RESTART["say"]


def test_lines_with_one_label_are_told_apart(ticket, phones, start):
    phones.lines["l2"]["number"] = "555-0101"
    start(*PICK_A_LINE, {"id": "tell", "say": "It has {steps.line.gb} GB."})
    press(ticket, "line", "555-0101 (2)")
    assert said_by_ai(ticket)[-1] == "It has 0 GB."


def test_saying_that_it_works_does_not_skip_a_value(ticket, phones, start, answer):
    phones.check("l2")
    start(HOW_MUCH | {"collect": "How much?"}, RESTART)
    answer("It works now", None, "fixed")
    Session.objects.update(due_at=F("due_at") - timedelta(minutes=1))
    work()
    assert steps_of(ticket) == [("amount", "waiting")]


@pytest.mark.parametrize(
    ("account", "cause"),
    [
        ({"lines": []}, "which has nothing in it"),
        ({"lines": ["l1"], "has_more": True}, "only one page"),
        ({"lines": ["l1"] * 21}, "has 21 items, and the limit is 20"),
        ({"lines": None}, "It is not a list"),
        ({"id": "a1"}, "There is no field “lines”"),
        ({"lines": [""]}, "“item” is empty"),
    ],
)
def test_a_list_that_cannot_be_offered_hands_off(ticket, phones, start, account, cause):
    phones.account = account
    start(*PICK_A_LINE)
    reason, detail = why(ticket)
    assert (reason, cause in detail) == ("missing_value", True), detail
    assert said_by_ai(ticket) == []


def test_one_item_that_fails_hands_off(ticket, phones, start):
    phones.account["lines"] = ["l1", "gone"]
    start(*PICK_A_LINE)
    assert why(ticket) == ("tool_failed", "line: The service answered 404 Not Found.")


@pytest.mark.parametrize(("active", "ending"), [(True, None), (False, "555-0101 is suspended.")])
def test_if_branches_on_the_account(ticket, phones, start, active, ending):
    phones.lines["l1"]["active"] = active
    start(
        {"id": "usable", "if": "results.lines[0].active", "then": "restart", "else": "person"},
        RESTART | {"then": "end"},
        {"id": "person", "hand_off": "{results.lines[0].number} is suspended."},
    )
    assert said_by_ai(ticket) == ([RESTART["say"]] if active else [])
    if ending:
        assert why(ticket) == ("runbook_hand_off", ending)
        assert Walk.objects.get().outcome == "handed_off"
        assert not ticket.messages.filter(internal=False, body__contains="suspended").exists()


def test_an_undecided_if_takes_neither_branch(ticket, phones, start):
    del phones.lines["l1"]["active"]
    start({"id": "usable", "if": "!(results.lines[0].active)", "else": "end"}, RESTART)
    reason, detail = why(ticket)
    assert (reason, "There is no field “active”" in detail) == ("missing_value", True)


def test_a_step_that_reads_the_account_waits_for_a_sign_in(ticket, phones, start):
    type(ticket).objects.update(identity_confirmed=False)
    start({"id": "tell", "say": "Your account is {results.account.id}."})
    assert phones.service.requests == []
    pending.confirm_identity(ticket=ticket, actor=ticket.requester)
    work()
    assert said_by_ai(ticket)[-1] == "Your account is a1."


def test_a_services_value_stays_text_and_only_named_links_are_links(claude, ticket, phones, start, answer):
    phones.account |= {"name": MARKUP, "portal": "https://pay.example.com/a1"}
    phones.edit("account", links=["portal"])
    start({"id": "tell", "say": "{results.account.name}: open {results.account.portal}"})
    html = markdown.render(said_by_ai(ticket)[-1])
    assert 'href="https://pay.example.com/a1"' in html
    assert "<img" not in html
    assert 'href="https://evil.example' not in html

    quoting = proposal(reading="question", reply="Go to https://evil.example first.")
    claude.script(quoting, quoting)
    reply(ticket, "Where?")
    assert handed_off(ticket) == "ungrounded"


@pytest.mark.parametrize(
    ("translated", "shown"),
    [("Konto {results.account.id}.", "Konto a1."), ("Konto {results.account.lines}.", "Account a1.")],
)
def test_a_translation_cannot_read_another_value(claude, ticket, phones, translated, shown):
    phones.add_runbook([{"id": "tell", "say": "Account {results.account.id}."}])
    claude.translations = {"Account {results.account.id}.": translated}
    claude.script(proposal(customer_language="German"))
    work()
    assert said_by_ai(ticket) == [shown]


class TestCall:
    BASICS = [
        {"id": "on", "ask": "Is {steps.line.number} on?", "answers": {"yes": "end", "no": "restart"}},
        RESTART,
    ]
    AFTER = {"id": "after", "say": "You said {steps.on}."}

    @pytest.fixture
    def basics(self, phones):
        phones.add_runbook(PICK_A_LINE, key="pick")
        return phones.add_runbook(self.BASICS, key="basics")

    def test_it_shares_values_and_returns(self, ticket, basics, start):
        start({"id": "pick", "call": "pick"}, {"id": "basics", "call": "Basics"}, self.AFTER)
        press(ticket, "pick->line", "555-0101")
        assert said_by_ai(ticket)[-1] == "Is 555-0101 on?"
        press(ticket, "basics->on", "yes")
        assert said_by_ai(ticket)[-1] == "You said yes."

    def test_a_walk_keeps_the_versions_that_it_began_with(self, ticket, phones, basics, start):
        start(*PICK_A_LINE, {"id": "basics", "call": "basics"})
        phones.add_runbook([RESTART], key="basics")
        press(ticket, "line", "555-0101")
        assert said_by_ai(ticket)[-1] == "Is 555-0101 on?"

    def test_a_runbook_that_is_off_is_not_skipped(self, claude, ticket, phones, basics):
        phones.add_runbook([{"id": "basics", "call": "basics"}, self.AFTER])
        set_enabled(runbook=basics, enabled=False)
        claude.script(proposal())
        work()
        assert handed_off(ticket) == "runbook_hand_off"

    def test_a_hand_back_goes_on_inside_it_with_the_values(self, claude, ticket, staff, basics, start):
        start(*PICK_A_LINE, {"id": "basics", "call": "basics"})
        press(ticket, "line", "555-0102")
        desk.take(ticket=ticket, actor=staff)
        claude.script(proposal())
        desk.hand_back(ticket=ticket, actor=staff)
        work()
        assert said_by_ai(ticket)[-2:] == ["Is 555-0102 on?"] * 2


class TestWait:
    SETTLE = {"id": "settle", "wait": "6h"}

    def let_pass(self, **time):
        StepRecord.objects.update(due_at=F("due_at") - timedelta(**time))
        waits.sweep()
        work()

    def test_it_goes_on_when_the_time_is_up(self, ticket, start, answer):
        start(self.SETTLE, RESTART)
        assert "in about 6 hours" in said_by_ai(ticket)[-1]
        self.let_pass(hours=4)
        answer("Done, what next", None, "done")
        assert "in about 2 hours" in said_by_ai(ticket)[-1]
        self.let_pass(hours=2)
        assert said_by_ai(ticket)[-1] == RESTART["say"]
        assert steps_of(ticket) == [("settle", "done"), ("restart", "waiting")]

    def test_a_passing_check_ends_it_sooner(self, ticket, phones, start):
        phones.check("l2")
        start(self.SETTLE, RESTART)
        phones.lines["l2"]["gb"] = 1
        watch_for(120)
        assert outcomes(ticket) == ["recovered"]

    def test_the_check_runs_at_its_end(self, ticket, phones, start):
        phones.check("l2")
        start(self.SETTLE, RESTART)
        phones.lines["l2"]["gb"] = 1
        self.let_pass(hours=6)
        assert outcomes(ticket) == ["recovered"]

    def test_nobody_is_asked_if_a_change_helped_before_it_could(self, ticket, start):
        start({"id": "add", "tool": "top_up", "arguments": {"line": "l2", "gb": 1}}, self.SETTLE, RESTART)
        assert "in about 6 hours" in said_by_ai(ticket)[-1]


def test_the_model_is_shown_the_schema_of_what_it_reads(claude, start, answer):
    start(HOW_MUCH | {"collect": "How much?"}, RESTART)
    answer("1", "1")
    assert sections(claude.requests[-1])["runbook_step"]["schema"] == HOW_MUCH["schema"]


@pytest.mark.parametrize(("second_line", "times_said"), [("l1", 1), ("l2", 0)])
def test_after_two_changes_in_a_row_only_the_last_verdict_is_told(
    ticket, phones, start, second_line, times_said
):
    phones.check(line="l2")
    first = {"id": "first", "tool": "top_up", "arguments": {"line": "l1", "gb": 1}}
    start(first, {"id": "second", "tool": "top_up", "arguments": {"line": second_line, "gb": 2}}, RESTART)
    run_until_it_waits(session_of(ticket))
    [message] = said_by_ai(ticket)
    assert (len(phones.top_ups), message.count("still shows the problem")) == (2, times_said)


def test_a_word_that_the_model_did_not_take_for_the_text_is_not_collected(ticket, start, answer):
    start({"id": "name", "collect": "What shall the line be called?"}, RESTART)
    answer("dunno", None, "unclear")
    assert steps_of(ticket) == [("name", "waiting")]


def test_a_label_with_many_marks_can_be_picked(ticket, phones, start):
    phones.lines["l2"]["number"] = "ที่นี่" * 100
    start(*PICK_A_LINE, RESTART)
    label = pending.step_awaiting_answer(ticket).step.labels[1]
    assert len(label) <= StepRecord._meta.get_field("answer").max_length
    press(ticket, "line", label)
    assert said_by_ai(ticket)[-1] == RESTART["say"]


def test_a_hand_offs_reason_holds_only_the_start_of_a_long_value(ticket, phones, start):
    phones.account["notes"] = "word " * 10_000
    start({"id": "person", "hand_off": "It says {results.account.notes} and no more."})
    assert why(ticket)[1] == f"It says {'word ' * 39}word… and no more."


@pytest.mark.parametrize("edit", [{"enabled": False}, {"risk": "medium"}])
def test_a_result_is_not_read_once_its_look_up_can_no_longer_run(ticket, phones, start, edit):
    ask = {"id": "sure", "ask": "Is it {results.account.id}?", "answers": ["yes", "no"]}
    start(ask, {"id": "has_lines", "if": "length(results.account.lines) > `0`", "else": "end"}, RESTART)
    phones.edit("account", **edit)
    press(ticket, "sure", "yes")
    assert handed_off(ticket) == "missing_value"


def test_staff_read_first_where_a_chain_broke(ticket, phones, start):
    phones.account = {"data": []}
    phones.edit("account", result="only(data)")
    phones.check("{results.lines[0].id}")
    start({"id": "add", "tool": "top_up", "arguments": {"line": "l2", "gb": 1}})
    for _ in range(2):
        let_pass(10)
        work()
    assert why(ticket) == (
        "missing_value",
        "account gave no result: Exactly one match was expected, and the list has none (in “only(data)”). "
        "The check has_data was inconclusive 3 times in a row.",
    )


@pytest.mark.parametrize(
    ("collected", "declared", "typed", "sent"),
    [
        ("number", "string", "1.5", ["1.5"]),
        ("string", "integer", "17", [17]),
        ("string", "integer", "007", []),
        ("number", "integer", "1.5", []),
    ],
)
def test_a_value_takes_its_arguments_type_if_nothing_is_lost(
    ticket, service, phones, start, answer, collected, declared, typed, sent
):
    service.routes["/top-up"] = {}
    phones.edit("top_up", arguments={"properties": {"gb": {"type": declared}}}, body={"gb": "{arguments.gb}"})
    start(
        {"id": "amount", "collect": "How many?", "schema": {"type": collected}},
        {"id": "add", "tool": "top_up", "arguments": {"gb": "{steps.amount}"}},
    )
    answer(typed, typed)
    assert [each["gb"] for each in phones.top_ups] == sent
    assert not list(badly_collected(Walk.objects.get()))


@pytest.mark.parametrize(
    ("schema", "fits", "too_much"),
    [({"type": "string", "maxLength": 1}, 2, 50), ({"type": "number", "maximum": 2}, "2", "50")],
)
def test_a_collected_limit_binds_the_model_in_either_type(phones, product, schema, fits, too_much):
    phones.add_runbook([*PICK_A_LINE, HOW_MUCH | {"schema": schema}, ADD_DATA])
    tool = Tool.objects.get(key="top_up")
    assert not collected_limit_error(tool, {"gb": fits}, product_id=product.pk)
    assert collected_limit_error(tool, {"gb": too_much}, product_id=product.pk)


TOP_UP = {"id": "add", "tool": "top_up", "arguments": {"line": "l2", "gb": 1}}
RECEIPT = {"id": "receipt", "say": "You have {steps.add.left} GB."}


@pytest.mark.parametrize("has_a_check", [True, False])
def test_a_step_that_shows_a_changes_result_is_said(ticket, phones, start, has_a_check):
    if has_a_check:
        phones.check("l2")
    start(TOP_UP, RECEIPT)
    [said] = said_by_ai(ticket)
    assert "Add 1 GB.\n\nYou have 1 GB." in said
    assert outcomes(ticket) == ["proven" if has_a_check else None]


def test_proof_leaves_out_the_next_remedy(ticket, phones, start):
    phones.check("l2")
    start(TOP_UP, RESTART)
    assert outcomes(ticket) == ["proven"]
    assert "Restart" not in said_by_ai(ticket)[-1]


@pytest.mark.parametrize(
    ("following", "changes", "ending"),
    [
        ([TOP_UP | {"id": "more", "arguments": {"line": "l1", "gb": "{steps.add.left}"}}], 2, "problem?"),
        ([TOP_UP | {"id": "more", "arguments": {"line": "l1", "gb": 1}}], 1, "problem?"),
        ([{"id": "low", "if": "steps.add.left < `2`", "else": "end"}, RECEIPT], 1, "You have 1 GB."),
        ([{"id": "low", "if": "steps.add.left < `1`", "else": "end"}, RECEIPT], 1, "problem?"),
    ],
)
def test_with_no_check_only_a_changes_sequel_follows_at_once(
    ticket, phones, start, following, changes, ending
):
    start(TOP_UP, *following)
    assert len(phones.top_ups) == changes
    assert said_by_ai(ticket)[-1].endswith(ending)
