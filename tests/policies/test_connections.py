import base64
import logging
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from policies import http_tools
from policies.models import Connection, Tool
from policies.outcomes import Outcome
from tests.tool_service import Response, ToolService

ANN = http_tools.Subject(email="ann@example.com", name="Ann", customer_id=7, ticket_id=42)
SECRET = "sk_test_4eC39HqLyjWD"
NEXT = {"Link": '<https://api.test/x?page=1>; rel="prev", <https://api.test/x?page=3>; rel="next"'}


@pytest.fixture
def call(service, monkeypatch):
    monkeypatch.setenv("TOOL_SECRET_BILLING", SECRET)

    def call(answer=None, *, through=None, subject=ANN, arguments=None, inputs=None, **definition):
        service.routes["/x"] = {} if answer is None else answer
        connection = Connection(
            **{"key": "billing", "base_url": service.url, "credential": "TOOL_SECRET_BILLING"}
            | (through or {})
        )
        tool = Tool(**{"url": "/x", "connection": connection, **definition})
        return http_tools.call(
            tool, subject=subject, arguments=arguments or {}, inputs=inputs, idempotency_key="k", seconds=30
        )

    return call


def basic(pair):
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


@pytest.mark.parametrize(
    ("base", "url", "target"),
    [
        ("", "/v1/x", "/v1/x"),
        ("/v1", "/x", "/v1/x"),
        ("/v1/", "x?a=1", "/v1/x?a=1"),
        ("/graphql", "", "/graphql"),
        ("/rpc", "?a=1", "/rpc?a=1"),
        ("", "{arguments.v}", "/%40other.test%2F"),
        ("", "//other.test/x", "/other.test/x"),
    ],
)
def test_a_tool_s_url_goes_after_the_base(call, service, base, url, target):
    call(through={"base_url": service.url + base}, url=url, arguments={"v": "@other.test/"})

    assert service.requests[0].target == target


def test_a_connection_s_secret_goes_to_no_other_address(call, settings):
    with ToolService() as other:
        settings.OUTBOUND_ALLOWED_HOSTS = ["127.0.0.1"]
        outcome = call(through={"auth_type": "bearer"}, url=other.url)

    assert other.requests == []
    assert outcome.error == "The URL is not at the address of the connection billing. Nothing was sent."


@pytest.mark.parametrize(
    ("auth", "secret", "header", "value"),
    [
        ({"auth_type": "bearer"}, SECRET, "Authorization", f"Bearer {SECRET}"),
        ({"auth_type": "header", "header_name": "X-API-Key"}, SECRET, "X-API-Key", SECRET),
        ({"auth_type": "header", "header_name": "authorization"}, f"Token {SECRET}", "Authorization", None),
        ({"auth_type": "basic"}, SECRET, "Authorization", basic(f"{SECRET}:")),
        ({"auth_type": "basic"}, f"desk:{SECRET}", "Authorization", basic(f"desk:{SECRET}")),
        ({"auth_type": "basic"}, f"{SECRET}:X", "Authorization", basic(f"{SECRET}:X")),
        ({"auth_type": "basic", "username": "desk"}, SECRET, "Authorization", basic(f"desk:{SECRET}")),
    ],
)
def test_each_sign_in_is_sent_and_never_comes_back(
    call, service, monkeypatch, caplog, auth, secret, header, value
):
    monkeypatch.setenv("TOOL_SECRET_BILLING", secret)
    caplog.set_level(logging.DEBUG)

    outcome = call(
        lambda request: {"seen": request.headers[header], "key": SECRET, "X": "desk"}, through=auth
    )

    assert service.requests[0].headers.get_all(header) == [value or secret]
    assert outcome.result.pop("seen").split()[-1] == "[credential]"
    assert outcome.result == {"key": "[credential]", "X": "desk"}
    assert SECRET not in caplog.text


