"""Trials and saved cases that meet a look-up, small talk or several problems."""

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from agents.evaluation.calibration import evidence
from agents.evaluation.playground import actions
from agents.models import CaseResult, Diagnosis, Problem, ToolCall
from support.models import Product
from tests.agents.driving import proposal, work
from tests.agents.evaluation.playground.test_trials import TEXT, tried
from tests.agents.fixing import using

GREETING = proposal(small_talk="greeting", confidence=0.1, citations=[], question="Hello! How can I help?")


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (using("status", {}, confidence=0.2), ["It looks something up first", "how that call ends"]),
        (GREETING, ["It is only small talk", "Hello! How can I help?"]),
        (proposal(kind="question", other_problems=["An invoice"]), ["Choose Resume", "the next problem"]),
        (proposal(), ["would first be shown the result of <code>status</code>"]),
    ],
)
def test_a_trial_shows_the_turn_and_saves_and_sends_nothing(claude, pages, article, sync, answer, shown):
    sync.add_check(verifies=[])
    Product.objects.update(context=["status"])
    claude.script(answer)

    page = tried(pages, article.product)

    for text in shown:
        assertContains(page, text)
    assertNotContains(page, "It goes to staff")
    assert [model.objects.count() for model in (Problem, Diagnosis, ToolCall)] == [0, 0, 0]
    assert sync.service.requests == []


def test_calibration_goes_by_the_diagnosis_that_decides(claude, ticket, sync):
    sync.add_check()
    claude.script(using("status", {}, confidence=0.2), proposal())
    work()

    scope, model = evidence.Scope(), evidence.model_in_use()
    assert [each.confidence for each in evidence.first_diagnoses(scope, model)] == [0.9]


def test_a_saved_case_is_judged_on_its_text_alone(claude, article, sync, admin):
    sync.add_check()
    article.product.saved_cases.create(text=TEXT, expected=article.key)
    claude.script(using("status", {}, confidence=0.5))

    actions.start_run(product=article.product, actor=admin)
    work()

    assert CaseResult.objects.values_list("decision", "cited").get() == ("ask", article.key)
