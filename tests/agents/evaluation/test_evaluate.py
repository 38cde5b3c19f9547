import io
import json
import signal
import subprocess

import pytest
from django.core.management import CommandError, call_command

from agents.diagnosis.agent import TicketAgent
from agents.evaluation import report
from agents.evaluation.cases import Case, read_cases
from agents.evaluation.run import Outcome, run_cases
from agents.evaluation.walks import read_walks, run_walk
from agents.management.commands.evaluate import THROWAWAY
from support.commands import PROOFDESK, separate_environment
from support.errors import Refused
from support.file_errors import ErrorReport
from tests import scripted_api
from tests.agents.driving import proposal
from tests.agents.fixing import STEPS
from tests.agents.folders.files import write_folder
from tests.factories import ArticleFactory
from tickets.models import Ticket

PAUSED = "My files stopped syncing\nThe tray icon has been grey since this morning."
CASE = Case(1, PAUSED, "sync_paused")


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.fixture
def folder(tmp_path):
    article = {"key": "sync_paused", "title": ArticleFactory.title, "body": ArticleFactory.body}
    cases = [
        {"text": PAUSED, "expected": "sync_paused"},
        {"text": "Are you hiring any designers in Lisbon or Porto this year?", "expected": None},
    ]
    files = {"articles/all.jsonl": lines(article), "cases.jsonl": lines(*cases)}
    return write_folder(tmp_path / "sync", files | {"product.yaml": "slug: sync\nmode: off"})


def evaluate(folder, *flags, **variables):
    """As a user runs it, on an installation that is stopped and whose database would fail if used."""
    environment = separate_environment(
        folder.parent / "data",
        DATABASE_URL=f"sqlite:///{folder.parent}/missing/real.sqlite3",
        HELPDESK_AGENT_KILL_SWITCH="1",
        HF_HUB_OFFLINE="1",
        TMPDIR=str(folder.parent),
        **variables,
    )
    command = [*PROOFDESK, "evaluate", folder.name, *flags]
    return subprocess.run(command, env=environment, cwd=folder.parent, capture_output=True, text=True)


@pytest.fixture
def evaluate_here(db, settings, monkeypatch):
    """The part that runs in the throwaway database, in this process. Gives what it prints."""
    monkeypatch.setenv(THROWAWAY, str(settings.DATA_DIR))

    def run(*arguments):
        call_command("evaluate", *arguments, stdout=(printed := io.StringIO()), stderr=io.StringIO())
        return printed.getvalue()

    handler = signal.getsignal(signal.SIGINT)
    yield run
    signal.signal(signal.SIGINT, handler)


def scenarios(*outcomes):
    usual = {"name": "Paused", "agent": "helpdesk", "opening": PAUSED, "moves": ["accept"]}
    return json.dumps([usual | {"outcome": outcome} for outcome in outcomes])


def test_the_command_measures_a_folder_and_leaves_nothing_behind(folder):
    (folder / "scenarios.yaml").write_text(scenarios("resolved_by_agent"))
    done = evaluate(folder, "--json", HELPDESK_AGENT_ENABLED="0")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    expected = {
        "count": 2,
        "top1": 1,
        "recall5": 1,
        "proceeded": 0.5,
        "proceed_precision": 1,
        "escalated": 0.5,
    }
    assert result["reasoner"] == "local"
    assert {name: result["cases"][name] for name in expected} == expected
    assert result["scenarios"] == {"count": 1, "passed": 1, "passed_count": 1, "misses": []}
    assert "2/2" in done.stderr
    assert not list(folder.parent.glob("proofdesk-evaluation-*"))
    assert [path.name for path in (folder.parent / "data").rglob("*") if path.is_file()] == ["secret_key"]


def test_the_command_prints_its_report_and_then_fails_if_a_scenario_did(folder):
    (folder.parent / "mine.yaml").write_text(scenarios("resolved_by_agent", "filed"))
    done = evaluate(folder, "--scenarios", "mine.yaml", "--json")
    result = json.loads(done.stdout)
    assert [result["scenarios"][name] for name in ("count", "passed", "passed_count")] == [2, 0.5, 1]
    assert "cases" not in result
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "CommandError: Failed scenarios: 1 of 2.")


@pytest.mark.django_db(transaction=True)
def test_the_command_measures_the_chosen_claude_model_and_shows_failures(folder, claude, evaluate_here):
    (path := folder.parent / "mine.jsonl").write_text(
        lines(*[{"text": PAUSED, "expected": "sync_paused"}] * 3)
    )
    claude.script(proposal(), scripted_api.error(400, text="Too odd."), proposal())
    shown = " ".join(evaluate_here(folder, "--cases", path, "--model", "claude-haiku-5-5").split())
    assert "Claude (claude-haiku-5-5), 2,000 tokens" in shown
    assert "expected article first 100.0%" in shown
    assert "left out of the shares above: 1 1 × provider_failed" in shown
    assert "Too odd." in shown
    assert {request["model"] for request in claude.requests} == {"claude-haiku-5-5"}


