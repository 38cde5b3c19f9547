import math

import pytest

from policies.models import Budget, ConfidencePolicy, KillSwitch, Thresholds
from tests.factories import CategoryFactory, ProductFactory


@pytest.mark.parametrize(
    ("confidence", "band"),
    [
        (0, "low"),
        (math.nextafter(0.40, 0), "low"),
        (0.40, "middle"),
        (math.nextafter(0.75, 0), "middle"),
        (0.75, "high"),
        (1, "high"),
    ],
)
def test_the_default_bands_and_their_boundaries(confidence, band):
    assert ConfidencePolicy().thresholds.band(confidence) == band


def test_equal_thresholds_leave_no_middle():
    assert [Thresholds(high=0.5, low=0.5).band(confidence) for confidence in (0.49, 0.5)] == ["low", "high"]


@pytest.mark.parametrize(
    ("problem_types", "severity", "wanted"),
    [
        ({"refund"}, "low", True),
        ({"paused", "REFUND"}, "low", True),
        (set(), "critical", True),
        ({"paused"}, "high", False),
    ],
)
def test_always_a_person(problem_types, severity, wanted):
    policy = ConfidencePolicy(person_problem_types=["Refund"], person_severities=["critical"])

    assert policy.wants_person(problem_types=problem_types, severity=severity) is wanted
    assert not ConfidencePolicy().wants_person(problem_types=problem_types, severity=severity)


def test_look_up_goes_from_category_to_product_to_default(product):
    billing, devices = CategoryFactory.create_batch(2, product=product)
    ConfidencePolicy.objects.update_or_create(product=None, defaults={"high": 0.7})
    ConfidencePolicy.objects.create(product=ProductFactory(), high=0.99)
    ConfidencePolicy.objects.create(product=product, category=billing, high=0.9)

    def highs():
        scopes = (billing.pk, devices.pk, None)
        return [ConfidencePolicy.ruling(product_id=product.pk, category_id=scope).high for scope in scopes]

    assert highs() == [0.9, 0.7, 0.7]
    ConfidencePolicy.objects.create(product=product, high=0.8)
    assert highs() == [0.9, 0.8, 0.8]
    ConfidencePolicy.objects.all().delete()
    assert highs() == [0.75, 0.75, 0.75]


def test_budgets_have_their_defaults_until_saved(db):
    assert Budget.current().model_calls == 30
    Budget(model_calls=5).save()
    assert Budget.current().model_calls == 5


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("variable", [False, True])
def test_either_switch_stops_the_ai(db, settings, stored, variable):
    settings.HELPDESK_AGENT_KILL_SWITCH = variable
    KillSwitch(on=stored).save()

    assert KillSwitch.stops_the_ai() is (stored or variable)
