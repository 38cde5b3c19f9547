import pytest

from tests.agents.conftest import article, sync  # noqa: F401


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)