def test_the_command_fails_with_the_cause_when_there_are_no_cases(folder, evaluate_here):
    (folder / "cases.jsonl").unlink()
    with pytest.raises(CommandError, match=r"sync/cases\.jsonl: There is no such file"):
        evaluate_here(folder)


def test_the_local_reasoner_never_stands_in(folder, settings):
    with pytest.raises(CommandError, match="REASONER is local"):
        call_command("evaluate", folder, model="claude-opus-5-6")
    settings.REASONER = "claude"
    with pytest.raises(CommandError, match=r"ANTHROPIC_API_KEY.*REASONER=local"):
        call_command("evaluate", folder)


def test_an_internal_error_is_in_no_share(article, monkeypatch):
    monkeypatch.setattr(TicketAgent, "step", lambda self: 1 / 0)
    [outcome] = run_cases(article.product, [Case(1, PAUSED, "sync_paused")], threads=1)
    assert outcome.failure.startswith("internal_error")


def test_cases_are_read_as_editors_save_them(article, tmp_path):
    ArticleFactory(product=article.product, key="404", status="draft")
    path, problems = tmp_path / "cases.jsonl", ErrorReport()
    first = '{"text": " Grey\\r\\nicon", "expected": "sync_paused", "id": 7}'
    path.write_bytes("\r\n".join([first, "", '{"text": "é", "expected": 404}', ""]).encode("utf-8-sig"))
    assert read_cases(path, article.product, problems) == [
        Case(1, "Grey\nicon", "sync_paused"),
        Case(3, "é", "404"),
    ]
    assert problems.warnings == [f"{path}, line 3: “404” is not public and validated, so its cases miss."]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (
            '\n{"text": "Hi", "expected": "sync_pause"}',
            "line 2: No article has .* Did you mean “sync_paused”",
        ),
        (
            '{"text": "Hi"}\n{"expected": null}',
            "line 1: “expected” is missing.*\n.*line 2: “text” is missing",
        ),
        ('{"text": " ", "expected": null}', "line 1: The text is empty"),
        ('{"text": "a\\u0000", "expected": null}', "line 1: text contains a NUL"),
        pytest.param(
            lines({"text": "x" * 100_001, "expected": None}), "line 1: .*limit is 100,000", id="long"
        ),
        ("text,expected", "line 1: This is not JSON"),
        ("\n", "There are no cases here"),
    ],
)
def test_a_faulty_case_is_named_by_file_line_and_cause(article, tmp_path, content, fault):
    (tmp_path / "cases.jsonl").write_text(content)
    with pytest.raises(Refused, match=rf"cases\.jsonl[,:] {fault}"):
        read_cases(tmp_path / "cases.jsonl", article.product, ErrorReport())


@pytest.mark.django_db(transaction=True)
def test_each_case_is_a_ticket_from_a_customer_of_its_own(article):
    long = Case(2, "The tray icon is grey. " * 40, "sync_paused")
    outcomes = list(run_cases(article.product, [CASE, long], threads=2))
    assert [(each.case, each.cited) for each in outcomes] == [(CASE, "sync_paused"), (long, "sync_paused")]
    first, second = Ticket.objects.order_by("id")
    assert (first.subject, second.subject) == ("My files stopped syncing", long.text[:500].strip())
    assert first.requester != second.requester


def test_a_passing_provider_error_is_retried(article, claude):
    claude.script(scripted_api.error(529, headers={"retry-after": "0.05"}), proposal())
    (outcome,) = run_cases(article.product, [CASE], threads=1)
    assert (outcome.decision, outcome.is_right, outcome.failure) == ("proceed", True, "")


def test_a_refused_key_stops_the_run_after_one_request(article, claude):
    claude.otherwise = scripted_api.error(401, "authentication_error", "The key is not valid.")
    with pytest.raises(Refused, match="The key is not valid"):
        list(run_cases(article.product, [CASE] * 3, threads=1))
    assert len(claude.requests) == 1


def test_the_figures():
    none = Case(9, "Unrelated", None)
    assert report.figures(
        [
            Outcome(CASE, "proceed", "sync_paused", ["sync_paused"]),
            Outcome(CASE, "escalate", "sync_paused", ["sync_paused"]),
            Outcome(CASE, "ask", None, [*"abcd", "sync_paused"]),
            Outcome(CASE, "proceed", "a", [*"abcde", "sync_paused"]),
            Outcome(none, "proceed", "a", ["a"]),
            Outcome(CASE, failure="provider_failed: Overloaded"),
        ]
    ) == {
        **{"count": 6, "answerable": 4, "top1": 0.5, "recall5": 0.75},
        **{"proceeded": 0.6, "proceed_precision": 0.3333, "asked": 0.2, "escalated": 0.2},
        **{"failed": 1, "failures": {"provider_failed: Overloaded": 1}},
        "misses": [
            {"line": 1, "expected": "sync_paused", "cited": None, "decision": "ask"},
            {"line": 1, "expected": "sync_paused", "cited": "a", "decision": "proceed"},
            {"line": 9, "expected": None, "cited": "a", "decision": "proceed"},
        ],
    }


