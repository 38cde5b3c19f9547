import threading
from wsgiref.simple_server import make_server

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.test import Client

from agents.demo import sample
from agents.demo.service.api import CREDENTIAL


@pytest.fixture
def sync_api(settings, monkeypatch, tmp_path):
    """A client with the credential. It has no database, which the service must not need."""
    settings.DEMO, settings.DATA_DIR = True, tmp_path
    monkeypatch.setenv(CREDENTIAL, "open-sesame")
    return Client(enforce_csrf_checks=True, headers={"Authorization": "Bearer open-sesame"})


@pytest.fixture
def demo(db, sync_api):
    sample.set_up()


@pytest.fixture
def served(demo, settings):
    """The sample's tools reach the service over HTTP."""
    with make_server("127.0.0.1", 0, WSGIHandler()) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.OUTBOUND_ALLOWED_HOSTS = [f"127.0.0.1:{server.server_port}"]
        sample.point_tools_at(server.server_port)
        yield
        server.shutdown()
