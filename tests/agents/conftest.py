import pytest

from tests.factories import ArticleFactory, TicketFactory


@pytest.fixture
def article(product):
    return ArticleFactory(product=product, key="sync_paused")


@pytest.fixture
def ticket(article, customer):
    return TicketFactory(product=article.product, actor=customer)
