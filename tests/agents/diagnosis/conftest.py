import pytest

from agents import audit
from tests.agents.diagnosis.talking import Customer


@pytest.fixture(params=["portal", "api", "mail"])
def pat(request, article, customer, signed_in, api, mailoutbox):
    """The customer, once by each channel. Whatever they go through must pass the audit."""
    clients = {"browser": signed_in(customer), "api": api(customer), "mailoutbox": mailoutbox}
    yield Customer(request.param, product=article.product, user=customer, **clients)
    assert audit.violations() == []
