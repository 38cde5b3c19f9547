import json

import pytest
from django.core.exceptions import ValidationError

from policies.definitions import BUILT_IN_KEYS
from policies.models import Grant, Tool
from tests.factories import ProductFactory

URL = "https://api.example.com"
OPTIONAL = {"type": "object", "properties": {"device": {"type": "string"}}}
CHECK = {"risk": "low", "read_only": True, "passes_when": "state == 'ok'", "verifies": ["paused"]}


@pytest.fixture
def define(product):
    def define(**fields):
        tool = Tool(**{"product": product, "key": "status", "description": "Status", "url": URL} | fields)
        tool.full_clean()
        tool.save()
        return tool

    return define


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("product", None, "blank"),
        *[("key", key, "built-in") for key in BUILT_IN_KEYS],
        ("description", "a\0", "NUL"),
        ("url", "", "needs a URL"),
        ("url", "api.example.com/x", "https://"),
        ("url", "file:///x", "https://"),
        ("url", "https://[x/", "not a URL"),
        ("url", f"{URL}:99999/", "port"),
        ("url", "https://me:pw@api.example.com/", "password"),
        ("url", "https://{customer.id}.example.com/", "host"),
        ("url", URL + "{customer.id}", "host"),
        ("url", "{customer.name}://example.com", "scheme"),
        ("url", URL + "/{email}", "{email} is not a placeholder"),
        ("url", URL + "/{customer.id", "cannot contain “{”"),
        ("url", "/v1/customers", "needs a connection"),
        ("url", URL + "/a#b", "cannot contain “#”"),
        ("query", ["a"], "must be an object"),
        ("query", {"a": {"b": 1}}, "“a” must be text"),
        ("query", {"a": "{arguments.device}"}, "not among the properties"),
        ("query", {"a": "{{ customer.email }}"}, "single braces"),
        ("query", {"{customer.id}": 1}, "not in its name"),
        ("query", {"a": float("inf")}, "no number inf"),
        ("query", {"a\0": 1}, "NUL"),
        ("body", {"a": 1}, "GET request has no body"),
        ("body", json.loads("[" * 60 + "]" * 60), "50 levels"),
        ("arguments", [], "of an object"),
        ("arguments", {"type": "string"}, "of an object"),
        ("arguments", {"device": {"type": "string"}}, "under “properties”"),
        ("arguments", {"properties": {"a": {"type": "text"}}}, "at $.properties.a.type"),
        ("arguments", OPTIONAL | {"required": ["devise"]}, "“devise” is required"),
        ("arguments", {"properties": {"a": {"$ref": "other.json"}}}, "inside this schema"),
        ("arguments", {"properties": {"a": {"$ref": "#/$defs/none"}}}, "inside this schema"),
        ("credential", "SECRET_KEY", "TOOL_SECRET_"),
        ("timeout", 0, "1 to 60"),
        ("timeout", 61, "1 to 60"),
        ("timeout", "soon", "1 to 60"),
        ("keep", "state", "list of names"),
        ("keep", ["plan..name"], "dotted paths"),
        ("verifies", "paused", "list of problem types"),
        ("passes_when", "state = 'ok'", "not valid JMESPath"),
        ("passes_when", "lenght(a) == `0`", "no function lenght()"),
        ("passes_when", "ok == true", "backticks"),
        ("passes_when", 'state == "ok"', "write 'ok'"),
    ],
)
def test_a_fault_is_named_on_its_field(define, field, value, cause):
    with pytest.raises(ValidationError) as refusal:
        define(**{field: value})

    assert list(refusal.value.message_dict) == [field]
    assert cause in " ".join(refusal.value.messages)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"method": "POST", "body": {"a": ["{customer.phone}"]}}, "not a placeholder"),
        ({"arguments": OPTIONAL, "url": URL + "/{arguments.device}"}, "list it as required"),
        (CHECK | {"risk": "medium"}, "must be low-risk"),
        (CHECK | {"read_only": False}, "must be read-only"),
        (CHECK | {"arguments": OPTIONAL}, "must take no arguments"),
        (CHECK | {"passes_when": ""}, "must have a pass condition"),
    ],
)
def test_fields_must_agree(define, fields, cause):
    with pytest.raises(ValidationError, match=cause):
        define(**fields)


def test_a_full_definition_is_accepted(define):
    schema = {"$defs": {"id": {"type": "string"}}, "properties": {"device": {"$ref": "#/$defs/id"}}}

    tool = define(
        arguments=schema | {"required": ["device"]},
        method="POST",
        url=URL + ":8443/users/{customer.id}/{arguments.device}?t={ticket.id}",
        query={"tags": ["a", 1]},
        body={"query": "{ viewer { id } }", "who": "{customer.name} <{customer.email}>"},
        credential="TOOL_SECRET_SYNC",
        passes_when="used < quota && length(errors[:3]) == `0`",
    )

    assert (tool.argument_names, tool.uses_identity) == (["device"], True)


def test_a_problem_type_has_one_check_in_a_product(define):
    define(**CHECK).full_clean()
    define(**CHECK, product=ProductFactory())

    with pytest.raises(ValidationError, match="status is already the check for paused"):
        define(**CHECK | {"key": "other", "verifies": ["full", " paused "]})
    with pytest.raises(ValidationError, match="status is already the check for Paused"):
        define(**CHECK | {"key": "other", "verifies": ["Paused"]})


def test_permissions_are_trimmed(define, product):
    grant = Grant(product=product, permission="account.read\n")
    grant.full_clean()

    assert grant.permission == define(permission=" account.read ").permission == "account.read"
