from pathlib import Path

import pytest

from tests.agents.driving import outcomes, said_by_ai, work
from tests.recipes.ledger import RUNBOOK, diagnosis

PORTAL = "https://billing.example.com/p/session_1?a=b"
OTHER = "https://evil.example/pay"


@pytest.fixture
def short(unloaded, stripe):
    stripe.key_header = "X-API-Key"
    unloaded.files["product.yaml"] = Path(__file__).with_name("short_product.yaml").read_text()
    return unloaded


@pytest.mark.parametrize("has_runbook", [False, True])
@pytest.mark.parametrize("amount", [9_999, 10_000])
def test_a_duplicate_is_refunded_once_and_proven(short, stripe, has_runbook, amount):
    if not has_runbook:
        del short.files[RUNBOOK]
    short.load()
    _, duplicate = short.charge_twice(amount)

    ticket = short.complain(duplicate)
    if amount == 10_000:
        assert short.awaiting_approval()[0]["summary"] == "Refund $100.00."
        short.approve()

    assert outcomes(ticket) == ["proven"]
    assert [request.form for request in stripe.refund_requests] == [{"charge": duplicate["id"]}]


@pytest.mark.parametrize(("field", "link"), [("portal_url", PORTAL), ("description", OTHER)])
def test_the_ai_passes_on_only_a_link_that_the_tool_names(short, claude, stripe, field, link):
    short.load()
    stripe.add_customer(short.customer.email, portal_url=PORTAL, description=OTHER)
    claude.otherwise = diagnosis(
        kind="question",
        problem_type="",
        citations=[{"article_key": "look_up:account", "quote": f'"{field}": "{link}"'}],
        reply=f"Your invoices are at {link}",
    )

    ticket = short.open()
    work()

    page = "".join(message.as_html() for message in ticket.messages.all())
    assert (f'href="{PORTAL}"' in page, OTHER in "".join(said_by_ai(ticket))) == (link == PORTAL, False)
