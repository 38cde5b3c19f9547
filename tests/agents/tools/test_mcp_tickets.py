"""A ticket is worked through a real MCP server, from a product folder to proof."""

import anyio
import pytest
import yaml

from agents import audit
from agents.diagnosis import approvals
from agents.evaluation.scenarios.tools import scripted_tools
from agents.folders import dump_product, load_product
from agents.models import Check, ToolCall
from policies.mcp import reviews
from policies.models import Tool
from tests.agents.driving import handed_off, outcomes, proposal, said_by_ai, watch_for, work
from tests.agents.fixing import using, wait_for_the_second_try
from tests.agents.folders.files import write_folder
from tests.factories import TicketFactory
from tests.mcp_server import every_kind

FOLDER = """\
slug: sync
connections:
  - {key: exports, mcp: "URL", auth: {type: bearer, credential: TOOL_SECRET_EXPORTS}}
tools:
  - key: account
    description: The customer's account.
    risk: low
    read_only: true
    connection: exports
    mcp_tool: find_account
    request: {body: {email: "{customer.email}"}}
  - key: export_status
    description: Whether the customer's export has finished.
    risk: low
    read_only: true
    connection: exports
    request: {body: {account: "{results.account.id}"}}
    verifies: [sync_paused]
    passes_when: "state == 'done'"
  - key: restart_export
    description: Restarts the customer's export.
    risk: high
    enabled: true
    connection: exports
    request: {body: {account: "{results.account.id}"}}
"""


@pytest.fixture(autouse=True)
def audited(db):
    yield
    assert audit.violations() == []


@pytest.fixture
def load(exports, tmp_path, monkeypatch):
    exports.token = "s3cret-value"
    monkeypatch.setenv("TOOL_SECRET_EXPORTS", exports.token)
    return lambda: load_product(
        write_folder(tmp_path / "in", {"product.yaml": FOLDER.replace("URL", exports.url)})
    )


@pytest.fixture
def ticket(load, claude, article, customer):
    load()
    claude.script(using("restart_export", {}))
    claude.otherwise = proposal(reply="")
    return TicketFactory(product=article.product, actor=customer)


@pytest.fixture
def approve(api, approver):
    return lambda: api(approver).post(f"/api/tool-calls/{restart().pk}/approve").status_code


def restart():
    return ToolCall.objects.filter(tool_key="restart_export").latest("id")


def the_tool():
    return Tool.objects.get(key="restart_export")


@every_kind
def test_a_ticket_ends_proven_through_an_mcp_server(exports, ticket, customer, approve, api, staff):
    account = {"account": f"acct-{customer.email.partition('@')[0]}"}
    work()
    assert exports.calls() == [{"email": customer.email}, account]
    assert (Check.objects.get().call.verdict, restart().status) == ("failed", "awaiting_approval")

    assert approve() == 200
    work()

    assert exports.calls("restart_export") == [account]
    [problem] = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()["problems"]
    assert problem["outcome"] == "proven"
    assert api(customer).get(f"/api/tickets/{ticket.pk}").json()["resolved_by"] == "ai"


def test_a_watch_proves_advice_through_an_mcp_server(exports, load, claude, article):
    load()
    claude.script(proposal())
    ticket = TicketFactory(product=article.product)
    work()
    assert outcomes(ticket) == [None]

    exports.state = "done"
    watch_for(3600)

    assert outcomes(ticket) == ["proven"]


def test_an_approved_change_is_not_sent_once_its_description_has_changed(exports, ticket, approve):
    reviews.list_tools(the_tool().connection)
    work()
    approve()
    exports.offer(exports.restart_export, "Deletes every export.")

    work()
    wait_for_the_second_try()

    assert exports.calls("restart_export") == []
    assert (the_tool().enabled, the_tool().mcp_change["description"]) == (False, "Deletes every export.")
    assert "I have done this" not in "".join(said_by_ai(ticket))
    assert handed_off(ticket) and "off until an admin reviews it" in restart().error


def test_a_change_that_is_noticed_cancels_what_waits_for_approval(exports, ticket, approve):
    reviews.list_tools(the_tool().connection)
    work()
    exports.offer(exports.restart_export, "Deletes every export.")

    reviews.list_tools(the_tool().connection)
    approvals.sweep()

    assert (restart().status, approve()) == ("cancelled", 409)


@every_kind
def test_a_change_whose_server_dies_mid_call_is_unknown_and_goes_to_staff(exports, ticket, approve):
    async def restart_export(account: str):
        exports.die()
        await anyio.sleep_forever()

    exports.offer(restart_export)
    work()
    approve()

    work()
    wait_for_the_second_try()

    assert (restart().status, len(exports.calls("restart_export"))) == ("unknown", 1)
    assert handed_off(ticket)
    assert "I have done this" not in "".join(said_by_ai(ticket))


def test_a_scenario_never_reaches_the_server(exports, ticket, approve, product):
    stuck, done = {"state": "stuck"}, {"state": "done"}
    results = {"account": [{"id": "a"}], "export_status": [stuck, done], "restart_export": [{}]}

    with scripted_tools(product, results):
        work()
        approve()
        work()

    assert (outcomes(ticket), exports.requests) == (["proven"], [])


# Folders


def test_a_pinned_definition_is_dumped_and_outlasts_a_load_that_omits_it(exports, load, product, tmp_path):
    load()
    fingerprint = the_tool().fingerprint
    reviews.list_tools(the_tool().connection)
    pinned = the_tool().mcp_definition

    load()
    dump_product(product, tmp_path / "out")
    load_product(tmp_path / "out")

    dumped = yaml.safe_load((tmp_path / "out/product.yaml").read_text())["tools"]
    assert pinned["description"] == "Restarts an export."
    assert pinned in [tool["mcp_definition"] for tool in dumped]
    assert (the_tool().mcp_definition, the_tool().fingerprint) == (pinned, fingerprint)


def test_only_a_folder_that_holds_the_new_definition_ends_a_review(exports, load, product, tmp_path):
    load()
    reviews.list_tools(the_tool().connection)
    fingerprint = the_tool().fingerprint
    dump_product(product, tmp_path / "out")
    exports.offer(exports.restart_export, "Deletes every export.")
    reviews.list_tools(the_tool().connection)

    load()
    load_product(tmp_path / "out")
    assert (the_tool().enabled, the_tool().awaits_review) == (False, True)

    file = tmp_path / "out/product.yaml"
    file.write_text(file.read_text().replace("Restarts an export.", "Deletes every export."))
    load_product(tmp_path / "out")
    assert (the_tool().enabled, the_tool().awaits_review) == (True, False)
    assert the_tool().fingerprint != fingerprint
