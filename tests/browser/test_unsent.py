"""Typed text through reloads, sign-ins, Back and second tabs."""

import re

import pytest
from playwright.sync_api import expect

from agents.demo.stories import SUGGESTIONS
from tests.browser.steps import open_ticket_for_a_person, press, send_ticket, sign_in

LOG = {"name": "sync.log", "mimeType": "text/plain", "buffer": b"Paused"}


@pytest.fixture
def desk(visit, request):
    number = open_ticket_for_a_person(visit("customer"), request.node.name)
    page = visit("staff")
    page.goto(f"/desk/tickets/{number}/")
    return page


def box(page):
    return page.locator("#ticket-form textarea")


def note_mode(page):
    return page.get_by_role("radio", name="Note")


def become(page, role):
    """In the same browser, which keeps its storage."""
    page.context.clear_cookies()
    page.request.get("/demo/")
    token = next(each["value"] for each in page.context.cookies() if each["name"] == "csrftoken")
    page.request.post(f"/demo/sign-in/{role}/", headers={"X-CSRFToken": token}, max_redirects=0)


def test_a_second_note_stays_a_note(desk):
    note_mode(desk).check()
    desk.reload()
    for count, words in enumerate(["The first", "The second"], start=1):
        expect(note_mode(desk)).to_be_checked()
        box(desk).fill(words)
        box(desk).press("Control+Enter")
        expect(desk.locator(".note")).to_have_count(count)
        expect(box(desk)).to_have_value("")
        press(desk, "Take" if count == 1 else "Resolve")
        expect(desk.get_by_text("assigned it to" if count == 1 else "resolved it")).to_be_visible()
    expect(note_mode(desk)).to_be_checked()


def test_a_note_outlasts_a_reload_and_is_shown_to_its_writer_alone(desk):
    def come_back_as(role):
        desk.goto("/healthz")  # A page that polls could replace the cookies halfway through.
        become(desk, role)
        desk.goto(url)

    url = desk.url
    note_mode(desk).check()
    box(desk).fill("Between us")
    desk.reload()
    expect(box(desk)).to_have_value("Between us")
    expect(note_mode(desk)).to_be_checked()

    come_back_as("admin")
    expect(box(desk)).to_have_value("")

    come_back_as("staff")
    expect(box(desk)).to_have_value("Between us")
    press(desk, "Sign out")
    expect(desk.get_by_role("button", name="Sign out")).to_have_count(0)
    assert "Between us" not in desk.evaluate("JSON.stringify(localStorage)")

    come_back_as("staff")
    expect(box(desk)).to_have_value("Between us")
    box(desk).press("Control+Enter")
    expect(desk.locator(".note")).to_contain_text("Between us")
    desk.reload()
    expect(box(desk)).to_have_value("")


def test_a_reply_is_held_for_a_resolution_and_goes_with_its_file(desk, visit):
    box(desk).fill("Try this")
    desk.get_by_label("Attach files").set_input_files(LOG)
    ada = visit("admin")
    ada.goto(desk.url)
    press(ada, "Resolve")
    expect(desk.get_by_text("Resolved by staff")).to_be_visible()

    press(desk, "Send reply")
    expect(desk.get_by_role("alert")).to_contain_text("Not sent yet")
    box(desk).fill("Try this instead")
    desk.goto(desk.url)
    press(desk, "Send reply")
    expect(desk.locator(".from-staff")).to_contain_text(re.compile("Try this instead.*sync.log", re.DOTALL))
    expect(desk.get_by_text("reopened it")).to_be_visible()


def test_a_text_too_large_to_post_stays_in_the_box(desk):
    box(desk).evaluate("box => { box.hidden = true; box.value = 'log '.repeat(3_000_000); }")
    press(desk, "Send reply")
    expect(desk.get_by_role("alert")).to_contain_text("2.5 MB")
    assert box(desk).evaluate("box => box.value.length") == 12_000_000


@pytest.mark.parametrize("script", [True, False])
def test_a_new_ticket_outlasts_a_sign_in_and_is_filed_once(visit, site, script):
    page, email = visit(java_script_enabled=script), f"typist.{script}@example.com".lower()
    mail_folder = site.folder / "data/demo/mail"
    sign_in(page, email, mail_folder=mail_folder)
    page.goto("/tickets/new/")
    page.get_by_label("Subject").fill("Only once")
    page.get_by_label("What is happening?").fill("I would like to talk to a person, please.")
    page.context.clear_cookies()
    press(page, "Open ticket")
    expect(page.get_by_text("Nothing was sent")).to_be_visible()

    sign_in(page, email, mail_folder=mail_folder)
    page.goto("/tickets/new/")
    expect(page.get_by_label("Subject")).to_have_value("Only once")
    number = send_ticket(page)
    page.go_back()
    page.get_by_label("Subject").fill("Only once")
    page.get_by_label("What is happening?").fill("I would like to talk to a person, please.")
    assert send_ticket(page) == number

    page.goto("/tickets/new/")
    expect(page.get_by_label("Subject")).to_have_value("")


@pytest.mark.parametrize("script", [True, False])
def test_back_does_not_refill_another_users_form(visit, script):
    page = visit("customer", java_script_enabled=script)
    page.goto("/tickets/new/")
    page.get_by_label("What is happening?").fill("Private")
    page.goto("/help/")
    become(page, "admin")
    page.go_back()
    expect(page.get_by_role("link", name="Admin", exact=True)).to_be_visible()
    expect(page.get_by_label("What is happening?")).to_have_value("")


