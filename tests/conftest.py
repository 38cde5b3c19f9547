import uuid
from datetime import timedelta

import pytest
from django.db.models.signals import post_migrate
from rest_framework.test import APIClient

from agents.diagnosis import actions
from knowledge import embedding
from support.actions import issue_token
from support.models import Role
from tests import scripted_api, servers
from tests.factories import ProductFactory, UserFactory
from tests.needs import missing
from tests.tool_service import ToolService

# Roles decide everything, and each test that commits would write Django's permissions again.
post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server run in one process, so that it is started once."""
    for item in items:
        for server in {"site", "running"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(server))


@pytest.fixture(autouse=True)
def _bm25_alone(request, monkeypatch):
    """The same ranking on every machine, unless a test asks for the embedding model."""
    if "embedding_model" not in request.fixturenames:
        monkeypatch.setattr(embedding, "get_embedder", lambda: None)


@pytest.fixture(autouse=True)
def _no_quiet_period(request, monkeypatch):
    """A reply is due at once, unless a test asks for the real wait."""
    if "quiet_period" not in request.fixturenames:
        monkeypatch.setattr(actions, "QUIET_PERIOD", timedelta(0))


@pytest.fixture
def quiet_period():
    return actions.QUIET_PERIOD.total_seconds()


@pytest.fixture
def embedding_model():
    return embedding.get_embedder() or missing("The embedding model cannot be downloaded here.")


@pytest.fixture(autouse=True)
def _empty_cache(settings):
    # A test that commits leaves its rows in the cache's table, which is no model's.
    prefix = f"proofdesk:{settings.RUN_NAME}:{uuid.uuid4().hex}"
    settings.CACHES = {"default": settings.CACHES["default"] | {"KEY_PREFIX": prefix}}


@pytest.fixture(autouse=True, scope="session")
def _leave_redis_clean():
    yield
    servers.forget_redis_keys()


@pytest.fixture
def product(db):
    return ProductFactory(slug="sync", name="Sync")


@pytest.fixture
def customer(db):
    return UserFactory()


@pytest.fixture
def outsider(db):
    return UserFactory()


@pytest.fixture
def staff(db):
    return UserFactory(role=Role.STAFF, name="Sam")


@pytest.fixture
def teammate(db):
    return UserFactory(role=Role.STAFF, name="Toni")


@pytest.fixture
def admin(db):
    return UserFactory(role=Role.ADMIN, name="Ada")


@pytest.fixture
def api(db):
    """api(user) is a client that sends that user's bearer token."""
    return lambda user: APIClient(headers={"Authorization": f"Bearer {issue_token(user=user)}"})


@pytest.fixture
def signed_in(db, client):
    """signed_in(user) is a client with that user's session."""

    def sign_in(user):
        browser = type(client)()
        browser.force_login(user)
        return browser

    return sign_in


@pytest.fixture
def claude(settings, monkeypatch):
    """The real SDK, talking to a scripted Messages API."""
    # Each test's address gets a new client, which would read every certificate on the machine.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(settings.DATA_DIR))
    with scripted_api.ScriptedApi() as server:
        settings.REASONER = "claude"
        settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL = scripted_api.KEY, server.url
        yield server
    assert not server.complaints


@pytest.fixture
def service(settings):
    """A product's own service, which tools are allowed to call."""
    with ToolService() as server:
        settings.OUTBOUND_ALLOWED_HOSTS = [*settings.OUTBOUND_ALLOWED_HOSTS, server.host]
        yield server


@pytest.fixture
def exports(request, settings, product):
    """An MCP server that the product is connected to. A test may pass its options as the parameter."""
    from tests.mcp_server import Exports  # The SDK is slow to load.

    with Exports(**getattr(request, "param", {})) as server:
        settings.OUTBOUND_ALLOWED_HOSTS = [*settings.OUTBOUND_ALLOWED_HOSTS, server.host]
        server.connect(product)
        yield server
