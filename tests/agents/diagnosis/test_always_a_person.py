"""The "always a person" lists add up across scopes."""

import pytest

from policies.models import ConfidencePolicy
from tests.agents.driving import handed_off, proposal, said_by_ai, work
from tests.factories import TicketFactory


@pytest.fixture
def policies(product):
    category = product.categories.create(name="Billing")
    return {
        "system": ConfidencePolicy.objects.get_or_create(product=None)[0],
        "product": product.policies.create(high=0.99),
        "category": product.policies.create(category=category, high=0.6),
    }


@pytest.fixture
def ticket(article, policies):
    return TicketFactory(product=article.product, category=policies["category"].category)


@pytest.mark.parametrize("scope", ["system", "product", "category"])
@pytest.mark.parametrize(
    "rule", [{"person_problem_types": ["sync_paused"]}, {"person_severities": ["medium"]}]
)
def test_a_narrower_policy_cancels_no_always_a_person(claude, ticket, policies, scope, rule):
    ConfidencePolicy.objects.filter(pk=policies[scope].pk).update(**rule)
    claude.script(proposal())
    work()

    assert (said_by_ai(ticket), handed_off(ticket)) == ([], "policy")


def test_thresholds_come_from_the_narrowest_and_other_categories_do_not_count(claude, ticket, product):
    product.policies.create(category=product.categories.create(name="Other"), person_severities=["medium"])
    claude.script(proposal(confidence=0.65))
    work()

    assert said_by_ai(ticket) == ["Choose Resume in the tray menu."]
