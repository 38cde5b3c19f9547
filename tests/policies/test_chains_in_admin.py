"""A chain of tools in Admin: its form, "Try it", and what may not be deleted from under it."""

import html
import json

import pytest
from django.contrib.admin.models import LogEntry

from policies.models import Connection, Tool
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps
from tests.factories import ProductFactory
from tests.tool_service import Response

TOOLS = "/admin/policies/tool/"
LOOK_UP = {"risk": "low", "read_only": True, "description": "Looks."}
SMALL = {"id": "ch_1", "amount": 1900, "currency": "usd", "paid": True}
LARGE = SMALL | {"id": "ch_2", "amount": 25000}
UNPAID = SMALL | {"id": "ch_<3>", "paid": False}
REFUND = {
    "arguments": {"type": "object", "properties": {"charge": {"type": "string"}}, "required": ["charge"]},
    "form": {"charge": "{arguments.charge}"},
    "choose_from": {"charge": {"list": "results.charges.data", "value": "id"}},
    "requires": [{"that": "chosen.charge.paid", "else": "It was never paid."}],
    "raise_risk": [{"when": "chosen.charge.amount >= `10000`", "to": "high"}],
    "limit": {"per_day": 50},
}
PLAIN = {
    **{"key": "refund", "description": "Refunds.", "risk": "low", "method": "POST", "url": "/refunds"},
    **{"summary": "Refund {money(chosen.charge.amount, chosen.charge.currency)}.", "timeout": 10},
}


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def billing(product, service):
    service.routes["/customers"] = {"data": [{"id": "cus_1"}]}
    service.routes["/charges"] = {"data": [SMALL, LARGE, UNPAID]}
    service.routes["/refunds"] = {"status": "succeeded"}
    billing = Connection.objects.create(product=product, key="billing", base_url=service.url)
    for fields in (
        {"key": "account", "url": "/customers?email={customer.email}", "result": "only(data)"},
        {"key": "charges", "url": "/charges?customer={results.account.id}"},
    ):
        product.tools.create(connection=billing, **LOOK_UP, **fields)
    return billing


@pytest.fixture
def refund(product, billing):
    return product.tools.create(connection=billing, **PLAIN, **REFUND)


@pytest.fixture
def try_it(pages, refund):
    def post(charge="", **fields):
        values = {"email": "ann@example.com", "arguments": json.dumps({"charge": charge})}
        return pages.post(f"{TOOLS}{refund.pk}/try/", values | fields)

    return post


def text(response):
    return html.unescape(response.text)


def paths(service):
    return [request.path for request in service.requests]


def form_of(product, billing, **changes):
    typed = {name: json.dumps(value) for name, value in REFUND.items()}
    return PLAIN | typed | {"product": product.pk, "connection": billing.pk} | changes


