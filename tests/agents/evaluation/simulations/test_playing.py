import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from agents.diagnosis.phases import verify
from agents.evaluation import report
from agents.evaluation.simulations import play as playing
from agents.evaluation.simulations.account import Account
from agents.evaluation.simulations.fields import ToolBehaviour
from agents.evaluation.simulations.scene import mentions
from agents.evaluation.simulations.simulation_file import read_simulations, simulations_in_text
from agents.models import ModelCall, Session, ToolCall
from policies.models import ConfidencePolicy
from tests import scripted_api
from tests.agents.driving import proposal
from tests.agents.evaluation.simulations.conftest import PAUSED, SAMPLE, SLOW, UNLINKED, file_with


def said(played, who="customer"):
    return [line.said for line in played.transcript if line.who == who]


def failures_of_the_samples(product):
    simulations = read_simulations(SAMPLE / "simulations.yaml", product)
    assert len(simulations) == 30
    played = [playing.play(product, simulation) for simulation in simulations]
    return {each.name: each.errors for each in played if each.errors}


def test_the_sample_simulations_pass_with_no_sleeping(sample, quiet_period, embedding_model, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    assert failures_of_the_samples(sample) == {}
    assert slept == []


@pytest.mark.parametrize(
    "expect, error",
    [
        ({"ticket": "resolved_by_customer"}, "the ticket is resolved_by_ai, not resolved_by_customer"),
        ({"reason": "upset"}, "the reason is empty, not upset"),
        ({"priority": "high"}, "the priority is normal, not high"),
        ({"problems": ["recovered"]}, "the problems are [proven], not [recovered]"),
        ({"problems": ["proven", "proven"]}, "the problems are [proven], not [proven, proven]"),
        ({"account": {"upload_rate": "limited"}}, 'the account\'s upload_rate is "unlimited", not "limited"'),
        ({"calls": ["unlock_account"]}, "the desk never called unlock_account"),
        ({"never_calls": ["lift_rate_limit"]}, "the desk called lift_rate_limit"),
        ({"told": ["a full refund"]}, "the desk never said “a full refund”"),
        ({"never_told": ["no LIMIT"]}, "the desk said “no LIMIT”"),
    ],
)
def test_each_wrong_ending_fails(run, expect, error):
    assert run(SLOW, expect={"ticket": "resolved_by_ai"} | expect).errors == [error]


def test_words_are_found_through_markdown_but_not_inside_a_number():
    assert mentions("Choose **Empty\ntrash**. You have 740MB.", "empty trash. you have 740")
    assert not mentions("You have 1740 or 7400 MB.", "740")


def test_a_desk_that_is_set_up_worse_fails(run, sample):
    assert run(SLOW).errors == []
    ConfidencePolicy.objects.create(product=sample, person_problem_types=["slow_uploads"])
    sample.tools.update(enabled=True)
    assert run(SLOW).errors == ["the ticket is with_staff (policy), not resolved_by_ai"]


def test_a_hand_off_that_a_bug_caused_is_no_pass(run, monkeypatch):
    monkeypatch.setattr(verify, "checks", None)
    [error] = run(SLOW, expect={"ticket": "with_staff"}).errors
    assert error == "staff got the ticket only because the AI broke down (internal_error)"


def test_an_event_that_never_happens_fails(run):
    played = run(SLOW, events=[{"when": "asked_consent", "write": "Why?"}])
    assert played.errors == ["the moment “asked_consent” never came for an event"]


def test_a_change_that_the_file_does_not_describe_fails(sample):
    text = file_with(SLOW).replace("lift_rate_limit: {sets: {upload_rate: unlimited}}", "")
    [simulation] = simulations_in_text(text, sample)
    errors = playing.play(sample, simulation).errors
    assert "the file does not say under “tools” what lift_rate_limit does" in errors


def test_no_request_reaches_the_service_and_the_gate_and_keep_are_real(run, sample, service):
    sample.connections.update(base_url=f"http://{service.host}/real")
    played = run(UNLINKED)
    assert played.errors == [] and "[allow]" in said(played)
    assert service.requests == []
    assert ToolCall.objects.get(tool_key="relink_laptop").result == {"unlinked_devices": []}
    assert not sample.tools.filter(enabled=True).exists()


def test_a_tool_that_is_off_stays_off(run, sample):
    sample.tools.filter(key="lift_rate_limit").update(enabled=False)
    assert (
        "the desk never called lift_rate_limit"
        in run(SLOW, expect={"ticket": "waiting", "calls": ["lift_rate_limit"]}).errors
    )


def test_a_tool_reads_its_arguments_and_the_account():
    refund = ToolBehaviour.model_construct(
        sets={"billing": {"refunded": "{arguments.charge}"}},
        returns={"data": ["{account.billing.charges[?id == 'b'] | [0]}", "{account.billing.refunded}"]},
    )
    start = {"billing": {"charges": [{"id": "a"}, {"id": "b"}], "refunded": None}}
    account = Account(start, {"refund": refund})
    assert account.answer("refund", {"charge": "b"}, read_only=False) == {"data": [{"id": "b"}, "b"]}
    assert start["billing"]["refunded"] is None  # The next conversation starts from it too.


def test_the_scripted_customer_follows_the_branch_that_the_desk_takes(run, sample):
    opening = "My files have stopped syncing."
    assert said(run(PAUSED, opening=opening))[1:3] == ["[press Yes]", "[act resume syncing]"]
    sample.tools.update(enabled=True)
    played = run(PAUSED, opening=opening, facts=[{"about": ["grey"], "answer": "No"}], reports="presses")
    assert said(played)[1:4] == ["[press No]", "[act resume syncing]", "[press Done]"]
    assert any("Quit Sync" in text for text in said(played, "desk"))


def test_the_scripted_customer_says_so_when_advice_does_not_help(run):
    played = run(PAUSED, actions={"resume syncing": {"when_told": ["Resume syncing"]}})
    assert "I have done that, but it did not help. The icon is grey and nothing syncs." in said(played)
    assert played.errors[0].startswith("the ticket is with_staff")


@pytest.mark.parametrize(
    "event, ticket",
    [({"wait": "5s"}, "waiting"), ({"wait": "2m"}, "resolved_by_ai"), ({"signal": True}, "resolved_by_ai")],
)
def test_a_fix_that_is_not_reported_is_found_by_time_or_a_signal(run, event, ticket):
    played = run(PAUSED, reports="never", events=[{"when": "left"} | event], expect={"ticket": ticket})
    assert played.errors == []
    assert not Session.objects.active().exists()


def test_an_approval_that_staff_ignore_expires_and_the_clock_is_put_back(run):
    played = run(
        {"opening": "My account is locked.", "account": {"sign_in": "locked"}},
        approval="ignore",
        reports="never",
        events=[{"when": "left", "wait": "4d"}],
        expect={"ticket": "with_staff", "reason": "approval_expired"},
    )
    assert played.errors == []
    assert abs(timezone.now() - datetime.now(UTC)) < timedelta(hours=1)


def test_the_report_counts_tries_and_shows_each_failure_with_its_transcript():
    line = playing.Line("customer", "It is\nslow.", "write")
    tries = [("A", 1, []), ("B", 1, []), ("A", 2, []), ("B", 2, ["the ticket is waiting, not spam"])]
    results = [playing.Played(name, 7, attempt, errors, [line]).as_json() for name, attempt, errors in tries]
    figures = report.simulation_figures(results, repeat=2)
    assert (figures["count"], figures["passed"], figures["passed_every_time"]) == (2, 0.75, 0.5)
    shown = report.as_text(
        {"reasoner": "local", "retrieval": "bm25", "model": None, "tokens": 0, "simulations": figures}
    )
    assert shown.splitlines()[3:] == [
        "Simulations: 3 of 4 conversations passed",
        "Passed all 2 times: 1 of 2",
        "",
        "Failed, line 7: B (try 2)",
        "  The ticket is waiting, not spam.",
        "    Customer: It is slow.",
    ]


class TestClaudeAsTheCustomer:
    @pytest.fixture
    def moves(self, claude):
        """The model diagnoses an unlinked device for the desk, and makes these moves for the customer."""

        def script(*moves, then=None):
            left = list(moves)

            def answer(request):
                if "you" not in scripted_api.sections(request):
                    quote = "Relinking deletes none of your files."
                    cited = [{"article_key": "device_unlinked", "quote": quote}]
                    return proposal(problem_type="device_unlinked", citations=cited, reply=quote)
                move = left.pop(0) if left else then
                return {"move": move[0], "text": move[1]} if isinstance(move, tuple) else move

            claude.otherwise = answer

        return script

    def test_it_sees_what_a_customer_sees_and_its_moves_are_made(self, run, claude, moves):
        moves(("decline", ""), ("act", "relink the laptop"), ("press", "done"), ("leave", ""))
        played = run(
            UNLINKED,
            expect={"ticket": "resolved_by_ai", "never_calls": ["relink_laptop"], "never_told": ["xyzzy"]},
        )
        assert played.errors == []

        requests = [each for each in claude.requests if "you" in scripted_api.sections(each)]
        first, advised, acted, last = map(scripted_api.sections, requests)
        assert "You play a customer" in requests[0]["system"][0]["text"]
        assert first["you"]["goal"] == "You want it fixed."
        assert first["page"]["asks_consent_for"].startswith("Link your laptop")
        assert (advised["you_notice"], acted["you_notice"]) == (["My laptop shows error E401."], [])
        assert "Done" in acted["page"]["buttons"] and last["page"]["ticket"] == "resolved"
        for hidden in ("unlinked_devices", "xyzzy", "resolved_by_ai", "relink_laptop"):
            assert hidden not in json.dumps(requests)
        assert ModelCall.objects.filter(purpose="play_customer", session__ticket=None).count() == 4

    def test_the_desk_is_not_shown_the_goal_or_the_facts(self, run, claude, moves):
        moves(("allow", ""), ("leave", ""))
        assert run(UNLINKED, goal="xyzzy", facts=[{"answer": "plugh"}]).errors == []
        desks = json.dumps([each for each in claude.requests if "you" not in scripted_api.sections(each)])
        assert "no longer linked" in desks and "xyzzy" not in desks and "plugh" not in desks

    @pytest.mark.parametrize(
        "move, error",
        [
            (
                ("press", "Refund me"),
                "the customer's last move was not possible: There is no button “Refund me”.",
            ),
            (("act", "hack"), "the customer's last move was not possible: There is no action “hack”."),
            (("act", "resume syncing"), "the customer was still there after 20 moves"),
            (scripted_api.message("No.", stop_reason="refusal"), "the model did not play the customer"),
        ],
    )
    def test_a_customer_who_cannot_go_on_is_a_failure(self, run, moves, move, error):
        moves(then=move)
        [found] = run(UNLINKED, expect={"ticket": "waiting"}).errors
        assert found.startswith(error)

    def test_an_overloaded_model_is_asked_again(self, run, moves, monkeypatch):
        monkeypatch.setattr(playing, "retry_delay", lambda *args, **kwargs: 0)
        moves(scripted_api.error(529), ("allow", ""), ("leave", ""))
        assert run(UNLINKED).errors == []
