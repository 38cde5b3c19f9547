import pytest


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)
