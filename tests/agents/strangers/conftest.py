import pytest

from tests.agents.strangers.visiting import arrive


@pytest.fixture
def frame(article):
    return arrive(article.product)