def test_the_form_saves_every_field_and_unfolds_those_in_use(pages, product, billing):
    pages.post(f"{TOOLS}add/", form_of(product, billing, result="refund", links="receipt_url\n"))

    tool = product.tools.get(key="refund")
    assert {name: getattr(tool, name) for name in REFUND} == REFUND
    assert (tool.connection, tool.result, tool.links) == (billing, "refund", ["receipt_url"])
    assert "<details" not in pages.get(f"{TOOLS}{tool.pk}/change/").text
    assert "<details" in pages.get(f"{TOOLS}add/").text

    emptied = dict.fromkeys(["choose_from", "requires", "raise_risk", "limit", "summary"], "")
    pages.post(f"{TOOLS}{tool.pk}/change/", form_of(product, billing, **emptied))
    tool.refresh_from_db()
    assert [getattr(tool, name) for name in emptied] == [{}, [], [], {}, ""]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"requires": '{"that": "a"}'}, "“requires” must be a list. Write it like"),
        ({"requires": '["a"]'}, "Rule 1 must be a set of named fields"),
        ({"raise_risk": '[{"to": "high"}]'}, "“when” is missing"),
        ({"choose_from": "[1]"}, "must be a set of named fields"),
        ({"choose_from": '{"charge": {"list": "results.refund.data"}}'}, "refund reads refund"),
        ({"limit": '{"per_day": -1}'}, "0 or more"),
        ({"summary": "100% of {chosen.invoice.id}"}, "needs a choose_from"),
        ({"mcp_tool": "refund"}, "needs a connection to an MCP server"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refused_rule_names_the_cause_and_keeps_the_text(pages, product, billing, change, cause):
    page = text(pages.post(f"{TOOLS}add/", form_of(product, billing, **change)))

    assert cause in page
    assert all(typed in page for typed in change.values())
    assert not product.tools.filter(key="refund").exists()


def test_a_connection_must_be_the_product_s_own_and_of_the_tool_s_kind(pages, product, billing, refund):
    assert "belongs to Sync" in text(pages.post(f"{TOOLS}add/", form_of(ProductFactory(), billing)))

    server = Connection.objects.create(product=product, key="tracker", mcp="https://mcp.example.com/")
    assert "is an MCP server" in text(pages.post(f"{TOOLS}{refund.pk}/change/", form_of(product, server)))


def test_a_tool_cannot_be_deleted_while_its_result_is_read(pages, product, refund):
    account, charges = product.tools.get(key="account"), product.tools.get(key="charges")
    steps = read_steps([{"id": "hello", "say": "Your id is {results.account.id}."}])
    save_runbook(product=product, key="hello", title="Hello", steps=steps, enabled=True)

    page = text(pages.post(f"{TOOLS}{account.pk}/delete/", {"post": "yes"}))

    assert "The tool charges reads the result of account." in page
    assert "step “hello” of the runbook “Hello”" in page
    together = {"action": "delete_selected", "_selected_action": [charges.pk, refund.pk], "post": "yes"}
    pages.post(TOOLS, together)
    assert product.tools.get() == account


def test_an_edit_cannot_break_a_step_whose_arguments_are_expressions(pages, product, billing):
    schema = {"type": "object", "properties": {"amount": {"type": "integer"}}}
    fields = LOOK_UP | {"method": "GET", "url": "/quotes", "timeout": 10}
    tool = product.tools.create(key="quote", connection=billing, arguments=schema, **fields)
    step = {
        "id": "quotes",
        "tool": "quote",
        "each": "results.charges.data",
        "arguments": {"amount": "{item.amount}"},
    }
    save_runbook(product=product, key="quotes", title="Quotes", steps=read_steps([step]), enabled=True)

    def save(**changes):
        typed = fields | {"connection": billing.pk, "arguments": json.dumps(schema)} | changes
        return text(pages.post(f"{TOOLS}{tool.pk}/change/", typed, follow=True))

    assert "would break step “quotes”" in save(arguments=json.dumps(schema).replace("amount", "sum"))
    assert "must stay read-only" in save(read_only="")
    assert "changed successfully" in save(arguments=json.dumps(schema).replace("integer", "number"))


def test_a_context_tool_cannot_be_given_a_limit(pages, product, billing):
    product.context = ["account"]
    product.save()
    fields = LOOK_UP | {"method": "GET", "url": "/customers", "connection": billing.pk, "timeout": 10}

    page = pages.post(
        f"{TOOLS}{product.tools.get(key='account').pk}/change/", fields | {"limit": '{"per_day": 1}'}
    )

    assert "so the tool must be low-risk" in text(page)


def test_a_trial_walks_the_chain_offers_the_list_and_sends_the_change_once(try_it, service):
    listing = try_it()
    assert [request.target for request in service.requests] == [
        "/customers?email=ann%40example.com",
        "/charges?customer=cus_1",
    ]
    assert "Choose one of the items" in listing.text
    assert "Use ch_&lt;3&gt;" in listing.text
    assert "/charges?customer=cus_1" in listing.text

    shown = try_it(choose=listing.context["trial"].offers[1].as_arguments)
    assert all(
        words in text(shown) for words in ("Refund $250.00.", "High: staff approve", '"charge": "ch_2"')
    )
    assert "/refunds" not in paths(service)

    confirm = shown.context["trial"].confirmation
    assert "Outcome: succeeded" in try_it("ch_2", confirm=confirm).text
    service.routes["/charges"] = {"data": [SMALL]}
    assert "already been sent" in try_it("ch_2", confirm=confirm).text
    assert [request.form for request in service.requests if request.path == "/refunds"] == [
        {"charge": "ch_2"}
    ]
    assert LogEntry.objects.earliest("pk").change_message.endswith(
        "ann@example.com: only its look-ups were sent."
    )


@pytest.mark.parametrize(
    ("now", "cause"),
    [
        ([LARGE], "“charge” is not in results.charges.data"),
        ([], "there is nothing in results.charges.data"),
        ([SMALL | {"paid": False}], "It was never paid."),
        ([SMALL | {"amount": 9900}], "changed after the request was shown"),
    ],
)
def test_the_rules_must_still_hold_when_a_change_is_confirmed(try_it, service, now, cause):
    confirm = try_it("ch_1").context["trial"].confirmation
    service.routes["/charges"] = {"data": now}

    assert cause in text(try_it("ch_1", confirm=confirm))
    assert "/refunds" not in paths(service)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [({"data": []}, "the list has none"), (Response(503), "503"), ({"data": [{"id": ""}]}, "is empty")],
)
def test_a_trial_says_where_the_chain_broke(try_it, service, answer, cause):
    service.routes["/customers"] = answer

    page = text(try_it("ch_1"))

    assert all(words in page for words in (cause, "Look-up 2, charges: not sent", "refund was not sent"))
    assert paths(service) == ["/customers"]


def test_a_trial_never_makes_a_change_to_get_its_result(try_it, service):
    Tool.objects.filter(key="charges").update(read_only=False)

    assert "Only the product's own low-risk, read-only tools" in text(try_it("ch_1"))
    assert paths(service) == ["/customers"]


def test_the_values_of_steps_are_typed_in(pages, try_it, refund, service):
    Tool.objects.filter(key="charges").update(query={"line": "{steps.line.id}"})

    assert '"line": null' in text(pages.get(f"{TOOLS}{refund.pk}/try/"))
    assert "Give an object" in try_it("ch_1", steps="[1]").text
    assert try_it("ch_1", steps='{"line": {"id": 7}}').context["trial"].confirmation
    assert service.requests[-1].query == {"customer": "cus_1", "line": "7"}
