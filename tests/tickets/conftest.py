import pytest

from tests.factories import TicketFactory


@pytest.fixture
def ticket(customer, product):
    return TicketFactory(actor=customer, product=product)
