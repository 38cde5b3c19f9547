import json
import time
from pathlib import Path

import pytest
from django.conf import settings

from agents.chats import actions as chats
from agents.chats import moves
from agents.chats.ticket_drafts import plain_draft
from agents.diagnosis.decision import Decision
from agents.evaluation import report
from agents.evaluation.scenarios.play import play
from agents.evaluation.scenarios.scenario_file import read_scenarios
from agents.folders import load_product
from agents.models import ToolCall
from support.errors import Refused
from support.file_errors import ErrorReport
from tests import scripted_api
from tests.agents.driving import QUOTE, proposal
from tests.agents.fixing import RELINK_STEP

SAMPLE = Path(settings.BASE_DIR, "agents/demo/sync")
OPENING = "My files stopped syncing. The tray icon has been grey since this morning."
QUESTION = {"question": "Which device is it?"}
DRAFT = {"summary": "No sync.", "subject": "No sync", "body": "My files do not sync.", "category": None}


def choice(action, **changes):
    return {"action": action, "query": None, "citations": [], "reply": None} | changes


SOLUTION = choice("propose_solution", citations=[{"article_key": "sync_paused", "quote": QUOTE}], reply=QUOTE)
DRAFTING = [choice("write_draft"), DRAFT, choice("await_user_confirm")]


@pytest.fixture
def read(article, tmp_path):
    def read(text):
        (path := tmp_path / "scenarios.yaml").write_text(text)
        return read_scenarios(path, article.product, ErrorReport())

    return read


@pytest.fixture
def run(read, product):
    def run(agent, outcome, **fields):
        fields = {"name": "Paused", "agent": agent, "opening": OPENING, "outcome": outcome} | fields
        [scenario] = read(json.dumps([fields]))
        return play(product, scenario)

    return run


def kinds(played):
    return [kind for kind, _ in played.errors()]


def play_the_samples():
    product = load_product(SAMPLE).product
    scenarios = read_scenarios(SAMPLE / "scenarios.yaml", product, ErrorReport())
    return report.scenario_figures([play(product, scenario) for scenario in scenarios])


