"""Saved cases, and their runs."""

import json
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from agents.evaluation import report
from agents.evaluation.cases import Case
from agents.evaluation.playground import moves, scores
from agents.evaluation.run import run_cases
from agents.models import CaseResult, CaseRun, SavedCase, Session, Trial
from agents.runner import run_turn
from agents.runner.kill_switch import set_kill_switch
from policies.models import Budget
from tests.agents.driving import let_pass, proposal, work
from tests.scripted_api import error, message

CASES = [
    ("Syncing has stopped", "sync_paused"),
    ("The tray icon is grey", "sync_paused"),
    ("Is syncing staff hiring?", ""),
]
SURE, UNSURE, LOST = proposal(), proposal(confidence=0.5), proposal(confidence=0.1, citations=[])


@pytest.fixture
def cases(product, article):
    return [product.saved_cases.create(text=text, expected=expected) for text, expected in CASES]


def start_page(product):
    return f"{reverse('admin:agents_caserun_add')}?product={product.pk}"


def run(pages, product):
    address = pages.post(start_page(product)).url
    work()
    return pages.get(address)


def one_turn():
    run_turn(Session.objects.claimable().get().pk)


def upload(pages, product, *rows):
    lines = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
    form = {"product": product.pk, "documents": SimpleUploadedFile("mine.jsonl", lines.encode())}
    return pages.post(reverse("admin:upload_cases"), form, follow=True)


def test_an_upload_adds_and_updates_by_text_and_downloads_again(pages, product, cases):
    rows = [
        {"text": CASES[0][0], "expected": "sync_paused"},
        {"text": CASES[1][0], "expected": None},
        {"text": "同步 stopped for ann@example.org", "expected": "sync_paused"},
    ]

    assertContains(upload(pages, product, *rows), "1 added, 1 changed, 1 already there")
    chosen = {"action": "download", "_selected_action": [case.pk for case in SavedCase.objects.all()]}
    lines = pages.post(reverse("admin:agents_savedcase_changelist"), chosen).text.splitlines()

    assert [json.loads(line) for line in lines[:2]] == rows[:2]
    assert "同步" in lines[3]
    assert "ann@example.org" not in lines[3]
    assertContains(upload(pages, product, *lines), "0 added, 0 changed, 4 already there")


def test_a_faulty_upload_names_each_line_and_adds_nothing(pages, product, article):
    page = upload(pages, product, {"text": "Fine", "expected": None}, "{", {"text": "A", "expected": "nope"})

    assertContains(page, "mine.jsonl, line 2: This is not JSON", status_code=400)
    assertContains(page, "mine.jsonl, line 3: No article has the key “nope”", status_code=400)
    assert not SavedCase.objects.exists()


def test_editing_a_cases_text_drops_its_results_and_editing_its_article_keeps_them(pages, product, cases):
    product.case_runs.create().results.create(case=cases[0], model="local")
    address, text = reverse("admin:agents_savedcase_change", args=[cases[0].pk]), cases[0].text

    assertContains(pages.post(address, {"text": text, "expected": "nope"}), "No article has the key")
    assert pages.post(address, {"text": text, "expected": ""}).status_code == 302
    assert CaseResult.objects.count() == 1
    pages.post(address, {"text": "Something else", "expected": ""})
    assert CaseResult.objects.count() == 0


def test_a_run_says_its_cost_and_goes_one_case_at_a_time(claude, pages, product, cases):
    claude.script(SURE, UNSURE, LOST)
    assertContains(pages.get(start_page(product)), "3 to 9 calls")

    address = pages.post(start_page(product)).url
    assertContains(pages.post(start_page(product)), "already running", status_code=409)
    for done in range(3):
        assertContains(pages.get(address), f"{done} of 3 cases done")
        one_turn()

    assertContains(pages.get(address), "no earlier finished run")
    assert list(CaseResult.objects.values_list("model", "confidence", "cited", "grounded", "decision")) == [
        ("claude-sonnet-5-6", 0.9, "sync_paused", True, "proceed"),
        ("claude-sonnet-5-6", 0.5, "sync_paused", True, "ask"),
        ("claude-sonnet-5-6", 0.1, "", False, "escalate"),
    ]
    assert (CaseRun.objects.get().model_calls, Trial.objects.count()) == (3, 0)