def test_the_shown_request_has_the_connection_s_headers_and_a_mask():
    headers = {"Api-Version": "2026-01-01", "accept": "application/vnd.api+json"}
    tool = Tool(connection=Connection(base_url="https://api.test", auth_type="basic", headers=headers))

    shown = http_tools.build_request(tool, subject=ANN, arguments={}, idempotency_key="k").headers

    assert [shown[name] for name in headers] == list(headers.values())
    assert shown["Authorization"] == "Basic [credential]"


def test_a_form_is_written_with_brackets(call, service):
    form = {
        "charge": "{results.charges[0].id}",
        "note": "{arguments.note}",
        "left_out": "{arguments.other}",
        "metadata": {"ticket": "{ticket.id}", "urgent": False, "none": None},
        "expand": ["a", "b"],
        "items": [{"price": "p", "quantity": 2}, {"price": "q"}],
    }

    values = {"arguments": {"note": "é&amount=1"}, "inputs": {"results.charges[0].id": "ch_1"}}

    call(method="POST", form=form, through={"headers": {"Content-Type": "application/json"}}, **values)

    assert service.requests[0].headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert parse_qsl(service.requests[0].text) == [
        *[("charge", "ch_1"), ("note", "é&amount=1"), ("metadata[ticket]", "42")],
        *[("metadata[urgent]", "false"), ("expand[]", "a"), ("expand[]", "b")],
        *[("items[0][price]", "p"), ("items[0][quantity]", "2"), ("items[1][price]", "q")],
    ]


@pytest.mark.parametrize(
    ("definition", "is_sent"),
    [
        ({"query": {"name": "{customer.name}"}}, False),
        ({"url": "/x?q=name:{customer.name}&t={ticket.id}"}, False),
        ({"method": "POST", "read_only": True, "form": {"name": "{customer.name}"}}, False),
        ({"query": {"customer": "{results.account.id}"}}, False),
        ({"query": {"name": "{customer.name}", "email": "{customer.email}"}}, True),
        ({"method": "POST", "body": {"signed": "{customer.name}"}}, True),
    ],
)
def test_a_filter_with_no_value_is_not_sent(call, service, definition, is_sent):
    outcome = call(subject=replace(ANN, name=""), **definition)

    assert (bool(service.requests), "Nothing was sent" in outcome.error) == (is_sent, not is_sent)


def test_the_result_is_reshaped_before_it_is_judged_and_cut(call):
    account = {"id": 1, "state": "ok", "portal": "https://pay.test/a", "site": "https://ann.test"}
    fields = {"keep": ["portal", "site"], "links": ["portal"], "passes_when": "state == 'ok'"}

    outcome = call({"data": [account]}, read_only=True, result="only(data)", **fields)

    assert outcome.result == {"portal": "https://pay.test/a", "site": "https://ann.test"}
    assert (outcome.verdict, outcome.links) == ("passed", ["https://pay.test/a"])


@pytest.mark.parametrize(("read_only", "status"), [(True, "failed"), (False, "unknown")])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"data": []}, "has none"),
        ({"data": [1, 2]}, "has 2"),
        ({"items": [1]}, "no field “data”"),
        ({"data": [1], "has_more": True}, "only one page"),
        (Response(200, {"data": [1]}, NEXT), "only one page"),
        ({"data": [1], "errors": [{"message": "Not now"}]}, "reports an error"),
    ],
)
def test_an_undecided_result_gives_its_reason_and_no_data(call, answer, cause, read_only, status):
    outcome = call(answer, read_only=read_only, result="only(data)")

    assert (outcome.status, outcome.result) == (status, None)
    assert cause in outcome.error


def test_an_error_is_not_reshaped_and_reshaping_hides_none(call):
    refusal = {"error": {"code": "charge_already_refunded"}}

    assert call(Response(400, refusal), result="id").result == refusal
    assert call({"id": 1, "status": "failed"}, result="id").status == "unknown"


def test_a_page_is_recorded_and_proves_nothing(call):
    outcome = call(Response(200, [{"ok": True}], NEXT), read_only=True, passes_when="length([?!ok]) == `0`")

    error = "The pass condition cannot be worked out. The service gave only one page of a longer list."
    assert outcome == Outcome("succeeded", [{"ok": True}], error, pages=[[]])
