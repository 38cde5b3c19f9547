from tests.agents.conftest import article

__all__ = ["article"]
