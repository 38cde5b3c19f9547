import pytest

from agents.api import waiting
from tests.agents.chats.calling import Caller
from tests.agents.driving import work


@pytest.fixture
def ann(api, customer, article, monkeypatch):
    """The customer's API client. The worker takes its turns whenever a request pauses for it."""
    monkeypatch.setattr(waiting, "pause", lambda seconds: work())
    return Caller(api(customer))