def test_its_figures_are_those_of_evaluate(claude, pages, product, cases):
    claude.script(*[SURE, message("Not JSON"), SURE] * 2)
    run(pages, product)

    same = [Case(case.pk, case.text, case.expected or None) for case in cases]
    expected = report.figures(list(run_cases(product, same, threads=1)))

    assert scores.compare(CaseRun.objects.get()).now.figures == expected
    assert (expected["top1"], expected["proceed_precision"]) == (0.5, 0.5)


def test_a_run_is_compared_with_the_last(claude, pages, product, cases):
    claude.script(SURE, UNSURE, LOST, SURE, SURE, SURE)
    run(pages, product)

    page = run(pages, product)

    comparison = page.context["comparison"]
    assert [change.now.case.text for change in comparison.better] == [CASES[1][0]]
    assert [change.now.case.text for change in comparison.worse] == [CASES[2][0]]
    assert [row["change"] for row in comparison.rows] == [
        *["", "", "+66.7 points", "-33.3 points", "-33.3 points", "-33.3 points"]
    ]
    assertContains(page, "Got worse: 1")

    product.saved_cases.create(text="Syncing again")
    claude.script(*[SURE] * 4)
    page = run(pages, product)
    assertContains(page, "judged different cases")
    assertNotContains(page, " points")


def test_a_run_goes_on_after_its_worker_dies(claude, pages, product, cases, monkeypatch):
    claude.script(*[SURE] * 4)
    pages.post(start_page(product))
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(moves, "start_next_case", sys.exit)
        one_turn()
    assert not CaseResult.objects.exclude(decision="").exists()

    let_pass(20)
    work()

    assert [result.decision for result in CaseResult.objects.all()] == ["proceed"] * 3
    assert scores.finished_runs(product.pk).get().model_calls == 4


def test_a_case_that_is_deleted_during_a_run_is_passed(claude, pages, product, cases):
    claude.script(*[SURE] * 3)
    pages.post(start_page(product))
    cases[0].delete()
    cases[2].delete()
    work()

    assert scores.finished_runs(product.pk).get().results.get().decision == "proceed"


@pytest.mark.parametrize("why", ["An admin stopped it", "Kill switch", "kept for customers"])
def test_a_run_stops(claude, pages, product, cases, why):
    claude.script(message(SURE, input_tokens=800, output_tokens=0))
    address = pages.post(start_page(product)).url
    one_turn()

    if "admin" in why:
        pages.post(address)
    elif "switch" in why:
        set_kill_switch(on=True, reason="", by="ops")
    else:
        Budget(daily_tokens=1000).save()
    work()

    assertContains(pages.get(address), "It stopped after 1 of 3 cases")
    assert why.lower() in CaseRun.objects.get().stopped_because.lower()
    assert (len(claude.requests), Session.objects.active().count(), Trial.objects.count()) == (1, 0, 0)


def test_failed_cases_are_not_judged_and_three_in_a_row_stop_the_run(claude, pages, product, cases):
    product.saved_cases.create(text="Never sent")
    claude.script(*[error(401, "authentication_error")] * 3)

    page = run(pages, product)

    assertContains(page, "3 cases in a row failed")
    assertContains(page, "3 failed, and are in no share")
    assert not CaseResult.objects.exclude(model="").exists()


def test_a_run_with_nothing_to_judge_is_refused(claude, pages, product):
    assertContains(pages.post(start_page(product)), "has no saved cases", status_code=409)
    product.saved_cases.create(text="Hello")
    assertContains(pages.post(start_page(product)), "no validated public article", status_code=409)
    assert not CaseRun.objects.exists()
