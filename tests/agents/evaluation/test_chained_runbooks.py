"""The playground, drafts, cases, walks, scenarios and simulations, with chains and every kind of step."""

import json

import pytest

from agents.evaluation import run
from agents.evaluation.cases import Case
from agents.evaluation.scenarios.play import play as play_scenario
from agents.evaluation.scenarios.scenario_file import read_scenarios
from agents.evaluation.simulations.play import play
from agents.evaluation.simulations.simulation_file import simulations_in_text
from agents.evaluation.walks import read_walks, run_walk
from agents.models import StepRecord, ToolCall
from support.errors import Refused
from support.file_errors import ErrorReport
from support.models import Product
from tests.agents.drafting import REPLY, suggestion_of
from tests.agents.driving import proposal, work
from tests.agents.evaluation.playground.test_trials import tried
from tests.agents.evaluation.test_evaluate import walk
from tests.agents.fixing import using
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH
from tests.factories import TicketFactory
from tests.pages import Page

OPENING = "My files stopped syncing. The tray icon has been grey since this morning."
PICK = {
    "id": "line",
    "collect": "Pick a number.",
    "choose_from": {"list": "results.lines", "label": "number"},
}
RESTART = {"id": "restart", "say": "Restart the app."}
LINES = [{"id": "l1", "number": "555-0101"}, {"id": "l2", "number": "555-0102"}]


def branch(name, condition):
    return {"id": name, "if": condition, "else": "end"}


@pytest.fixture
def trial(claude, signed_in, admin, article):
    def shown_for(answer):
        claude.script(answer)
        pages = signed_in(admin)
        return " ".join(Page(pages, tried(pages, article.product)).text.split())

    return shown_for


@pytest.mark.parametrize(
    ("steps", "shown"),
    [
        ([PICK], "What comes next reads the result of account . The playground calls no service"),
        ([branch("staff", "customer.email == 'a'"), RESTART], "needs a value that the playground lacks"),
        ([{"id": "wait", "wait": "6h"}, RESTART], "I will carry on in about 6 hours"),
        ([{"id": "size", "collect": "How big?", "schema": {"enum": ["S", "M"]}}], "How big? S M"),
        (
            [
                branch("a", "today > '2000'"),
                branch("b", "steps.a"),
                branch("c", "steps.a"),
                {"id": "d", "call": "inner"},
            ],
            "steps.a is true . It goes into the runbook inner, version 1. The customer reads: Restart",
        ),
    ],
)
def test_the_playground_goes_as_far_as_it_can_and_shows_no_false_hand_off(trial, phones, steps, shown):
    phones.add_runbook([RESTART], key="inner")
    phones.add_runbook(steps)

    page = trial(proposal())

    assert shown in page and "hands the ticket to staff" not in page
    assert (phones.service.requests, StepRecord.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    ("rules", "shown"),
    [
        ({"choose_from": {"line": {"list": "results.lines", "value": "id"}}}, "reads the result of account"),
        ({"summary": "Top up {customer.email}."}, "needs a value that the playground lacks"),
        ({"limit": {"per_customer_per_day": 1}}, "Add 1 GB."),
    ],
)
def test_the_playground_refuses_no_call_for_what_it_cannot_know(trial, phones, rules, shown):
    phones.edit("top_up", **rules)

    page = trial(using("top_up", {"line": "l1", "gb": 1}))

    assert shown in page and "hands the ticket to staff" not in page and "The gate refuses" not in page


def test_the_playground_shows_a_hand_off_that_the_runbook_means(trial, phones):
    phones.add_runbook([{"id": "person", "hand_off": "Always ours."}])

    assert "The runbook sends it to a person Always ours." in trial(proposal())


def test_a_draft_follows_a_chain_of_look_ups_and_changes_nothing(claude, phones, article, customer, staff):
    phones.edit("top_up", requires=[{"that": "results.account.id == 'other'", "else": "No."}])
    phones.add_runbook([PICK])
    ticket = TicketFactory(product=article.product, actor=customer)
    Product.objects.update(mode="draft")
    claude.script(using("lines", {}, confidence=0.2), using("top_up", {"line": "l1", "gb": 1}), proposal())
    work()

    assert list(ToolCall.objects.values_list("tool_key", "ruling")) == [
        *[("account", "run"), ("lines", "run"), ("top_up", "only_drafting")]
    ]
    assert suggestion_of(ticket).body == REPLY


