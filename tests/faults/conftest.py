import pytest

from tests.agents.conftest import article, sync, ticket

__all__ = ["article", "sync", "ticket"]

pytest.register_assert_rewrite("tests.faults.machine")
