import json

import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from agents.evaluation.calibration import actions as marking
from agents.evaluation.calibration import evidence
from agents.evaluation.calibration.curve import Guess
from agents.evaluation.calibration.evidence import Scope
from agents.models import CaseResult, Diagnosis, ModelCall, SavedCase
from policies.models import ConfidencePolicy, ModelSettings
from tests.agents.evaluation.test_evaluate import evaluate_here, folder  # noqa: F401
from tests.factories import CategoryFactory, ProductFactory, TicketFactory

POLICIES = "/admin/policies/confidencepolicy/"
MODEL = ModelSettings().model


@pytest.fixture(autouse=True)
def set_to_claude(settings):
    settings.REASONER = "claude"


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def default(db):
    return ConfidencePolicy.objects.get_or_create(product=None)[0]


@pytest.fixture
def diagnose(staff):
    def add(ticket, confidence, verdict=None, **changes):
        usual = {"model": MODEL, "citations": [{"key": "a"}], "threshold_high": 0.75, "threshold_low": 0.4}
        session = ticket.sessions.get()
        diagnosis = Diagnosis.objects.create(session=session, confidence=confidence, **usual | changes)
        if verdict:
            marking.mark(diagnosis=diagnosis, actor=staff, verdict=marking.Verdict(verdict))

    return add


def run(product, cases, **result):
    this = product.case_runs.create(ended_at=timezone.now())
    usual = {"run": this, "model": MODEL, "cited": "a", "grounded": True}
    CaseResult.objects.bulk_create(CaseResult(case=case, **usual | result) for case in cases)


def judged(product, count, confidence, *, expected="a", category=None):
    for key in ("a", "b"):
        product.articles.get_or_create(key=key, title=key)
    cases = SavedCase.objects.bulk_create(
        SavedCase(product=product, category=category, text=f"Case {n} at {confidence}", expected=expected)
        for n in range(count)
    )
    run(product, cases, confidence=confidence)
    return cases


def confidences(scope):
    found = evidence.gather(scope, MODEL)
    return [sorted(each[0].confidence for each in examples) for examples in (found.tickets, found.cases)]


def test_each_policy_has_only_the_evidence_that_it_rules(article, product, diagnose):
    other = ProductFactory()
    ruled, plain, theirs = (CategoryFactory(product=each) for each in (product, product, other))
    ConfidencePolicy.objects.create(product=product)
    ConfidencePolicy.objects.create(product=product, category=ruled)
    ConfidencePolicy.objects.create(product=other, category=theirs)
    other.articles.create(title="Other", body="Other")
    places = {0.1: (product, None), 0.2: (product, plain), 0.3: (product, ruled)}
    for confidence, (where, category) in (places | {0.4: (other, None), 0.5: (other, theirs)}).items():
        diagnose(TicketFactory(product=where, category=category), confidence, "right")
        judged(where, 1, confidence, category=category)

    for scope, expected in [
        (Scope(product.pk), [0.1, 0.2]),
        (Scope(product.pk, ruled.pk), [0.3]),
        (Scope(product.pk, plain.pk), [0.2]),
        (Scope(other.pk), [0.4]),
        (Scope(), [0.4]),
    ]:
        assert confidences(scope) == [expected, expected]
        assert sorted(each.confidence for each in evidence.first_diagnoses(scope, MODEL)) == expected


def test_a_ticket_or_case_is_one_example_of_one_model(ticket, product, diagnose):
    diagnose(ticket, 0.3, "right", model="local")
    diagnose(ticket, 0.5, "none_fits")
    diagnose(ticket, 0.6)
    diagnose(ticket, 0.7, "right", grounding_faults=["No passage is quoted."])
    diagnose(ticket, 0.8, "right", citations=[])
    diagnose(ticket, 0.9, "right")
    twins = judged(product, 1, 0.5) + judged(product, 1, 0.5)
    run(product, twins, confidence=0.6, cited="b")
    run(product, twins, confidence=0.7, model="claude-haiku-5-5")
    run(product, twins, model="", failure="provider_failed")
    run(product, judged(product, 1, 0.8, expected=""), confidence=0.8, cited="", grounded=False)

    found = evidence.gather(Scope(), MODEL)

    assert found.tickets == [[Guess(0.5, False), Guess(0.9, True)]]
    assert found.cases == [[Guess(0.6, False)], []]
    assert found.other_models == ["claude-haiku-5-5", "local"]
    assert [each.confidence for each in evidence.first_diagnoses(Scope(), MODEL)] == [0.5]


