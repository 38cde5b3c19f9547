import pytest

from tests.agents.insights.history import Desk, Page


@pytest.fixture
def desk(claude, article, sync, staff):
    return Desk(claude, sync, staff)


@pytest.fixture
def insights(signed_in, admin):
    """insights(**query) is the page as an admin reads it."""
    browser = signed_in(admin)
    return lambda **query: Page(browser, query)
