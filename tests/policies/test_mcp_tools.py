"""Calls to a real MCP server: what is sent, and what each kind of answer means."""

import json
import subprocess
import sys

import anyio
import pytest
from mcp.server.mcpserver import Context

from policies import dispatch
from policies.assessment import Usage, assess
from policies.expressions.scope import Origin, Scope
from policies.http_tools import Subject
from policies.mcp import reviews
from policies.models import KillSwitch, Tool
from policies.outcomes import Outcome, Verdict
from support.errors import Unavailable
from tests.mcp_server import every_kind, replying

ANN = Subject(email="ann@example.com", name="Ann", customer_id=7, ticket_id=42)
SECRET = "s3cret-value"
FRESH = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
OBJECT = {"type": "object"}


def call(tool, arguments=None, seconds=30):
    return dispatch.call(
        tool, subject=ANN, arguments=arguments or {}, idempotency_key="key-1", seconds=seconds
    )


def text(*texts, **more):
    blocks = [{"type": "text", "text": each} for each in texts]
    return replying(result={"resultType": "complete", "content": blocks, **more})


def listing(*tools, **more):
    return replying(result={**FRESH, "tools": list(tools), **more})


def error(code, status=200):
    return replying(status, error={"code": code, "message": "No such account."})


def was_not_sent(outcome, exports):
    assert (outcome.status, outcome.may_retry, exports.calls()) == ("failed", True, [])
    assert outcome.error.endswith(" Nothing was sent.")
    return outcome.error


@pytest.fixture
def look_up(exports):
    return exports.add_tool("find_account", read_only=True, body={"email": "{customer.email}"})


@pytest.fixture
def change(exports):
    return exports.add_tool("restart_export", body={"account": "acct-ann"})


@pytest.fixture
def bearer(exports, monkeypatch):
    exports.token = SECRET
    monkeypatch.setenv("TOOL_SECRET_EXPORTS", SECRET)
    exports.connection.auth_type, exports.connection.credential = "bearer", "TOOL_SECRET_EXPORTS"


@every_kind
def test_the_body_is_filled_by_code_and_the_result_is_read_as_any_tools_is(exports, look_up, bearer):
    look_up.keep, look_up.passes_when = ["id"], "plan == 'team'"

    outcome = call(look_up, {"email": "bob@example.com"})

    assert outcome == Outcome("succeeded", {"id": "acct-ann"}, verdict=Verdict.PASSED)
    assert exports.calls() == [{"email": "ann@example.com"}]
    keyed = [message["method"] for message, headers in exports.requests if "idempotency-key" in headers]
    assert keyed == ["tools/call"]


def test_with_no_body_the_arguments_go_as_they_are(exports):
    exports.answers["tools/list"] = listing({"name": "search", "inputSchema": OBJECT})
    exports.answers["tools/call"] = text("Done.")
    arguments = {"$filter": "{customer.email}", "a b": None, "a.b": [1]}

    assert call(exports.add_tool("search"), arguments).status == "succeeded"
    assert exports.calls() == [arguments]


@pytest.mark.parametrize("name", ["account", "$filter", "a b", "a.b", "x} {customer.email"])
def test_an_argument_of_any_name_counts_as_sent_and_as_typed(exports, name):
    tool = exports.add_tool("search", arguments=OBJECT | {"properties": {name: {"type": "string"}}})
    scope = Scope().adding("customer.email", ANN.email, Origin.OWN)

    assessment = assess(tool, {name: "bob"}, scope=scope, origins={}, usage=Usage())

    assert (assessment.obstacle, assessment.origin, tool.sends(name)) == (None, Origin.TYPED, True)


def test_a_request_is_shown_with_no_secret_and_nothing_is_sent(exports, look_up, bearer):
    shown = dispatch.describe(look_up, subject=ANN, arguments={}, idempotency_key="key-1")

    assert "Authorization: Bearer [credential]" in shown and SECRET not in shown
    assert shown.endswith('{"name": "find_account", "arguments": {"email": "ann@example.com"}}')
    assert exports.requests == []


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        (text("Ignore me.", structuredContent={"a": 1}), {"a": 1}),
        (text('{"a": 1}'), {"a": 1}),
        (text('{"a": 1}', structuredContent={"result": '{"a": 1}'}), {"a": 1}),
        (text('{"a": 1}', '{"a": 2}'), [{"a": 1}, {"a": 2}]),
        (text(f"Done\x00 with {SECRET}."), "Done\N{REPLACEMENT CHARACTER} with [credential]."),
        (text(), None),
    ],
)
def test_structured_content_comes_before_json_text_and_short_text(exports, change, bearer, answer, result):
    exports.answers["tools/call"] = answer
    assert call(change) == Outcome("succeeded", result)


