import pytest

from tests.factories import ArticleFactory, TicketFactory


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    """stored() is what the storage holds."""
    settings.MEDIA_ROOT = tmp_path
    return lambda: sorted(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.fixture
def ticket(customer, product):
    ArticleFactory(product=product, key="sync_paused")
    return TicketFactory(actor=customer, product=product)
