import pytest


@pytest.fixture
def portal(signed_in, customer):
    return signed_in(customer)


@pytest.fixture
def url(ticket):
    return f"/tickets/{ticket.pk}/"
