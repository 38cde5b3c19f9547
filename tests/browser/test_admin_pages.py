"""Admin's forms keep what was typed, and undo nothing, through reloads and the Back button."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press

RUNBOOKS = "/admin/runbooks/runbook/"


def texts(page):
    return page.locator(".step-cards [name=step_text]").evaluate_all("all => all.map(each => each.value)")


@pytest.fixture
def editor(visit, request):
    """A runbook of its own with the steps One and Two, and a third step that is not saved yet."""
    page = visit("admin")
    page.goto(f"{RUNBOOKS}add/")
    page.get_by_label("Key").fill(request.node.name)
    page.get_by_label("Title").fill("Title")
    page.get_by_label("Text").fill("One")
    press(page, "Add a step below")
    page.get_by_label("Text").nth(1).fill("Two")
    press(page, "Save and continue editing")
    expect(page.get_by_text("was added successfully")).to_be_visible()
    page.get_by_label("Title").fill("New title")
    page.get_by_role("button", name="Add a step below").first.click()
    page.locator(".step-cards [name=step_text]").nth(1).fill("Between")
    return page


def leave_and_go_back(page):
    page.goto("/admin/")
    page.go_back()


def save_after_the_sign_in_has_ended(page):
    address, cookies = page.url, page.context.cookies()
    page.context.clear_cookies(name="sessionid")
    press(page, "Save")
    expect(page.get_by_role("button", name="Email me a code")).to_be_visible()
    page.context.add_cookies(cookies)
    page.goto(address)


def reload(page):
    page.reload()


@pytest.mark.parametrize("interrupt", [reload, leave_and_go_back, save_after_the_sign_in_has_ended])
def test_unsaved_steps_come_back_in_their_places(editor, interrupt):
    address = editor.url

    interrupt(editor)

    expect(editor.get_by_text("Your unsaved changes are back")).to_be_visible()
    expect(editor.get_by_label("Title")).to_have_value("New title")
    press(editor, "Save")
    expect(editor.get_by_text("was changed successfully")).to_be_visible()
    editor.goto(address)
    assert texts(editor) == ["One", "Between", "Two"]
    expect(editor.get_by_text("Your unsaved changes are back")).to_be_hidden()
    editor.goto(f"{RUNBOOKS}add/")
    assert texts(editor) == [""]


def test_a_step_shows_the_fields_of_its_kind_and_any_that_are_filled(editor):
    card = editor.locator(".step-cards > li").nth(1)

    def shown(kind):
        card.get_by_label("Kind").select_option(kind)
        names = card.locator("[name^=step_]:visible").evaluate_all("all => all.map(each => each.name)")
        return " ".join(name.removeprefix("step_") for name in names[2:])

    assert shown("call") == "then text runbook"
    card.get_by_label("Text").fill("")
    expected = {
        "say": "then text help",
        "ask": "then text answers accept_earlier_answer help",
        "collect": "then text source label value schema help",
        "tool": "then tool arguments each help",
        "if": "then otherwise text",
        "call": "then runbook",
        "hand_off": "text",
        "wait": "then text help",
    }
    assert {kind: shown(kind) for kind in expected} == expected
    card.get_by_role("textbox", name="How long").fill("6h")
    leave_and_go_back(editor)
    press(editor, "Save and continue editing")
    expect(editor.locator(".flow-wait")).to_contain_text("6h")


def test_unsaved_steps_are_offered_to_another_tab_and_undo_nothing_newer(editor):
    other = editor.context.new_page()
    other.goto(editor.url)
    assert texts(other) == ["One", "Two"]
    other.locator(".step-cards [name=step_text]").first.fill("Theirs")
    press(other, "Save and continue editing")
    expect(other.get_by_text("was changed successfully")).to_be_visible()
    editor.close()

    press(other, "Restore them")
    press(other, "Save")

    expect(other.get_by_text("was changed after you opened this page")).to_be_visible()
    assert texts(other) == ["One", "Between", "Two"]
    other.goto(other.url)
    press(other, "Discard them")
    expect(other.locator(".step-cards [name=step_text]").first).to_have_value("Theirs")


def test_values_that_the_browser_puts_back_undo_nothing_newer(visit):
    mine, theirs = visit("admin"), visit("admin")
    for page, steps in [(mine, "7"), (theirs, "9")]:
        page.goto("/admin/policies/budget/")
        page.get_by_label("Tool calls a session").fill(steps)
    mine.goto("/admin/")
    press(theirs, "Save")
    expect(theirs.get_by_text("was changed successfully")).to_be_visible()

    mine.go_back()
    expect(mine.get_by_label("Tool calls a session")).to_have_value("7")
    press(mine, "Save")

    expect(mine.get_by_text("Tool calls a session is now “9”")).to_be_visible()


def test_a_tool_outlasts_the_sign_in_and_back_returns_to_its_trial(visit):
    page = visit("admin")
    page.goto("/admin/policies/tool/add/")
    page.get_by_label("Product").select_option(label="Sync")
    page.get_by_label("Key").fill("outlasting")
    page.get_by_label("Description").fill("Typed before the sign-in ended.")
    page.get_by_label("Enabled").uncheck()
    page.locator("[name=url]").fill("https://api.example.com/{arguments.id}")
    page.locator("[name=arguments]").fill('{"properties": {"id": {"type": "string"}}, "required": ["id"]}')

    save_after_the_sign_in_has_ended(page)

    expect(page.get_by_text("Your unsaved changes are back")).to_be_visible()
    press(page, "Save and continue editing")
    expect(page.get_by_text("was added successfully")).to_be_visible()
    expect(page.get_by_text("Your unsaved changes are back")).to_be_hidden()
    expect(page.get_by_label("Description")).to_have_value("Typed before the sign-in ended.")
    expect(page.get_by_label("Enabled")).not_to_be_checked()

    page.get_by_role("link", name="Try it").click()
    page.locator("[name=arguments]").fill('{"id": "7"}')
    press(page, "Show the request")
    expect(page.get_by_text("has not been sent yet")).to_be_visible()
    page.wait_for_load_state()
    leave_and_go_back(page)
    expect(page.get_by_role("heading", name="Try outlasting")).to_be_visible()
