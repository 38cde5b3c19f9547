import pytest

from tests.agents.fixing import Sync
from tests.factories import ArticleFactory, TicketFactory


@pytest.fixture
def article(product):
    return ArticleFactory(product=product, key="sync_paused")


@pytest.fixture
def ticket(article, customer):
    return TicketFactory(product=article.product, actor=customer)


@pytest.fixture
def sync(service, product):
    return Sync(service, product)