def test_a_question_and_a_chats_draft_outlast_a_reload_and_the_chat(visit, site):
    page = visit()
    sign_in(page, "drafter@example.com", mail_folder=site.folder / "data/demo/mail")
    page.get_by_label("Your question").fill(SUGGESTIONS["aborted"].question)
    page.reload()
    expect(page.get_by_label("Your question")).to_have_value(SUGGESTIONS["aborted"].question)
    press(page, "Ask")
    press(page, "Get help with this")
    page.get_by_label("Subject").fill("My own subject")
    page.reload()
    expect(page.get_by_label("Subject")).to_have_value("My own subject")

    page.get_by_label("Attach files").set_input_files(LOG)
    press(page, "End chat")
    page.get_by_role("link", name="Open a ticket from the draft").click()
    send_ticket(page)
    expect(page.get_by_role("heading", name="My own subject")).to_be_visible()
    expect(page.locator(".from-customer").first).to_contain_text("sync.log")
    page.goto("/")
    expect(page.get_by_label("Your question")).to_have_value("")


@pytest.mark.parametrize("script", [True, False])
def test_close_asks_first(desk, visit, script):
    page = visit("staff", java_script_enabled=script)
    page.goto(desk.url)
    box(page).fill("Goodbye")
    press(page, "Close")
    press(page, "Cancel")
    expect(page.get_by_role("alertdialog")).to_have_count(0)
    press(page, "Close")
    press(page, "Yes, close it")
    expect(page.get_by_text("This ticket is closed")).to_be_visible()
    expect(box(page)).to_have_value("Goodbye")


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def test_another_tabs_reply_never_takes_the_box_off_note(desk):
    other = second_tab(desk)
    box(other).fill("Half a reply")
    note_mode(desk).check()
    box(desk).fill("Between us")
    with desk.expect_navigation():
        press(desk, "Add note")
    expect(note_mode(desk)).to_be_checked()
    expect(box(desk)).to_have_value("")
    desk.reload()
    expect(note_mode(desk)).to_be_checked()

    other.reload()
    expect(box(other)).to_have_value("Half a reply")
    expect(note_mode(other)).not_to_be_checked()


def test_each_tab_has_its_own_text_after_a_reload(desk):
    box(desk).fill("The first")
    other = second_tab(desk)
    box(other).fill("The second")
    for page, words in [(desk, "The first"), (other, "The second")] * 2:
        page.reload()
        expect(box(page)).to_have_value(words)


def test_yes_may_answer_a_second_question_in_a_tab_that_was_already_open(desk, visit):
    phone, laptop = visit("customer"), visit("customer")
    for page in (phone, laptop):
        page.goto(desk.url.replace("/desk", ""))
    box(phone).fill("yes")
    with phone.expect_navigation():
        press(phone, "Send")
    desk.reload()
    box(desk).fill("And on the laptop?")
    press(desk, "Send reply")

    expect(laptop.get_by_text("And on the laptop?")).to_be_visible()
    box(laptop).fill("yes")
    press(laptop, "Send")
    expect(laptop.locator(".from-customer").get_by_text("yes", exact=True)).to_have_count(2)


def test_a_ratings_comment_outlasts_a_reload(desk, visit):
    with desk.expect_navigation():
        press(desk, "Resolve")
    page = visit("customer")
    page.goto(desk.url.replace("/desk", ""))
    press(page, "Good")
    page.get_by_role("link", name="Add a comment").click()
    page.get_by_label("Bad").check()
    page.get_by_label("Comment").fill("Too slow")
    page.reload()
    press(page, "Change my rating")
    expect(page.locator(".rating")).to_contain_text("Too slow")
    expect(page.get_by_role("button", name="Bad")).to_have_attribute("aria-pressed", "true")


def test_a_note_that_arrives_beside_a_draft_holds_it_once(visit):
    page, ada = visit("staff"), visit("admin")
    page.goto("/desk/tickets/new/")
    page.get_by_label("Caller's email").fill("held.draft@example.com")
    page.get_by_label("Subject").fill("Deleted the wrong folder")
    page.get_by_label("What did they say?").fill("I deleted a folder. Is there a way to get it back?")
    send_ticket(page)
    press(page, "Draft a reply")
    expect(page.get_by_role("button", name="Send as it is")).to_be_visible()

    ada.goto(page.url)
    note_mode(ada).check()
    box(ada).fill("Their trash was emptied")
    press(ada, "Add note")
    expect(page.locator(".note")).to_be_visible()
    press(page, "Send as it is")
    expect(page.get_by_role("alert")).to_contain_text("Not sent yet")
    press(page, "Send as it is")
    expect(page.locator(".from-staff").last).to_contain_text("Trash")


def test_a_further_message_changes_what_was_not_edited_in_a_chats_draft(visit, site):
    page = visit()
    sign_in(page, "further@example.com", mail_folder=site.folder / "data/demo/mail")
    page.get_by_label("Your question").fill(SUGGESTIONS["aborted"].question)
    press(page, "Ask")
    press(page, "Get help with this")
    page.get_by_label("Subject").fill("My own subject")
    # The box shows beside a draft only if something was typed before the draft came.
    box(page).evaluate("box => box.value = 'Or hats, in green'")
    press(page, "Send")
    expect(page.get_by_label("What is happening?")).to_have_value(re.compile("hats, in green"))
    expect(page.get_by_label("Subject")).to_have_value("My own subject")
