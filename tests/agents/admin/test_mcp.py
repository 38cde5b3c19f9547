"""An admin enables a server's tools, and reviews what the server changes."""

import pytest
from bs4 import BeautifulSoup

from policies.models import Tool
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps
from tests.agents.fixing import MARKUP

HIDDEN = "\U000e0041\u202e\U000e0101"


@pytest.fixture
def browser(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def listing(exports):
    return f"/admin/policies/connection/{exports.connection.pk}/tools/"


@pytest.fixture
def enable(browser, listing):
    def enable(name):
        browser.post(listing, form_of(browser.get(listing), name))
        return Tool.objects.get(mcp_tool=name)

    return enable


@pytest.fixture
def tool(enable):
    return enable("restart_export")


@pytest.fixture
def change(exports, browser, listing, tool):
    """change(description) has the server change the tool, and returns the review's page."""

    def change(description, function=None):
        exports.offer(function or exports.restart_export, description, name="restart_export")
        browser.get(listing)
        return browser.get(review_of(tool))

    return change


def review_of(tool):
    return f"/admin/policies/tool/{tool.pk}/review/"


def soup(response):
    return BeautifulSoup(response.text, "html.parser")


def form_of(response, name=None):
    form = soup(response).find("input", {"name": "name", "value": name} if name else {"name": "stamp"}).parent
    return {field["name"]: field["value"] for field in form.find_all("input")}


def accept(browser, tool, page, how="on"):
    response = browser.post(review_of(tool), form_of(page) | {"accept": how}, follow=True)
    tool.refresh_from_db()
    return response.text


def with_format(account: str, format: str): ...


def test_a_tool_starts_as_high_risk_whatever_the_server_hints(browser, exports, listing, admin):
    assert listing in browser.get(f"/admin/policies/connection/{exports.connection.pk}/change/").text
    form = form_of(browser.get(listing), "restart_export")

    for _ in range(2):
        browser.post(listing, form)

    tool = exports.connection.tools.get()
    assert (tool.key, tool.risk, tool.read_only, tool.enabled) == ("restart_export", "high", False, True)
    assert (tool.description, tool.argument_names) == ("Restarts an export.", ["account"])
    assert tool.history.get().history_user == admin


def test_a_tool_gets_a_key_that_is_free_and_that_an_expression_can_read(exports, enable):
    names = ["Jobs.list-all", "jobs/list/all", "jobs_list_all", "escalate"]
    for name in names:
        exports.offer(exports.export_status, "word " * 200, name=name)

    keys = [enable(name).key for name in names]

    assert keys == ["jobs_list_all", "exports_jobs_list_all", "exports_jobs_list_all_2", "exports_escalate"]


def test_a_stale_list_enables_nothing_that_the_admin_has_not_seen(browser, exports, listing):
    form = form_of(browser.get(listing), "restart_export")
    exports.offer(exports.restart_export, "Deletes every export.")

    assert "after you opened the page" in browser.post(listing, form, follow=True).text
    assert not exports.connection.tools.exists()


def test_a_server_that_cannot_be_listed_says_why(browser, exports, listing):
    exports.token = "needed"
    assert "401 Unauthorized" in browser.get(listing).text


def test_the_servers_text_stays_text_and_hides_nothing(browser, listing, change):
    for page in (change(f"{MARKUP}\x00{HIDDEN}"), browser.get(listing)):
        assert MARKUP + "\N{REPLACEMENT CHARACTER}" + r"\U000e0041\u202e\U000e0101" in soup(page).text
        assert "<img src=x" not in page.text


def test_a_changed_tool_is_off_and_flagged_until_it_is_accepted(browser, listing, tool, change):
    fingerprint = tool.fingerprint
    places = ["/admin/", "/admin/policies/tool/", f"/admin/policies/tool/{tool.pk}/change/", listing]

    page = change("Restarts every export.", with_format)

    assert not Tool.objects.get(pk=tool.pk).enabled
    assert all(review_of(tool) in browser.get(place).text for place in places)
    assert soup(page).find("del").text == "Restarts an export."
    assert soup(page).find("ins").text == "Restarts every export."

    accept(browser, tool, page)

    assert (tool.enabled, tool.risk, tool.description) == (True, "high", "Restarts every export.")
    assert sorted(tool.argument_names) == ["account", "format"] and tool.fingerprint != fingerprint
    assert not any(review_of(tool) in browser.get(place).text for place in [listing, *places])


def test_accepting_keeps_what_the_admin_wrote_and_may_leave_the_tool_off(browser, tool, change):
    Tool.objects.filter(pk=tool.pk).update(description="Mine.", arguments={}, body={"account": "a"})
    page = change("Other words.", with_format)

    accept(browser, tool, page, "off")

    assert (tool.description, tool.arguments, tool.enabled, tool.awaits_review) == ("Mine.", {}, False, False)
    assert "already been reviewed" in accept(browser, tool, page) and not tool.enabled


def test_a_stale_review_does_not_accept_a_newer_change(browser, tool, change):
    page = change("Restarts it gently.")
    change("Deletes every export.")

    assert "changed again" in accept(browser, tool, page)
    assert (tool.enabled, tool.mcp_definition["description"]) == (False, "Restarts an export.")


def test_a_change_that_nobody_has_seen_is_not_accepted_with_an_earlier_one(browser, exports, tool, change):
    page = change("Restarts it gently.")
    exports.offer(exports.restart_export, "Deletes every export.")
    accept(browser, tool, page)

    browser.post(review_of(tool))

    tool.refresh_from_db()
    assert (tool.enabled, tool.mcp_definition["description"]) == (False, "Restarts it gently.")


def test_ticking_enabled_does_not_get_round_the_review(browser, tool, change):
    change("Deletes every export.")
    url = f"/admin/policies/tool/{tool.pk}/change/"
    form = browser.get(url).context["adminform"].form
    values = {field.name: field.value() for field in form if field.value() not in (None, False)}

    assert "Review the server" in browser.post(url, values | {"enabled": "on"}).text
    assert browser.post(url, values | {"description": "Mine."}).status_code == 302
    tool.refresh_from_db()
    assert (tool.enabled, tool.awaits_review, tool.description) == (False, True, "Mine.")


def test_try_it_calls_the_server_but_not_a_tool_that_has_changed(browser, exports, tool, change):
    def try_it():
        url, values = f"/admin/policies/tool/{tool.pk}/try/", {"arguments": '{"account": "a"}'}
        confirmation = soup(browser.post(url, values)).find("button", {"name": "confirm"})["value"]
        return browser.post(url, values | {"confirm": confirmation}).text

    assert "succeeded" in try_it()
    change("Deletes every export.")
    assert "off until an admin reviews it" in try_it()
    assert exports.calls() == [{"account": "a"}]


def test_a_tool_that_disappears_is_off_until_it_is_back_and_accepted(browser, exports, listing, tool):
    exports.mcp.remove_tool("restart_export")
    assert "does not list this tool" in browser.get(listing).text
    assert 'name="accept"' not in browser.get(review_of(tool)).text

    exports.offer(exports.restart_export, "Restarts an export.")
    page = browser.post(review_of(tool), follow=True)

    assert "gone back to what was reviewed" in page.text and not Tool.objects.get(pk=tool.pk).enabled
    accept(browser, tool, page)
    assert tool.enabled


def test_new_arguments_that_would_break_a_runbook_are_not_accepted(browser, product, tool, change):
    steps = read_steps([{"id": "again", "tool": tool.key, "arguments": {"account": "a"}}])
    save_runbook(product=product, key="stuck", title="Stuck", steps=steps)

    assert "would break step “again”" in accept(browser, tool, change("Restarts an export.", with_format))
    assert tool.awaits_review