def test_a_case_is_scored_though_its_runbook_needs_a_service(phones, article):
    phones.add_runbook([PICK])
    run.prepare(article.product)

    [outcome] = run.run_cases(article.product, [Case(1, OPENING, "sync_paused")], threads=1)

    assert (outcome.decision, outcome.is_right, outcome.failure) == ("proceed", True, "")
    assert phones.service.requests == []


@pytest.fixture
def walks(phones, article, tmp_path):
    phones.add_runbook([{"id": "size", "collect": "How big?", "schema": {"enum": ["S", "M"]}}], key="inner")
    amount = HOW_MUCH | {"collect": "How many GB?"}
    phones.add_runbook([{"id": "basics", "call": "inner"}, amount, RESTART, PICK])

    def read(*turns):
        (path := tmp_path / "walks.jsonl").write_text(json.dumps(walk(*turns)))
        return read_walks(path, article.product, ErrorReport())[0]

    return read


def test_a_walk_measures_how_values_are_read(walks):
    script = walks(("basics->size", "M please", "M"), ("amount", "5", "unclear"), ("amount", "1.5 GB", "1.5"))

    assert [each.read for each in run_walk(script)] == ["M", "unclear", "1.5"]


@pytest.mark.parametrize(
    ("at", "cause"),
    [("basics", "a call step"), ("line", "Write a scenario"), ("basics->size", "one of S, M")],
)
def test_a_walk_is_refused_where_it_cannot_be_played(walks, at, cause):
    with pytest.raises(Refused, match=cause):
        walks((at, "Yes", "yes"))


@pytest.fixture
def topping_up(phones, article):
    phones.check()
    phones.add_runbook([PICK], key="pick")
    settle, person = {"id": "settle", "wait": "3d"}, {"id": "person", "hand_off": "No data came."}
    phones.add_runbook([{"id": "basics", "call": "pick"}, HOW_MUCH, ADD_DATA, settle, person])
    Product.objects.update(remind_after_days=1, close_after_days=1)
    return article.product


def test_a_scenario_picks_gives_a_value_and_passes_a_wait(topping_up, phones, tmp_path):
    scenario = {"name": "Top up", "agent": "ticket", "opening": OPENING, "outcome": "resolved"} | {
        "tools": {
            "account": [{"id": "a1"}],
            "lines": [LINES],
            "top_up": [{}],
            "has_data": [{"gb": 0}, {"gb": 0}, {"gb": 0}, {"gb": 1}],
        },
        "moves": ["press 555-0102", "write 1", "wait"],
        "actions": ["tool account", "step basics->line", "step amount", "tool top_up", "check passed"],
    }
    (path := tmp_path / "scenarios.yaml").write_text(json.dumps([scenario, scenario | {"moves": ["wait"]}]))

    whole, early = (
        play_scenario(topping_up, each) for each in read_scenarios(path, topping_up, ErrorReport())
    )

    assert (whole.errors(), phones.service.requests) == ([], [])
    assert early.refused_move == "move 1, wait. No runbook is at a wait."


FACTS = [{"about": ["number"], "answer": "555-0102"}, {"about": ["GB"], "answer": "Make it 1.5"}]


@pytest.mark.parametrize(
    "fields",
    [
        {"expect": {"ticket": "with_staff", "reason": "runbook_hand_off", "calls": ["top_up"]}},
        {
            "events": [{"when": "waiting", "wait": "2h"}, {"when": "waiting", "sets": {"gb": 1}}],
            "expect": {"ticket": "resolved_by_ai", "never_told": ["not heard from you"]},
        },
        {"facts": FACTS[:1], "expect": {"ticket": "with_staff", "reason": "questions_exhausted"}},
    ],
)
def test_a_simulated_customer_gives_values_and_sits_out_a_wait(topping_up, phones, fields):
    file = {
        "account": {"id": "a1", "gb": 0, "lines": LINES},
        "tools": {"lines": {"returns": "{account.lines}"}, "top_up": {"returns": {"ok": True}}},
        "simulations": [{"name": "Top up", "goal": "Get data.", "opening": OPENING, "facts": FACTS} | fields],
    }
    [simulation] = simulations_in_text(json.dumps(file), topping_up)

    assert (play(topping_up, simulation).errors, phones.service.requests) == ([], [])
