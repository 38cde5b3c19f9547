import pytest

from agents.grounding.notices import ONLY_AN_EXCERPT
from tests.agents.driving import proposal, said_by_ai, work
from tests.scripted_api import sections

pytestmark = pytest.mark.parametrize(("steps", "is_excerpt"), [(7, False), (20, True)])


@pytest.fixture(autouse=True)
def _lengthen(article, steps):
    for number in range(1, steps + 1):
        article.body += f"\n\nStep {number}. " + "Then wait for a short while. " * 18 + "Save."
    article.save()


def test_the_customer_gets_every_step_or_is_told_otherwise(ticket, article, is_excerpt):
    work()
    (said,) = said_by_ai(ticket)
    assert (article.body in said, str(ONLY_AN_EXCERPT()) in said) == (not is_excerpt, is_excerpt)


def test_the_model_is_told_of_an_excerpt(claude, ticket, article, is_excerpt):
    claude.script(proposal())
    work()
    (sent,) = sections(claude.requests[0])["knowledge_base_data"]
    assert (sent["passages"] == [article.body], sent["excerpt"]) == (not is_excerpt, is_excerpt)
