from playwright.sync_api import expect

FIRST = "title,body,feature\nLoan periods,A loan lasts 30 days.,Loans\nFines,Ten cents a day.,Loans"
SECOND = FIRST.replace("30 days", "14 days").replace("Ten", "Twenty").replace("Loans", "Library")


def preview(page, text):
    page.goto("/admin/knowledge/article/import/")
    page.get_by_label("Product").select_option(index=1)
    file = {"name": "library.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[name=documents]").first.set_input_files(file)
    page.get_by_label("Status").select_option("draft")  # which the other tests' answers never use
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("heading", name="Preview of")).to_be_visible()


def test_an_admin_sees_the_difference_and_chooses(visit):
    page = visit("admin")
    preview(page, FIRST)
    page.get_by_role("button", name="Import 2 articles").click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    page.goto("/admin/knowledge/article/?q=loan_periods")
    page.get_by_role("link", name="Loan periods").last.click()
    page.get_by_label("Body").fill("A loan lasts 21 days.")
    page.get_by_role("button", name="Save and continue editing").click()
    expect(page.get_by_text("Yes: body.")).to_be_visible()

    preview(page, SECOND)
    loans, fines = (page.get_by_role("row").filter(has_text=title) for title in ("Loan periods", "Fines"))
    expect(loans.locator("del").first).to_have_text("21")
    stale = page.context.new_page()
    stale.goto(page.url)
    loans.get_by_role("button", name="Take the file").dblclick()
    expect(loans).to_contain_text("Replaces what was edited here.")
    fines.get_by_role("button", name="Skip").click()
    expect(fines).to_contain_text("Skipped.")
    stale.get_by_role("button", name="Import 2 articles").click()
    expect(stale.get_by_text("has moved on")).to_be_visible()

    page.goto("/admin/")
    page.go_back()
    page.get_by_role("button", name="Import 1 article").click()
    expect(page.get_by_text("Added 0 articles and changed 1.")).to_be_visible()
