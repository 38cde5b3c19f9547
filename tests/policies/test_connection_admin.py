import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from agents.admin import warnings
from policies.models import Connection, Tool
from tests.admin_pages import Page

API = "https://api.example.com"
BEARER = {"auth_type": "bearer", "credential": "TOOL_SECRET_BILLING"}
OAUTH = BEARER | {"auth_type": "oauth2", "token_url": f"{API}/token?tenant=1", "client_id": "desk"}


@pytest.fixture
def billing(product):
    connection = product.connections.create(key="billing", base_url=API, **BEARER)
    Tool.objects.create(product=product, key="refund", description="D", connection=connection, url="/refunds")
    return connection


def url_of(connection, view="change"):
    return reverse(f"admin:policies_connection_{view}", args=[connection.pk])


@pytest.mark.parametrize(
    "fields",
    [
        {"headers": {"Stripe-Account": "acct_1", "X-Auth-Email": "a@example.com", "X-Project-Key": "DESK"}},
        {"base_url": "", "mcp": f"{API}/mcp?tools=all", **BEARER},
        BEARER | {"auth_type": "header", "header_name": "Authorization"},
        BEARER | {"auth_type": "basic", "username": "a@example.com/token"},
        OAUTH,
    ],
)
def test_these_are_valid(product, fields):
    Connection(product=product, key="billing", **{"base_url": API} | fields).full_clean()


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"base_url": ""}, "base_url", "Give a base URL"),
        ({"mcp": API}, "base_url", "not both"),
        ({"base_url": "api.example.com"}, "base_url", "must start with https://"),
        ({"base_url": "https://ann:pw@api.example.com"}, "base_url", "user name or password"),
        ({"base_url": "https://{customer.id}.example.com"}, "base_url", "cannot contain “{”"),
        ({"base_url": f"{API}:port"}, "base_url", "not a URL"),
        ({"base_url": f"{API}?v=1"}, "base_url", "no query"),
        ({"base_url": "", "mcp": f"{API}/mcp?api_key=sk_live"}, "mcp", "looks like a secret"),
        ({"headers": ["A: b"]}, "headers", "must be an object"),
        ({"headers": {"A b": "c"}}, "headers", "no colon or space"),
        ({"headers": {"A": 2}}, "headers", "must be text"),
        ({"headers": {"A": "b\r\nC: d"}}, "headers", "on one line"),
        ({"headers": {"A": "\0"}}, "headers", "NUL"),
        ({"headers": {"A": "b", "a": "c"}}, "headers", "twice"),
        ({"headers": {"Host": "other.example.com"}}, "headers", "sets the header Host itself"),
        ({"headers": {"X-Customer": "{customer.email}"}}, "headers", "cannot hold a placeholder"),
        *[
            ({"headers": {name: "sk_live"}}, "headers", "looks like a secret")
            for name in ("authorization", "Cookie", "X-API-Key", "apikey", "Private-Token")
        ],
        ({"headers": {"X-Sign-In": "Bearer sk_live"}}, "headers", "looks like a secret"),
        ({"auth_type": "bearer"}, "credential", "needs a credential"),
        ({"credential": "TOOL_SECRET_BILLING"}, "credential", "does not use a credential"),
        (BEARER | {"credential": "sk_live"}, "credential", "starts with TOOL_SECRET_"),
        (BEARER | {"auth_type": "digest"}, "auth_type", "not a valid choice"),
        (BEARER | {"auth_type": "header"}, "header_name", "needs a header's name"),
        (BEARER | {"auth_type": "header", "header_name": "Key: sk_live"}, "header_name", "no colon"),
        (BEARER | {"auth_type": "basic", "username": "a:sk_live"}, "username", "colon"),
        (BEARER | {"auth_type": "basic", "username": "TOOL_SECRET_USER"}, "username", "as it is written"),
        (OAUTH | {"client_id": "TOOL_SECRET_ID"}, "client_id", "as it is written"),
        (BEARER | {"scope": "read"}, "scope", "does not use a scope"),
        (OAUTH | {"client_id": ""}, "client_id", "needs a client id"),
        (OAUTH | {"token_url": "/token"}, "token_url", "must start with https://"),
    ],
)
def test_a_mistake_is_named_at_its_field(product, fields, field, cause):
    with pytest.raises(ValidationError) as refusal:
        Connection(product=product, key="billing", **{"base_url": API} | fields).full_clean()

    [(name, [message])] = refusal.value.message_dict.items()
    assert (name, cause in message, "sk_live" in message) == (field, True, False), message


def test_an_admin_adds_one_and_a_refusal_keeps_what_was_typed(signed_in, admin, product):
    page = Page(signed_in(admin), reverse("admin:policies_connection_add"))

    refused = page.post(product=product.pk, key="billing", base_url=API, headers='{"A": "b",}', **BEARER)

    assert "This is not JSON" in refused.text
    assert refused.fields["headers"] == ['{"A": "b",}']
    assert refused.post(headers='{"A": "b"}').was_saved
    assert "already" in refused.post(headers="").text
    assert (Connection.objects.get().headers, Connection.history.get().history_user) == ({"A": "b"}, admin)


def test_the_page_names_its_tools_and_says_whether_the_secret_is_set(signed_in, admin, billing, monkeypatch):
    client = signed_in(admin)
    assert "TOOL_SECRET_BILLING is not set" in client.get(url_of(billing)).text

    monkeypatch.setenv("TOOL_SECRET_BILLING", "sk_live")
    text = client.get(url_of(billing)).text

    assert "TOOL_SECRET_BILLING is set" in text
    assert ">refund</a>" in text
    assert "sk_live" not in text


def test_one_that_has_tools_stays_and_keeps_its_kind(signed_in, admin, billing):
    client = signed_in(admin)
    page = Page(client, url_of(billing))

    assert "cannot change between HTTP and MCP" in page.post(base_url="", mcp=API).text
    assert page.post(base_url=f"{API}/v2").was_saved
    assert "refund" in client.post(url_of(billing, "delete"), {"post": "yes"}).text
    assert Connection.objects.get().base_url == f"{API}/v2"


def test_a_missing_secret_is_reported_while_a_tool_needs_it(billing):
    def reported():
        return [notice.url for notice in warnings.find() if "TOOL_SECRET_BILLING is not set" in notice.text]

    assert reported() == [url_of(billing)]
    billing.tools.update(enabled=False)
    assert reported() == []