def test_the_model_in_use_is_named_as_the_provider_answers(ticket, settings):
    assert evidence.model_in_use() == MODEL
    for model in (f"{MODEL}-20260901", f"{MODEL}-1", "claude-haiku-5-5"):
        ModelCall.objects.create(session=ticket.sessions.get(), model=model, seconds=1)
    assert evidence.model_in_use() == f"{MODEL}-20260901"
    settings.REASONER = "local"
    assert evidence.model_in_use() == "local"


def test_a_product_with_no_policy_gets_one_from_its_chart_in_one_click(pages, product, default):
    ConfidencePolicy.objects.update(low=0.3, person_problem_types=["refund"])
    judged(product, 80, 0.62)
    judged(product, 40, 0.55, expected="b")
    link = f"{POLICIES}product/{product.pk}/"
    assertContains(pages.get(POLICIES), link)

    page = pages.get(link, follow=True)
    for part in ('name="_use" value="0.62"', 'value="0.3"', "system default all apply", "120 saved cases"):
        assertContains(page, part)
    assertContains(page, "62.0,33.3 63.0,100.0")  # coverage falls from two thirds to none

    form = {"product": product.pk, "high": 0.75, "low": 0.3, "max_questions": 2, "wanted": 95, "_use": 0.62}
    page = pages.post(f"{POLICIES}add/", form, follow=True)

    policy = product.policies.get()
    assert (policy.high, policy.low, policy.history.count()) == (0.62, 0.3, 1)
    assertContains(page, "It is in use.")
    assertContains(page, 'name="wanted" value="95"')
    assert pages.get(link).url == f"{POLICIES}{policy.pk}/change/"


def test_a_preview_bands_recent_tickets_both_ways_and_saves_nothing(
    pages, article, product, default, diagnose, django_assert_max_num_queries
):
    for confidence in (0.35, 0.4, 0.75, 0.9):
        diagnose(TicketFactory(product=product, subject=f"<i>At {confidence}"), confidence, "right")
    form = {"high": 0.8, "low": 0.3, "max_questions": 5, "_preview": ""}

    with django_assert_max_num_queries(25):
        page = pages.post(f"{POLICIES}{default.pk}/change/", form)

    bandings = page.context["report"]["bandings"]
    assert [(each.name, [count for count, _ in each.counts]) for each in bandings] == [
        ("Saved", [2, 1, 1]),
        ("Typed, not saved", [1, 3, 0]),
    ]
    for part in ("2 tickets would change band", "&lt;i&gt;At 0.75", "asks (was: proceeds)", 'value="5"'):
        assertContains(page, part)
    assertNotContains(page, "errornote")
    assert ConfidencePolicy.objects.values_list("high", "low", "max_questions").get() == (0.75, 0.4, 2)


def test_the_page_says_why_it_recommends_nothing_and_survives_bad_input(pages, product, default):
    url, form = f"{POLICIES}{default.pk}/change/", {"high": 0.75, "low": 0.4, "max_questions": 2}
    product.saved_cases.create(text="Never run")
    for part in ("about 100 more", "1 saved case counts only once this model has judged it"):
        assertContains(pages.get(url), part)

    judged(product, 100, 0.9, expected="")
    page = pages.get(url)
    assertContains(page, "No safe threshold")
    assert page.context["report"]["evidence"].cases_not_run == 1
    assertNotContains(page, 'name="_use"')

    for change, cause in [
        ({"wanted": 100}, "less than or equal to 99.5"),
        ({"wanted": "nan"}, "Enter a number."),
        ({"high": "x"}, "this shows the saved ones"),
        ({"low": 0.9}, "this shows the saved ones"),
    ]:
        assertContains(pages.post(url, form | change | {"_preview": ""}), cause)
    assertContains(pages.post(url, form | {"_use": "7"}), "less than or equal to 1")
    for asked in ({"product": "x"}, {"product": product.pk, "category": CategoryFactory().pk}):
        assertContains(pages.get(f"{POLICIES}add/", asked), "Choose a product")


def test_only_admins_see_a_product_s_chart(signed_in, staff, product):
    assert "login" in signed_in(staff).get(f"{POLICIES}product/{product.pk}/").url


def test_evaluate_tests_a_recommendation_on_a_folder_s_cases(evaluate_here, folder, settings):  # noqa: F811
    settings.REASONER = "local"

    found = json.loads(evaluate_here(folder, "--calibration", "--json"))["calibration"]

    assert (found["high"], found["recommended"], found["too_little_data"]) == (None, 0, 50)
    assert f"too little data; add about {found['more_needed']} cases" in evaluate_here(
        folder, "--calibration"
    )
