import pytest

from policies.gate import Facts, Ruling, rule
from policies.models import Grant, Risk, Tool
from tests.factories import ProductFactory

DEVICE = {"type": "object", "properties": {"device": {"type": "string"}}, "required": ["device"]}
TOOL = {"product_id": 1, "permission": "write", "arguments": DEVICE, "query": {"who": "{customer.email}"}}
FACTS = {
    "arguments": {"device": "laptop"},
    "in_product": True,
    "is_permitted": True,
    "identity_confirmed": True,
}


def ruling(definition, **facts):
    return rule(Facts(**{"tool": Tool(**TOOL | definition), **FACTS, **facts}))


@pytest.mark.parametrize(
    ("risk", "expected"),
    [("low", "run"), ("medium", "needs_consent"), ("high", "needs_approval"), ("other", "needs_approval")],
)
def test_risk_decides_who_must_agree(risk, expected):
    assert ruling({"risk": risk}) == expected


@pytest.mark.parametrize("risk", Risk)
@pytest.mark.parametrize(
    ("definition", "facts", "expected"),
    [
        ({}, {"tool": None}, Ruling.UNKNOWN),
        ({"enabled": False}, {}, Ruling.OFF),
        ({}, {"in_product": False}, Ruling.OTHER_PRODUCT),
        ({}, {"is_permitted": False}, Ruling.NOT_PERMITTED),
        ({}, {"arguments": {}}, Ruling.BAD_ARGUMENTS),
        ({}, {"arguments": {"device": 1}}, Ruling.BAD_ARGUMENTS),
        ({}, {"arguments": "laptop"}, Ruling.BAD_ARGUMENTS),
        ({}, {"arguments": {"device": "laptop", "email": "eve@example.com"}}, Ruling.BAD_ARGUMENTS),
        ({"arguments": {}}, {}, Ruling.BAD_ARGUMENTS),
        ({}, {"identity_confirmed": False}, Ruling.UNCONFIRMED),
        ({"query": {}}, {"identity_confirmed": False}, Ruling.UNCONFIRMED),
        ({}, {"check_passes": True}, Ruling.CHECK_PASSES),
        ({}, {"same_was_started": True}, Ruling.REPEAT),
        ({}, {"same_was_declined": True}, Ruling.DECLINED),
        ({}, {"over_budget": True}, Ruling.OVER_BUDGET),
        ({}, {"is_drafting": True}, Ruling.ONLY_DRAFTING),
    ],
)
def test_no_risk_level_gets_past_a_refusal(risk, definition, facts, expected):
    assert ruling({"risk": risk, **definition}, **facts) == expected


@pytest.mark.parametrize(
    ("definition", "facts"),
    [
        ({"read_only": True}, {"check_passes": True}),
        ({"read_only": True}, {"same_was_started": True}),
        ({"query": {"ticket": "{ticket.id}"}, "read_only": True}, {"identity_confirmed": False}),
    ],
)
def test_a_refusal_applies_only_to_the_tools_that_it_concerns(definition, facts):
    assert ruling({"risk": Risk.LOW, **definition}, **facts) == Ruling.RUN


@pytest.mark.parametrize(
    "schema",
    [
        None,
        ["device"],
        {"properties": 5},
        {"properties": {"device": {"type": "text"}}},
        {"properties": {"device": {"pattern": "("}}},
        {"properties": {"device": {"$ref": "#/nowhere"}}},
        {"properties": {"device": {"$ref": "#/properties/device"}}},
        {"title": "x", "properties": {"device": {"$ref": "#/title"}}},
    ],
)
def test_a_broken_stored_schema_refuses(schema):
    assert ruling({"risk": Risk.LOW, "arguments": schema}) == Ruling.BAD_ARGUMENTS


def test_a_schema_is_never_fetched(service):
    service.routes["/device"] = {"type": "string"}
    schema = {"properties": {"device": {"$ref": f"{service.url}/device"}}}

    assert (ruling({"arguments": schema}), service.requests) == (Ruling.BAD_ARGUMENTS, [])


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("needs", "granted", "is_permitted"),
    [("write", ["write"], True), ("write", ["read", "Write", "write.all"], False), ("", [], True)],
)
def test_a_tool_is_permitted_only_by_its_own_products_exact_grant(needs, granted, is_permitted):
    tool = Tool.objects.create(product=ProductFactory(), key="relink", permission=needs)
    Grant.objects.create(product=ProductFactory(), permission="write")
    for permission in granted:
        Grant.objects.create(product=tool.product, permission=permission)

    assert (tool in Tool.objects.permitted(tool.product_id)) is is_permitted
