import pytest

from agents import audit
from tests.agents.diagnosis.talking import Customer
from tests.agents.driving import proposal
from tests.factories import ArticleFactory

BODY = "Invoices are under Billing."


@pytest.fixture(params=["portal", "api", "mail"])
def pat(request, article, customer, signed_in, api, mailoutbox):
    """The customer, once by each channel. Whatever they go through must pass the audit."""
    clients = {"browser": signed_in(customer), "api": api(customer), "mailoutbox": mailoutbox}
    yield Customer(request.param, product=article.product, user=customer, **clients)
    assert audit.violations() == []


@pytest.fixture
def about(product):
    """about(key) is what the model might say of another article."""

    def propose(key, **changes):
        if not product.articles.filter(key=key).exists():
            ArticleFactory(product=product, key=key, title=f"Syncing and the {key}", body=BODY)
        usual = {"summary": f"About the {key}.", "reply": f"Here is the {key}.", "kind": "question"}
        citations = [{"article_key": key, "quote": BODY}]
        return proposal(problem_type=key, citations=citations, **usual | changes)

    return propose
