from tests.agents.conftest import article, ticket

__all__ = ["article", "ticket"]
