from playwright.sync_api import expect

from tests.browser.steps import open_ticket, open_ticket_for_a_person, press


def test_thanks_leaves_the_ticket_resolved_and_a_new_question_goes_to_the_ai(visit):
    page, desk = visit("customer"), visit("staff")
    number = open_ticket(page)
    press(page, "That solved it")
    expect(page.get_by_text("This ticket is resolved")).to_be_visible()

    page.get_by_label("Your reply").fill("Thanks!")
    press(page, "Send")
    desk.goto(f"/desk/tickets/{number}/")
    expect(desk.get_by_text("read the reply as thanks")).to_be_visible()
    expect(page.get_by_text("This ticket is resolved")).to_be_visible()

    page.get_by_label("Your reply").fill("How do I share a folder with a colleague?")
    press(page, "Send")
    expect(page.get_by_text("Waiting for you")).to_be_visible()
    expect(page.locator(".from-ai").last).to_contain_text("Share")


def test_a_ticket_in_spam_is_brought_back_by_staff_or_by_its_customer(visit):
    page, desk = visit("customer"), visit("staff")
    number = open_ticket_for_a_person(page, "An offer for you")
    desk.goto(f"/desk/tickets/{number}/")
    press(desk, "Spam")
    expect(page.get_by_text("Set aside as spam")).to_be_visible()

    desk.locator("#queue-spam").click()
    desk.get_by_role("link", name="An offer for you").click()
    press(desk, "Not spam")
    expect(page.get_by_text("With our team", exact=True)).to_be_visible()

    press(desk, "Spam")
    expect(page.get_by_text("Set aside as spam")).to_be_visible()
    press(page, "Talk to a person")
    expect(desk.get_by_role("button", name="Hand to the AI")).to_be_visible()
