import base64
import logging
from datetime import timedelta
from urllib.parse import unquote

import pytest
from django.utils import timezone

from policies import http_tools, oauth
from policies.models import Connection, Tool
from tests.policies.test_connections import ANN
from tests.tool_service import Response, ToolService

SECRET = "s3cr/et+value"


class Server:
    """Gives tokens to a client that signs in by its one method, and takes only the latest."""

    def __init__(self, service):
        self.service, self.method, self.issued, self.extra = service, "basic", 0, {"expires_in": 600}
        service.routes |= {"/token": self.token, "/x": self.api}
        self.connection = Connection(
            key="crm",
            base_url=service.url,
            headers={"Api-Version": "2"},
            auth_type="oauth2",
            credential="TOOL_SECRET_CRM",
            token_url=f"{service.url}/token",
            client_id="desk",
            scope="read write",
        )

    def token(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        posted = f"{request.form.get('client_id')}:{request.form.get('client_secret')}"
        if (unquote(pair) if self.method == "basic" else posted) != f"desk:{SECRET}":
            return Response(401, {"error": "invalid_client"})
        self.issued += 1
        return {"access_token": f"token-{self.issued}", "token_type": "Bearer", **self.extra}

    def api(self, request):
        seen = request.headers["Authorization"]
        return Response(200 if seen == f"Bearer token-{self.issued}" else 401, {"seen": seen})

    def call(self):
        tool = Tool(connection=self.connection, method="POST", url="/x", body={"a": 1})
        return http_tools.call(tool, subject=ANN, arguments={}, idempotency_key="k", seconds=30)

    @property
    def paths(self):
        return " ".join(request.path for request in self.service.requests)


@pytest.fixture
def server(service, monkeypatch):
    monkeypatch.setenv("TOOL_SECRET_CRM", SECRET)
    monkeypatch.setattr(oauth, "_tokens", {})
    return Server(service)


def test_a_token_is_fetched_once_and_never_comes_back(server, service, caplog):
    caplog.set_level(logging.DEBUG)

    outcomes = [server.call(), server.call()]

    assert server.paths == "/token /x /x"
    assert service.requests[0].form == {"grant_type": "client_credentials", "scope": "read write"}
    assert [request.headers["Api-Version"] for request in service.requests] == [None, "2", "2"]
    assert [outcome.result for outcome in outcomes] == [{"seen": "Bearer [credential]"}] * 2
    assert SECRET not in caplog.text
    assert "token-1" not in caplog.text


@pytest.mark.parametrize(
    ("extra", "later", "tokens"),
    [({"expires_in": 600}, 500, 1), ({"expires_in": "600"}, 550, 2), ({}, 3000, 1), ({}, 3600, 2)],
)
def test_a_token_is_renewed_shortly_before_it_expires(server, monkeypatch, extra, later, tokens):
    server.extra, then = extra, timezone.now() + timedelta(seconds=later)
    server.call()
    monkeypatch.setattr(timezone, "now", lambda: then)

    assert (server.call().status, server.issued) == ("succeeded", tokens)


def test_a_token_outlives_neither_an_edit_nor_its_secret(server, monkeypatch):
    server.call()
    server.connection.scope = "read"
    assert (server.call().status, server.issued) == ("succeeded", 2)

    monkeypatch.setenv("TOOL_SECRET_CRM", "another")
    assert "invalid_client" in server.call().error


def test_a_revoked_token_is_replaced_by_the_method_that_worked(server, service):
    server.method = "post"
    server.call()
    server.issued += 1

    assert server.call().status == "succeeded"
    assert server.paths == "/token /token /x /x /token /x"
    assert (service.requests[-1].json, service.requests[-1].headers["Idempotency-Key"]) == ({"a": 1}, "k")


@pytest.mark.parametrize(
    ("status", "paths"), [(401, "/token /x /token /x"), (403, "/token /x"), (500, "/token /x")]
)
def test_only_a_401_is_sent_again_and_only_once(server, service, status, paths):
    service.routes["/x"] = Response(status, {"old": "token-1"})

    assert server.call().result == {"old": "[credential]"}
    assert server.paths == paths


def test_a_401_with_no_new_token_has_failed(server, service):
    server.call()
    service.routes |= {"/x": Response(401), "/token": Response(503)}

    outcome = server.call()

    assert outcome.status == "failed"
    assert outcome.error.startswith("The service answered 401 Unauthorized. The connection crm got no token.")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Response(400, {"error": "invalid_scope", "error_description": f"Not {SECRET}"}), "invalid_scope"),
        (Response(400, {"error": {"code": 1}}), "400"),
        (Response(503, "<h1>Down</h1>"), "503"),
        (Response(200, "<h1>Sign in</h1>"), "with no token"),
        (Response(200, "[" * 100_000), "with no token"),
        (Response(307, headers={"Location": "/x"}), "not followed"),
        ({"access_token": "a\r\nX: y"}, "no access_token"),
        ({"access_token": "a", "expires_in": "soon"}, "with no token"),
        ({}, "no access_token"),
        (lambda request: None, "broke"),
    ],
)
def test_with_no_token_nothing_is_sent(server, service, answer, cause):
    service.routes["/token"] = answer

    outcome = server.call()

    assert (outcome.status, outcome.may_retry, "/x" in server.paths) == ("failed", True, False)
    assert cause in outcome.error
    assert outcome.error.endswith("Nothing was sent.")
    assert SECRET not in outcome.error


def test_the_token_url_is_guarded_too(server):
    with ToolService() as other:
        server.connection.token_url = other.url

        assert "not a public address" in server.call().error
    assert other.requests == []
