from tests.agents.conftest import article, ticket  # noqa: F401