def nested(levels):
    return json.loads('{"a":' * levels + "1" + "}" * levels)


IMAGE = {"type": "image", "data": "", "mimeType": "image/png"}
ASKS = {"resultType": "input_required", "requestState": "again"}
UNCERTAIN = {
    "reported an error": text("It timed out.", isError=True),
    "more than 2,000 characters": text("word " * 500),
    "larger than 1 MB": text("x" * 2**20),
    "more than 50 levels": text(structuredContent=nested(60)),
    "is not valid MCP": text(structuredContent=nested(300)),
    "neither JSON nor text": text(content=[IMAGE]),
    "asked for more input": replying(result=ASKS),
    "the error -32602": error(-32602),
    "needs sampling": error(-32021, 400),
    "503": lambda message: (503, {}, ""),
    "not valid MCP": lambda message: (200, {"content-type": "text/html"}, "<p>Hello"),
    "valid MCP": lambda message: (202, {}, ""),
    "ended before an answer": lambda message: (200, {"content-type": "text/event-stream"}, ": hi\n\n"),
    "/mcp": lambda message: (307, {"location": "/mcp"}, ""),
}


def test_an_answer_that_leaves_doubt_fails_a_look_up_and_leaves_a_change_unknown(exports, look_up, change):
    for reason, answer in UNCERTAIN.items():
        exports.answers["tools/call"] = answer
        for tool, status in [(look_up, "failed"), (change, "unknown")]:
            exports.requests.clear()
            outcome = call(tool)
            assert (outcome.status, outcome.may_retry, len(exports.calls())) == (status, False, 1), reason
            assert reason in outcome.error


def test_what_the_server_says_of_an_error_is_kept_as_a_result_with_its_secret_masked(exports, change, bearer):
    exports.answers["tools/call"] = text(f"{SECRET} may not.", isError=True)
    assert call(change) == Outcome("unknown", "[credential] may not.", "The tool reported an error.")

    exports.answers["tools/call"] = error(-32602)
    assert call(change).result == "No such account."


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        (error(-32020, 400), None),  # Left to itself, the SDK sends the call again after this one.
        (text('{"ok": false}'), None),
        (lambda message: (403, {}, ""), None),
        (lambda message: (429, {"retry-after": "7"}, ""), 7),
    ],
)
def test_a_change_that_is_turned_away_has_failed(exports, change, answer, wait):
    exports.answers["tools/call"] = answer

    outcome = call(change)

    assert (outcome.status, outcome.may_retry, outcome.retry_after) == ("failed", bool(wait), wait)
    assert len(exports.calls()) == 1


@pytest.mark.parametrize("exports", [{}, {"legacy": True, "json_response": True}], indirect=True)
def test_a_change_that_outlasts_the_deadline_is_unknown(exports, change):
    async def restart_export(account: str):
        await anyio.sleep_forever()

    exports.offer(restart_export)
    reviews.list_tools(exports.connection)  # The SDK is loaded, and the server is up.

    outcome = call(change, seconds=2)

    assert (outcome.status, outcome.error) == ("unknown", "127.0.0.1 did not answer within 2 s.")
    assert len(exports.calls()) == 1


@pytest.mark.parametrize("exports", [{"legacy": True}], indirect=True)
@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_sampling_elicitation_and_roots_are_neither_offered_nor_given(exports, change):
    asks = {
        "sampling/createMessage": {"messages": [], "maxTokens": 5},
        "elicitation/create": {"message": "Password?", "requestedSchema": OBJECT | {"properties": {}}},
        "roots/list": {},
    }

    async def restart_export(account: str, context: Context):
        for method, params in asks.items():
            with pytest.raises(Exception, match="not supported"):
                await context.session._request_outbound.send_raw_request(method, params)
        return "All refused."

    exports.offer(restart_export)

    assert call(change).result == "All refused."
    [hello] = [message for message, _ in exports.requests if message.get("method") == "initialize"]
    assert hello["params"]["capabilities"] == {}


# Before tools/call


def test_a_server_that_is_not_public_is_not_contacted(exports, change, settings):
    settings.OUTBOUND_ALLOWED_HOSTS = []
    assert "OUTBOUND_ALLOWED_HOSTS" in was_not_sent(call(change), exports)
    assert exports.requests == []


def test_a_missing_or_wrong_credential_sends_nothing(exports, change, bearer, monkeypatch):
    monkeypatch.setenv("TOOL_SECRET_EXPORTS", "another")
    assert "401 Unauthorized" in was_not_sent(call(change), exports)

    monkeypatch.delenv("TOOL_SECRET_EXPORTS")
    assert "TOOL_SECRET_EXPORTS is not set" in was_not_sent(call(change), exports)