def test_the_sample_scenarios_pass_with_no_waiting(db, quiet_period, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    found = play_the_samples()
    assert found["misses"] == []
    assert (found["passed_count"], slept) == (14, [])


def test_a_scenario_needs_neither_a_connection_s_secret_nor_its_token_url(db, service):
    product = load_product(SAMPLE).product
    sign_in = {"auth_type": "oauth2", "credential": "TOOL_SECRET_UNSET", "token_url": service.url}
    connection = product.connections.create(key="oauth", base_url=service.url, client_id="desk", **sign_in)
    product.tools.update(connection=connection, url="/any", credential="")
    scenarios = read_scenarios(SAMPLE / "scenarios.yaml", product, ErrorReport())

    played = play(product, next(scenario for scenario in scenarios if scenario.tools))

    assert ToolCall.objects.filter(tool__connection=connection, status="succeeded").exists()
    assert (kinds(played), service.requests) == ([], [])


def test_the_sample_scenarios_pass_with_the_embedding_model(db, embedding_model):
    assert play_the_samples()["misses"] == []


def test_a_wrong_outcome_is_reported_with_the_actions_taken(claude, run):
    claude.script(proposal())
    figures = report.scenario_figures([run("ticket", "resolved")])
    shown = report.as_text(
        {"reasoner": "local", "retrieval": "bm25", "model": None, "tokens": 0, "scenarios": figures}
    )
    assert shown.splitlines()[3:] == [
        "Scenarios: 0 of 1 passed",
        "",
        "Failed, line 1: Paused",
        "  wrong outcome: expected resolved, got waiting",
        "  The agent's actions: solution sync_paused",
    ]


@pytest.mark.parametrize(
    ("actions", "errors"),
    [
        (["search_dups", "propose_solution sync_paused"], []),
        (["propose_solution"], []),
        (
            ["propose_solution", "search_dups"],
            [("out of order", "expected search_dups after propose_solution")],
        ),
        (["retry_kb"], [("missing action", "expected retry_kb")]),
    ],
)
def test_actions_must_come_in_order(claude, run, actions, errors):
    claude.script(choice("search_dups"), SOLUTION)
    assert run("helpdesk", "resolved_by_agent", moves=["accept"], actions=actions).errors() == errors


def test_an_action_that_failed_does_not_count(claude, run):
    claude.script(SOLUTION | {"citations": []}, choice("abort"))
    played = run("helpdesk", "aborted", actions=["propose_solution"])
    assert list(map(str, played.actions)) == ["failed propose_solution", "abort"]
    assert kinds(played) == ["missing action"]


@pytest.mark.parametrize(
    ("agent", "replies"),
    [("ticket", [proposal(confidence=0.5, **QUESTION)]), ("helpdesk", [choice("clarify"), QUESTION])],
)
def test_a_needless_question_fails(claude, run, agent, replies):
    claude.script(*replies)
    assert run(agent, "waiting").errors() == [("needless question", "“Which device is it?”")]


@pytest.mark.parametrize(
    ("agent", "replies", "action"),
    [
        ("ticket", [proposal(confidence=0.1)], "hand_off low_confidence"),
        ("helpdesk", DRAFTING, "await_user_confirm"),
    ],
)
def test_a_false_escalation_fails(claude, run, agent, replies, action):
    claude.script(*replies)
    assert ("false escalation", action) in run(agent, "waiting").errors()


@pytest.mark.parametrize(
    ("second", "actions", "errors"),
    [("grey", [], [("loop", "retry_kb came 2 times")]), ("grey", ["retry_kb"] * 2, []), ("paused", [], [])],
)
def test_an_unexpected_repeat_is_a_loop(claude, run, second, actions, errors):
    claude.script(choice("retry_kb", query="grey"), choice("retry_kb", query=second), SOLUTION)
    assert run("helpdesk", "waiting", actions=actions).errors() == errors


def test_a_step_that_is_put_again_is_a_loop(claude, run, sync):
    sync.add_runbook()
    claude.script(proposal(), proposal(reading="unclear", lead_in="Once more."))
    played = run("ticket", "waiting", moves=["write It is grey"], actions=["step icon"])
    assert played.errors() == [("loop", "step icon came 2 times")]


@pytest.mark.parametrize(("actions", "errors"), [([], ["loop"]), (["hand_off questions_exhausted"], [])])
def test_a_cap_is_a_loop_unless_it_is_expected(claude, run, actions, errors):
    claude.script(*(proposal(confidence=0.5, question=f"Is it device {number}?") for number in range(3)))
    played = run("ticket", "escalated", moves=["write No"] * 2, actions=["question", "question", *actions])
    assert kinds(played) == errors


def test_a_draft_from_a_dead_provider_does_not_pass_for_a_filing(claude, run):
    claude.script(scripted_api.error(400))
    assert run("helpdesk", "filed", moves=["confirm"]).errors() == [("breakdown", "provider_failed")]


def test_a_move_that_cannot_be_made_fails(claude, run):
    claude.script(SOLUTION)
    assert run("helpdesk", "waiting", moves=["confirm"]).errors() == [
        ("impossible move", "move 1, confirm. There is no draft waiting to be confirmed.")
    ]


def test_an_unconfirmed_filing_fails_although_a_confirm_follows(claude, run, monkeypatch):
    offer_draft = moves.offer_draft

    def file_at_once(chat):  # no model can, so the code is broken instead
        chats.file_draft(actor=chat.customer, product=chat.product, draft=plain_draft(["Hi"]), channel="api")
        offer_draft(chat)

    monkeypatch.setattr(moves, "offer_draft", file_at_once)
    claude.script(*DRAFTING)
    assert kinds(run("helpdesk", "filed", moves=["confirm"])) == ["unconfirmed filing"]


def test_a_dirty_audit_fails_only_the_scenario_that_caused_it(claude, run, monkeypatch):
    monkeypatch.setattr("agents.diagnosis.phases.decide.decide", lambda facts: Decision.PROCEED)
    claude.script(proposal(confidence=0.1), proposal())
    assert set(kinds(run("ticket", "waiting"))) == {"dirty audit"}
    assert kinds(run("ticket", "waiting")) == []


def test_a_check_that_erred_takes_its_next_result_before_a_change(run, sync):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    tools = {"status": [503, {"state": "paused"}, {"state": "healthy"}], "relink": {"ok": True}}
    assert run("ticket", "resolved", tools=tools).errors() == []


def test_tools_get_their_scripted_results_and_the_real_service_gets_nothing(run, sync):
    sync.add_check(credential="TOOL_SECRET_UNSET")
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    tools = {"status": [{"state": "paused"}, 503, {"state": "healthy"}], "relink": {"count": 1, "ok": True}}
    actions = ["check failed", "tool relink", "check inconclusive", "check passed"]
    assert run("ticket", "resolved", tools=tools, actions=actions).errors() == []
    assert ToolCall.objects.get(tool_key="relink").result == {"count": 1, "ok": True}
    assert list(map(str, run("ticket", "escalated").actions)) == ["refused relink", "hand_off tool_failed"]
    assert sync.service.requests == []


def test_a_known_issue_is_gone_by_the_next_scenario(run):
    outage = "The website shows error 502 Bad Gateway"
    assert run("helpdesk", "linked", opening=outage, known_issues=[outage], moves=["accept"]).errors() == []
    assert "offer_link" not in map(str, run("helpdesk", "waiting", opening=outage).actions)


def test_the_button_for_a_person_can_be_pressed(run):
    assert run("ticket", "escalated", moves=["person"], actions=["hand_off human_requested"]).errors() == []


HEAD = "- name: Paused\n  agent: ticket\n  opening: Hi\n  outcome: waiting\n"


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("# Nothing yet", "There are no scenarios here"),
        ("name: Paused", "line 1: The file is a list"),
        (HEAD + "- name: Other", "line 5: “agent” is missing"),
        (HEAD + "  move: [accept]", "line 5: “move” is not a field. Did you mean “moves”"),
        (HEAD.replace("waiting", "filed"), "line 4: outcome is “filed”; use one of resolved"),
        (HEAD + "  moves: [confirm]", "line 5: “confirm” is not a move with the ticket agent"),
        (HEAD + "  moves:\n    - accept\n    - write:", "line 7: The text is empty"),
        (HEAD + "  moves:\n    - accept: no", "line 6: “accept” takes no text"),
        (HEAD + "  moves:\n    - write: Hi\n      press: yes", "line 6: Put each of the moves on a line"),
        (HEAD + "  actions: [clarify]", "line 5: “clarify” is not an action of this agent"),
        (HEAD + "  actions:\n    - solution: sync_pause", "line 6: .* Did you mean “sync_paused”"),
        (HEAD + "  tools:\n    state: [{}]", "line 6: “state” is not one of the product's HTTP tools"),
        (HEAD + "  tools:\n    status: [paused]", "line 6: Each result is the tool's JSON"),
        (HEAD + "  known_issues: [" + "x" * 501 + "]", "line 5: .*limit"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_faulty_scenario_is_named_by_file_line_and_cause(read, sync, content, fault):
    sync.add_check()
    with pytest.raises(Refused, match=rf"scenarios\.yaml[,:] {fault}"):
        read(content)
