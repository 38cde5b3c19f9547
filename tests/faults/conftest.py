from tests.agents.conftest import article, sync, ticket

__all__ = ["article", "sync", "ticket"]
