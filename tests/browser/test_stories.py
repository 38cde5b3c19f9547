"""The demo's stories, all on one account, each with a fault of its own."""

import pytest
from playwright.sync_api import expect

from agents.demo.stories import STORIES
from tests.browser.steps import press, send_ticket

PROOF = "How we know that it is fixed"


def start(page, key):
    page.goto("/demo/")
    page.get_by_role("form", name=STORIES[key].title).get_by_role("button").click()
    return send_ticket(page)


def reply(page, words):
    page.get_by_label("Your reply").fill(words)
    press(page, "Send")
    expect(page.locator(".from-customer").last).to_contain_text(words)


def open_app(page):
    page.get_by_role("link", name="Sync app", exact=True).click()
    expect(page.get_by_role("heading", name="The Sync app")).to_be_visible()


def runs_by_the_desk(page, action):
    page.goto("/demo/sync/")
    return int(page.get_by_role("row", name=action).get_by_role("cell").last.inner_text())


@pytest.fixture(scope="module", autouse=True)
def false_claim(long_visit):
    """Made first and judged last, so that the other stories fill the 20 s between its two checks."""
    page = long_visit()
    start(page, "false-claim")
    expect(page.locator(".from-ai")).to_contain_text("Empty trash")
    reply(page, "It works now")
    return page


def test_a_runbook_and_a_real_fix_end_in_proof(visit):
    page = visit()
    number = start(page, "proof")
    press(page, "Yes")
    expect(page.locator(".from-ai").last).to_contain_text("Resume syncing")

    open_app(page)
    expect(page.get_by_role("img", name="Tray icon: grey")).to_be_visible()
    press(page, "Resume syncing")
    expect(page.get_by_role("img", name="Tray icon: blue")).to_be_visible()
    page.get_by_role("link", name=f"Back to ticket #{number}").click()
    press(page, "Done")
    proof = page.get_by_role("region", name=PROOF)
    expect(proof).to_contain_text("Before the fix, the check failed")
    expect(proof).to_contain_text("After the fix, the same check passed")

    press(page, "Staff")
    page.wait_for_url("/desk/")
    page.goto(f"/desk/tickets/{number}/")
    expect(page.get_by_text("Resolved by AI, proven")).to_be_visible()
    for check, result in [("Failed before the fix", "paused"), ("Passed after the fix", "on")]:
        expect(page.get_by_role("listitem").filter(has_text=check).locator("pre")).to_contain_text(result)


def test_a_medium_risk_fix_waits_for_consent(visit):
    page, app = visit(), visit()
    before = runs_by_the_desk(app, "Relink")
    start(page, "consent")
    expect(page.get_by_role("region", name="May we do this")).to_contain_text("Link your laptop")
    assert runs_by_the_desk(app, "Relink") == before

    press(page, "Allow")
    expect(page.get_by_role("region", name=PROOF)).to_be_visible()
    assert runs_by_the_desk(app, "Relink") == before + 1


def test_a_typed_no_declines_a_request_that_a_live_update_brought(visit):
    page = visit()
    start(page, "consent")
    request = page.get_by_role("region", name="May we do this")
    expect(request).to_be_visible()
    reply(page, "No thanks")

    expect(page.locator(".from-system")).to_contain_text("Declined: Link your laptop")
    expect(page.locator(".from-ai").last).to_contain_text("You can do it yourself")
    expect(request).to_be_hidden()


def test_a_high_risk_fix_waits_for_staff_and_runs_once(visit):
    page, desk, stale_desk = visit(), visit("staff"), visit("staff")
    stale_desk.route(
        "**/*", lambda route: route.abort() if "hx-request" in route.request.headers else route.fallback()
    )
    number = start(page, "approval")
    expect(page.get_by_text("Waiting for our approval")).to_be_visible()
    assert runs_by_the_desk(desk, "Unlock") == 0
    expect(desk.get_by_text("Locked (E423)")).to_be_visible()

    for each in (desk, stale_desk):
        each.goto("/desk/approvals/")
    for each in (desk, stale_desk):
        card = each.get_by_role("region").filter(has=each.locator(f"#ticket-{number}"))
        with each.expect_navigation():
            card.get_by_role("button", name="Approve").click()
        expect(page.get_by_role("region", name=PROOF)).to_be_visible()
    assert runs_by_the_desk(desk, "Unlock") == 1
    expect(desk.get_by_text("You can sign in.")).to_be_visible()


def test_saying_it_works_resolves_nothing_until_it_does(false_claim):
    page, ticket_url = false_claim, false_claim.url
    expect(page.locator(".from-ai").last).to_contain_text("still shows the problem", timeout=60_000)
    expect(page.get_by_text("Waiting for you")).to_be_visible()
    expect(page.get_by_role("region", name=PROOF)).to_have_count(0)

    open_app(page)
    press(page, "Empty trash")
    expect(page.get_by_text("Full (E507)")).to_have_count(0)
    page.goto(ticket_url)
    reply(page, "Done")
    expect(page.get_by_role("region", name=PROOF)).to_be_visible()