def test_a_share_of_no_cases_is_not_zero():
    figures = report.figures([Outcome(Case(1, "Unrelated", None))])
    assert (figures["top1"], figures["proceed_precision"], figures["misses"]) == (None, None, [])


def walk(*turns):
    keys = ("at", "reply", "expected")
    return {"runbook": "sync_paused", "turns": [dict(zip(keys, turn, strict=True)) for turn in turns]}


def test_the_command_measures_walks_and_calls_no_real_tool(folder, service, evaluate_here):
    check = {"key": "status", "description": "State.", "risk": "low", "read_only": True}
    check |= {
        "request": {"method": "GET", "url": service.url},
        "verifies": ["sync_paused"],
        "passes_when": "ok",
    }
    files = {
        "product.yaml": json.dumps({"slug": "sync", "tools": [check]}),
        "runbooks/paused.json": json.dumps({"key": "sync_paused", "title": "Paused", "steps": STEPS}),
        "walks.jsonl": lines(
            walk(("icon", "Which?", "question"), ("icon", "No.", "no")), walk(("icon", "No.", "yes"))
        ),
    }
    result = json.loads(evaluate_here(write_folder(folder, files), "--json"))
    assert [result["walks"][name] for name in ("count", "reply_accuracy", "whole_walks")] == [2, 0.6667, 0.5]
    assert (result["cases"]["count"], service.requests) == (2, [])
    assert "line 2, at icon: expected yes, read no" in report.as_text(result)


def test_a_misread_reply_counts_once(article, sync, tmp_path):
    sync.add_runbook(
        [STEPS[0], {"id": "resume", "ask": "Can you resume?", "answers": ["yes", "no"]}, STEPS[2]]
    )
    (path := tmp_path / "walks.jsonl").write_text(
        lines(walk(("icon", "No.", "yes"), ("resume", "I can.", "yes")))
    )
    [script] = read_walks(path, article.product, ErrorReport())
    assert [each.is_right for each in run_walk(script)] == [False, True]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (walk(), "A walk is"),
        (walk(("icon", "Yes", "yes")) | {"runbook": "other"}, "No enabled runbook"),
        (walk(("nowhere", "Yes", "yes")), "no step “nowhere”"),
        (walk(("icon", "", "yes")), "reply is empty"),
        (walk(("icon", "Yes", "maybe")), "one of yes, no, question"),
    ],
)
def test_a_faulty_walk_is_named_with_its_line(article, sync, tmp_path, row, cause):
    sync.add_runbook()
    (path := tmp_path / "walks.jsonl").write_text("\n" + lines(row))
    with pytest.raises(Refused, match=f"line 2: .*{cause}"):
        read_walks(path, article.product, ErrorReport())


def test_a_refusal_is_a_miss(claude, article):
    claude.script(proposal(), scripted_api.message("", stop_reason="refusal"))
    found = report.figures(list(run_cases(article.product, [CASE, CASE], threads=1)))
    assert (found["top1"], found["escalated"], found["failed"]) == (0.5, 0.5, 0)


def test_simulations_are_played_k_times_and_a_failure_is_an_error(folder):
    usual = {"goal": "You want it fixed.", "opening": PAUSED, "reports": "never"}
    entries = [usual | {"name": ending, "expect": {"ticket": ending}} for ending in ("waiting", "spam")]
    (folder / "ours.yaml").write_text(json.dumps({"simulations": entries}))
    done = evaluate(folder, "--simulations", "sync/ours.yaml", "--repeat", "3", "--json", REASONER="local")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "CommandError: Failed conversations: 3.")
    printed = json.loads(done.stdout)
    found = printed["simulations"]
    assert (found["count"], found["passed"], found["passed_every_time"]) == (2, 0.5, 0.5)
    assert [(miss["name"], miss["attempt"]) for miss in found["misses"]] == [("spam", n) for n in (1, 2, 3)]
    assert "cases" not in printed


@pytest.mark.parametrize("flags", [["--repeat=2"], ["--simulations=ours.yaml", "--repeat=0"]])
def test_repeat_needs_simulations_and_a_positive_number(folder, flags):
    with pytest.raises(CommandError, match="--repeat needs --simulations"):
        call_command("evaluate", folder, *flags)
