from playwright.sync_api import expect

from tests.browser.steps import ADMIN, open_ticket, press


def save(page):
    press(page, "Save")
    expect(page.get_by_text("was changed successfully")).to_be_visible()


def set_high_threshold(page, high):
    page.goto("/admin/")
    page.get_by_role("link", name="Confidence policies").first.click()
    page.get_by_role("link", name="System default").click()
    page.get_by_label("High:").fill(high)
    save(page)


def set_kill_switch(page, *, on):
    page.goto("/admin/policies/killswitch/")
    page.get_by_label("Stop the AI").set_checked(on)
    page.get_by_label("Reason").fill("A drill")
    save(page)


def test_a_raised_threshold_makes_the_ai_ask_where_it_would_have_answered(visit, request):
    customer, admin = visit("customer"), visit("admin")
    set_high_threshold(admin, "1")
    request.addfinalizer(lambda: set_high_threshold(admin, "0.75"))

    number = open_ticket(customer)
    expect(customer.locator(".from-ai")).to_contain_text("tell me more")
    admin.goto(f"/desk/tickets/{number}/")
    expect(admin.locator("details[id^=diagnosis-]")).to_contain_text("Middle band")
    expect(admin.locator("details[id^=diagnosis-]")).to_contain_text("proceeds from 100%")


def test_the_kill_switch_sends_new_tickets_to_staff(visit, request):
    customer, admin = visit("customer"), visit("admin")
    set_kill_switch(admin, on=True)
    request.addfinalizer(lambda: set_kill_switch(admin, on=False))

    number = open_ticket(customer)
    expect(customer.get_by_text("With our team", exact=True)).to_be_visible()
    expect(customer.locator(".from-ai")).to_have_count(0)
    admin.goto("/desk/")
    expect(admin.locator(".banner-danger")).to_contain_text(f"Flipped by {ADMIN}: A drill")
    expect(admin.get_by_role("row").filter(has_text=f"#{number} ")).to_contain_text("Kill switch")


def test_the_libraries_pages_work_under_the_content_security_policy(visit):
    admin = visit("admin")
    admin.goto("/admin/support/product/1/history/")
    expect(admin.locator(".paginator")).to_have_css("border-top-width", "0px")
    admin.goto("/accounts/two-factor/totp/activate/")
    assert admin.locator(".qr-code").evaluate("image => image.naturalWidth") > 0
    admin.goto("/api/docs")
    admin.get_by_text("/api/knowledge/retrieve").click()
    expect(admin.get_by_role("button", name="Try it out")).to_be_visible()
