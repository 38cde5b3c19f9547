import pytest
import yaml

from agents.folders import dump_product, load_product
from policies.models import Connection, Tool
from support.errors import Refused
from tests.agents.folders.files import write_folder

pytestmark = pytest.mark.django_db

# The refund comes first, so that it reads a tool that is not stored yet.
BILLING = """\
slug: ledger
connections:
  - key: billing
    base_url: https://api.example.com
    auth:
      type: header
      name: X-API-Key
      credential: TOOL_SECRET_BILLING
    headers: {Api-Version: 1.10}
  - {key: tracker, mcp: "https://mcp.example.com/mcp", auth: {type: bearer, credential: TOOL_SECRET_TRACKER}}
tools:
  - key: refund
    description: Refunds one charge.
    risk: low
    connection: billing
    arguments: {type: object, properties: {charge: {type: string}}, required: [charge]}
    choose_from: {charge: {list: results.charges.duplicates, value: id}}
    requires:
      - {that: "days_since(chosen.charge.created) <= `90`", else: "The charge is over 90 days old."}
      - that: chosen.charge.paid
        else: It is not paid.
    raise_risk: [{when: "chosen.charge.amount >= `10000` || chosen.charge.currency != 'usd'", to: high}]
    limit: {per_customer_per_day: 1, per_day: 50}
    summary: "Refund {money(chosen.charge.amount, chosen.charge.currency)}."
    request: {method: POST, url: /v1/refunds, form: {charge: "{arguments.charge}"}}
  - key: charges
    description: The customer's recent charges.
    risk: low
    read_only: true
    connection: billing
    request: {method: GET, url: /v1/charges, query: {customer: "{results.account.id}"}}
    result: "{duplicates: repeats(data[?paid && !refunded], &[amount, currency], &created, '24h')}"
    verifies: [double_charge]
    passes_when: "length(duplicates) == `0`"
  - key: account
    description: The customer's account.
    risk: low
    read_only: true
    connection: billing
    request: {method: GET, url: /v1/customers, query: {email: "{customer.email}"}}
    result: "only(data)"
    links: [portal_url]
  - key: issues
    description: The customer's issues.
    risk: high
    connection: tracker
    mcp_tool: list_issues
    mcp_definition: {description: Lists issues., inputSchema: {type: object}}
    request: {json: {reporter: "{customer.email}"}}
"""


@pytest.fixture
def load(tmp_path):
    return lambda text=BILLING: load_product(write_folder(tmp_path, {"product.yaml": text})).product


def contents():
    return [
        [(each.key, each.history.count(), each.fingerprint) for each in model.objects.exclude(product=None)]
        for model in (Connection, Tool)
    ]


def test_connections_and_rules_are_dumped_as_they_were_written(load, tmp_path):
    product = load()
    before = contents()

    dump_product(product, tmp_path / "out")
    load_product(tmp_path / "out")

    assert contents() == before
    written = yaml.safe_load(BILLING.replace("1.10", "'1.10'"))
    dumped = yaml.safe_load((tmp_path / "out/product.yaml").read_text())
    assert dumped["connections"] == written["connections"]
    assert dumped["tools"] == sorted(
        (tool | {"enabled": True} for tool in written["tools"]), key=lambda tool: tool["key"]
    )


def test_names_and_choices_take_any_letter_case(load):
    load()
    before = contents()

    load(
        BILLING.replace("to: high", "To: HIGH")
        .replace("per_day", "Per-Day")
        .replace("type: header", "Type: Header")
    )

    assert contents() == before


def test_one_load_can_turn_a_chain_around(load):
    load()
    turned = BILLING.replace("{results.account.id}", "{customer.id}")

    product = load(turned.replace('email: "{customer.email}"', 'id: "{results.charges.owner}"'))

    assert product.tools.get(key="account").names == {"results.charges"}


@pytest.mark.parametrize(
    ("written", "mistake", "line", "cause"),
    [
        ("type: header", "type: digest", 6, "use one of bearer, header, basic, oauth2"),
        ("type: header", "type:", 6, "auth needs a type"),
        ("key: tracker,", "key: billing,", 10, "also used at"),
        ("connection: tracker", "connection: traker", 46, "Did you mean “tracker”?"),
        ("connection: tracker", "connection: billing", 46, "needs a connection to an MCP server"),
        ("url: /v1/refunds", "url: https://other.example.com/", 25, "Give a path there"),
        ("url: /v1/refunds", "url: //other.example.com/", 25, "Give a path there"),
        ("form: {", "json: {}, form: {", 25, "not both"),
        ("method: POST", "method: GET", 25, "GET request has no body"),
        ("links: [portal_url]", "credential: TOOL_SECRET_X", 42, "Remove the credential"),
        (
            "results.account.id",
            "results.acount.id",
            31,
            "names no tool of this product. Did you mean “account”?",
        ),
        ("results.account.id", "result.account.id", 31, "Did you mean “results.account”?"),
        ("results.account.id", "to_string(result.account.id)", 31, "Did you mean “results”?"),
        ("results.account.id", " results.account.id ", 31, "single braces and no spaces"),
        ("results.account.id", "item", 31, "Only a runbook's step"),
        ("only(data)", "only(data", 41, "not valid JMESPath"),
        ("{charge: {list", "{chrge: {list", 17, "no such property. Did you mean “charge”?"),
        ("list: results.charges.duplicates", "list: arguments.charge", 17, "cannot read an argument"),
        ("value: id", "field: id", 17, "“field” is not a field here. Write it like"),
        (
            "that: chosen.charge.paid",
            "that: chosen.invoice.paid",
            20,
            "Rule 2: chosen.invoice needs a choose_from",
        ),
        ("that: chosen.charge.paid", "that: charge.paid", 20, "Did you mean “chosen.charge.paid”?"),
        ("else: It is not paid.", "else: It is {state}.", 21, "{state} is not a placeholder"),
        ("else: It is not paid.", "otherwise: No.", 21, "“otherwise” is not a field here"),
        ("to: high", "to: low", 22, "never lower it"),
        ("charge.\n    risk: low", "charge.\n    risk: high", 22, "raises nothing"),
        ("`10000`", "10000", 22, "backticks"),
        ("per_day: 50", "per_day: true", 23, "must be a whole number"),
        ("{per_customer_per_day: 1, per_day: 50}", "0", 23, "must be a set of named fields"),
        ("currency)}.", "currency).", 24, "never closed"),
        ("amount, chosen.charge.currency)}", "amount)}", 24, "money() takes 2 values"),
        (
            'email: "{customer.email}"',
            'id: "{results.charges.owner}"',
            35,
            "account reads charges reads account",
        ),
    ],
)
def test_a_mistake_is_named_at_its_line(load, written, mistake, line, cause):
    with pytest.raises(Refused) as refusal:
        load(BILLING.replace(written, mistake, 1))

    assert any(f"line {line}: " in error and cause in error for error in str(refusal.value).splitlines()), (
        refusal
    )
    assert not Connection.objects.exists()


def test_a_broken_connection_or_tool_causes_no_errors_in_those_that_use_it(load):
    for mistake in (("type: header", "type: digest"), ("links: [portal_url]", "links: a, b")):
        with pytest.raises(Refused) as refusal:
            load(BILLING.replace(*mistake))

        assert len(str(refusal.value).splitlines()) == 1