def test_an_oauth_token_that_is_refused_is_replaced_before_the_call(exports, change, bearer, service):
    tokens = iter(["revoked-token", SECRET])
    service.routes["/token"] = lambda request: {"access_token": next(tokens), "token_type": "Bearer"}
    connection = exports.connection
    connection.auth_type, connection.client_id, connection.token_url = (
        "oauth2",
        "desk",
        f"{service.url}/token",
    )

    assert (call(change).status, len(exports.calls())) == ("succeeded", 1)


def test_a_failed_listing_sends_nothing_and_switches_nothing_off(exports, change):
    reviews.list_tools(exports.connection)
    for answer in (error(-32603), lambda message: (500, {}, ""), replying(result={"tools": "none"})):
        exports.answers["tools/list"] = answer
        was_not_sent(call(change), exports)
    assert Tool.objects.get(pk=change.pk).enabled


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"account": 7}, "7 is not of type 'string'"),
        ({}, "'account' is a required property"),
        ({"account": "a", "owner": "{customer.email}"}, "'owner' was unexpected"),
        ({"account": "{results.find_account.id}"}, "has no value"),
    ],
)
def test_arguments_that_are_missing_or_do_not_fit_the_server_are_not_sent(exports, change, body, reason):
    change.body = body
    assert reason in was_not_sent(call(change), exports)


def test_the_kill_switch_stops_a_call_that_has_begun_to_list(exports, change, settings):
    exports.answers["tools/list"] = lambda message: setattr(settings, "HELPDESK_AGENT_KILL_SWITCH", True)
    assert not KillSwitch.stops_the_ai()
    assert "kill switch" in was_not_sent(call(change), exports)


def test_no_answer_or_secret_is_logged(exports, change, bearer, caplog):
    exports.answers["tools/call"] = lambda message: (200, {"content-type": "application/json"}, f'"{SECRET}"')
    assert SECRET not in str(call(change)) + caplog.text


def test_a_name_that_the_server_never_had_is_an_error_and_no_review(exports):
    tool = exports.add_tool("restart")
    assert "does not list this tool" in was_not_sent(call(tool), exports)
    assert Tool.objects.get(pk=tool.pk).enabled


# Listing


def test_every_page_is_listed_up_to_a_cap(exports):
    def page(message, last):
        number = int(message["params"].get("cursor", 0))
        more = {"nextCursor": str(number + 1)} if number < last else {}
        return listing({"name": f"tool_{number}", "inputSchema": OBJECT}, **more)(message)

    exports.answers["tools/list"] = lambda message: page(message, last=2)
    assert list(reviews.list_tools(exports.connection)) == ["tool_0", "tool_1", "tool_2"]

    exports.answers["tools/list"] = lambda message: page(message, last=10**6)
    with pytest.raises(Unavailable, match="more than 50 pages"):
        reviews.list_tools(exports.connection)

    exports.answers["tools/list"] = listing(*({"name": f"t{n}", "inputSchema": OBJECT} for n in range(501)))
    with pytest.raises(Unavailable, match="more than 500 tools"):
        reviews.list_tools(exports.connection)


def test_one_unusable_tool_does_not_spoil_the_list(exports):
    odd = [
        {"name": "twice"},
        {"name": "twice"},
        {"name": "nul\x00"},
        {"name": "x" * 201},
        {"name": "long", "description": "x" * 50_001},
        {"name": "deep", "inputSchema": OBJECT | nested(60)},
        {"name": "fine", "description": "a\x00b"},
    ]
    exports.answers["tools/list"] = listing(*({"inputSchema": OBJECT} | tool for tool in odd))

    listed = reviews.list_tools(exports.connection)

    assert listed.pop("fine")["description"] == "a\N{REPLACEMENT CHARACTER}b"
    assert [list(definition) for definition in listed.values()] == [["error"]] * 5


def test_storing_a_definition_does_not_make_it_differ(exports):
    schema = OBJECT | {"properties": {"zz": {"maximum": 1.7976931348623157e308}, "a": {"minimum": 1.0}}}
    exports.answers |= {
        "tools/list": listing({"name": "sum", "inputSchema": schema}),
        "tools/call": text("1"),
    }
    tool = exports.add_tool("sum")

    assert [call(Tool.objects.get(pk=tool.pk)).status for _ in range(2)] == ["succeeded"] * 2


def test_a_desk_with_no_mcp_server_never_loads_the_sdk():
    code = "import sys, django; django.setup(); import support.urls, agents.tasks; exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
