from playwright.sync_api import expect

from tests.browser.steps import open_ticket_for_a_person, press


def test_a_saved_reply_by_keyboard_is_overtaken_by_a_colleague(visit):
    number = open_ticket_for_a_person(visit("customer"), "Two of us")
    sam, ada = visit("staff"), visit("admin")
    ada.goto("/admin/tickets/savedreply/add/")
    ada.get_by_label("Title").fill("Zebra crossing")
    ada.get_by_label("Body").fill("About #{ticket.number}, from {staff.name}")
    press(ada, "Save")

    sam.goto(f"/desk/?q=%23{number}")
    sam.keyboard.press("j")
    sam.keyboard.press("Enter")
    sam.wait_for_url(f"**/desk/tickets/{number}/")
    box, saved = sam.get_by_label("Reply or note"), f"About #{number}, from Sam Okafor"
    sam.keyboard.press("s")
    expect(sam.get_by_label("Find a saved reply")).to_be_focused()
    sam.keyboard.type("zebra\n")
    sam.keyboard.press("Shift+E")  # in the box, this is a letter
    expect(box).to_have_value(f"{saved}E")

    ada.goto(sam.url)
    ada.get_by_label("Reply or note").fill("I have this one")
    press(ada, "Send reply")
    expect(sam.get_by_text("A new message came in while you were writing")).to_be_visible()
    expect(ada.get_by_text("Sam Okafor is writing")).to_be_visible()
    box.press("Control+Enter")
    expect(sam.get_by_role("alert")).to_contain_text("Not sent yet")
    box.press("Control+Enter")
    expect(sam.locator(".from-staff").last).to_contain_text(saved)

    sam.wait_for_load_state()
    sam.keyboard.press("?")
    sam.get_by_label("Use shortcuts").uncheck()
    sam.reload()
    sam.keyboard.press("r")
    expect(box).not_to_be_focused()
    sam.get_by_role("button", name="Shortcuts").click()
    sam.get_by_label("Use shortcuts").check()
    for key in ("Escape", "n", "x", "Escape", "r", "Escape"):
        sam.keyboard.press(key)
    expect(box).to_have_value("x")
    expect(sam.get_by_role("radio", name="Note")).to_be_checked()
    sam.keyboard.press("Shift+E")
    expect(sam.get_by_text("Resolved by staff")).to_be_visible()
