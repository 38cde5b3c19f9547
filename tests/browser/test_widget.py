"""The widget in the demo's page. That is on localhost and the desk on 127.0.0.1, which is another site."""

import io
import os
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from agents.demo.stories import STORIES
from tests.browser.steps import PHONE, press

SET_A_COOKIE = "document.cookie = 'probe=1; SameSite=None; Secure', document.cookie"
SIGN = "email => fetch('/demo/web/identity?email=' + email).then(answer => answer.text())"
STORED = "JSON.stringify([localStorage, sessionStorage])"


@pytest.fixture
def host(visit, site):
    """host() is the sample product's page, with third-party cookies blocked. `page.widget` is its frame."""

    def open_page(query="stranger", *, blocks_cookies=True, **options):
        page = visit(**options)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        no_exceptions = {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
        restriction = {"enableThirdPartyCookieRestriction": blocks_cookies}
        devtools.send("Network.setCookieControls", restriction | no_exceptions)
        page.goto(f"http://localhost:{site.port}/demo/web/?{query}")
        page.widget = page.frame_locator("iframe")
        return page

    return open_page


def launcher(page):
    return page.get_by_role("button", name=re.compile("^Help"))


def open_widget(page):
    launcher(page).click()
    expect(page.widget.get_by_role("heading", level=1)).to_be_visible()
    return page.widget


def identify(page, email):
    page.evaluate(f"email => Proofdesk.identify(() => ({SIGN})(email))", email)


def ask(widget, question):
    widget.get_by_label("Your question").fill(question)
    press(widget, "Ask")


def fill_in_ticket(widget, subject):
    widget.get_by_role("link", name="Open a ticket").click()
    widget.get_by_label("Subject").fill(subject)
    widget.get_by_label("What is happening?").fill("I would like to talk to a person, please.")


def test_a_signed_in_user_goes_from_the_help_button_to_a_proven_fix(host):
    control = host(blocks_cookies=False)
    open_widget(control)
    assert control.frames[1].evaluate(SET_A_COOKIE) == "probe=1"

    page, story = host(""), STORIES["consent"]
    press(page, f"Break it: {story.title}")
    expect(page.get_by_text("Not linked (E401)")).to_be_visible()
    assert len(page.frames) == 1
    history, widget = page.evaluate("history.length"), open_widget(page)
    assert page.frames[1].evaluate(SET_A_COOKIE) == ""

    ask(widget, story.body)
    press(widget, "Send as a ticket")
    widget.get_by_role("link", name="this ticket's page").click()
    expect(widget.locator("#stage")).not_to_have_attribute("aria-busy", "true")
    press(widget, "Allow")
    proof = widget.get_by_role("region", name="How we know that it is fixed")
    expect(proof).to_contain_text("After the fix, the same check passed")
    expect(widget.locator("#announcer")).to_contain_text("the same check passed")
    assert page.evaluate("history.length") == history
    assert len(page.context.pages) == 1

    page.reload()
    expect(page.get_by_text("This laptop is linked.")).to_be_visible()
    expect(proof).to_be_visible()
    assert {cookie["domain"] for cookie in page.context.cookies()} == {"localhost"}


def test_an_unlisted_origin_gets_no_button_and_no_frame(chromium, site, tmp_path):
    markup = f'<script src="{site.url}/widget.js"></script><iframe src="{site.url}/widget/sync/"></iframe>'
    (tmp_path / "index.html").write_text(markup)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium.new_page() as page:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        origin = f"http://localhost:{server.server_port}"
        with (
            page.expect_console_message(lambda said: f"{origin}, is not listed" in said.text),
            page.expect_console_message(lambda said: "frame-ancestors" in said.text),
        ):
            page.goto(origin)
        server.shutdown()
        expect(page.locator("proofdesk-widget")).to_have_count(0)


def test_a_stranger_keeps_the_conversation_through_a_reload_and_a_sign_in(host):
    page = host()
    widget = open_widget(page)
    ask(widget, "I have a question")
    press(widget, "Get help with this")
    expect(widget.get_by_text("Waiting for you")).to_be_visible()
    widget.get_by_label("Your reply").press_sequentially("How do I share a folder?")

    page.reload()
    expect(widget.get_by_label("Your reply")).to_have_value("How do I share a folder?")
    identify(page, "midway@example.com")
    expect(widget.get_by_role("link", name="Confirm your address")).to_have_count(0)
    press(widget, "Send")
    expect(widget.locator(".from-ai").last).to_contain_text("Copy link")
    expect(widget.locator(".from-customer").first).to_contain_text("I have a question")
    expect(widget.get_by_label("Your reply")).to_have_value("")
    assert page.evaluate("localStorage.length") == 0


def test_a_stranger_goes_on_with_a_mailed_code_and_signs_out(host, site):
    page = host(viewport=PHONE)
    widget = open_widget(page)
    assert page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, **PHONE}
    page.evaluate("Proofdesk.identify('refused')")
    fill_in_ticket(widget, "From a stranger")
    widget.locator("[type=email]").fill("coded@example.com")
    press(widget, "Open ticket")
    press(widget, "Email me a code")
    expect(widget.get_by_role("heading", name="Enter your code")).to_be_visible()
    paths = sorted((site.folder / "data/demo/mail").iterdir(), key=os.path.getmtime)
    mails = "".join(mail for path in paths if "To: coded@example.com" in (mail := path.read_text()))
    widget.get_by_label("Code").fill(re.search(r"^[A-Z0-9][A-Z0-9-]{5,}$", mails, re.MULTILINE)[0])
    press(widget, "Confirm")
    expect(widget.get_by_role("heading", name="From a stranger")).to_be_visible()

    page.reload()
    expect(widget.get_by_role("heading", name="From a stranger")).to_be_visible()
    press(widget, "Sign out")
    expect(widget.get_by_role("heading", name="How can we help?")).to_be_visible()
    expect(widget.get_by_text("From a stranger")).to_have_count(0)


@pytest.mark.parametrize("change", ["signOut", "identify", "forge"])
def test_the_next_person_sees_nothing_of_the_earlier_one(host, change):
    page = host()
    identify(page, "earlier@example.com")
    widget = open_widget(page)
    fill_in_ticket(widget, "Private matter")
    page.wait_for_function(f"() => {STORED}.includes('Private matter')")
    assert not re.search(r"earlier@|eyJ|token", page.evaluate(STORED))

    if change == "signOut":
        with page.expect_response("**/sign-out/") as ended:
            page.evaluate("Proofdesk.signOut(), Proofdesk.open()")
        assert ended.value.status == 204 and ended.value.request.post_data_json["visit"]
    elif change == "identify":
        identify(page, "later@example.com")
    else:
        page.evaluate(f"async () => Proofdesk.identify(await ({SIGN})('casey@example.com') + 'A')")
        expect(widget.get_by_role("link", name="Confirm your address", exact=True)).to_be_visible()
    widget.get_by_role("link", name="Open a ticket").click()
    expect(widget.get_by_label("Subject")).to_have_value("")
    assert "Private matter" not in page.evaluate(STORED)


def test_a_file_goes_up_and_comes_down_and_a_reply_raises_the_badge(host, visit):
    page, desk, picture = host(), visit("staff"), io.BytesIO()
    Image.new("RGB", (60, 40), "teal").save(picture, "PNG")
    identify(page, "files@example.com")
    widget = open_widget(page)
    fill_in_ticket(widget, "With a picture")
    upload = {"name": "grün.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    widget.get_by_label("Attach files").set_input_files(upload)
    press(widget, "Open ticket")

    expect(widget.locator(".thumbnail img")).to_have_js_property("naturalWidth", 60)
    with page.expect_download() as download:
        widget.locator("a.file").click()
    assert download.value.suggested_filename == "grün.png"
    assert download.value.path().read_bytes() == picture.getvalue()
    widget.locator(".thumbnail").click()
    expect(widget.get_by_role("dialog").locator("img")).to_have_js_property("naturalWidth", 60)
    page.keyboard.press("Escape")
    expect(widget.get_by_text("With our team", exact=True)).to_be_visible()

    number = re.search(r"#(\d+)", widget.locator("#head").inner_text())[1]
    desk.goto(f"/desk/tickets/{number}/")
    desk.locator("textarea[name=body]").fill("That is a fine picture.")
    press(widget, "Close help")
    desk.locator("textarea[name=body]").press("Control+Enter")
    expect(launcher(page)).to_have_accessible_name("Help. Unread replies: 1")
    expect(widget.get_by_text("That is a fine picture.")).to_have_count(0)  # It has not polled while closed.
    open_widget(page)
    expect(widget.locator("#thread")).to_contain_text("That is a fine picture.")
    expect(launcher(page)).to_have_accessible_name("Help")


def test_it_works_by_keyboard_with_storage_refused_and_the_script_included_twice(host):
    page = host()
    page.add_init_script("""for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, { get() { throw new DOMException("Refused", "SecurityError") } })
    }""")
    page.reload()
    page.add_script_tag(url=page.locator("script[data-product]").get_attribute("src"))
    widget = page.widget
    launcher(page).press("Enter")
    expect(widget.get_by_label("Your question")).to_be_focused()
    page.keyboard.type("How do I share a folder with someone?")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(widget.get_by_role("heading", name="Your question about Sync")).to_be_focused()
    widget.locator("figcaption a").press("Enter")
    expect(widget.get_by_role("heading", name="Share a file")).to_be_focused()
    widget.get_by_role("button", name="Back").press("Enter")
    expect(widget.get_by_role("heading", name="Your question about Sync")).to_be_focused()

    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(launcher(page)).to_be_focused()


def test_typed_text_outlasts_a_lost_connection_and_an_ended_visit(host):
    page = host()
    identify(page, "patient@example.com")
    widget = open_widget(page)
    fill_in_ticket(widget, "Sent at last")
    page.route("**/tickets/new/", lambda route: route.abort(), times=1)
    press(widget, "Open ticket")
    expect(widget.get_by_role("alert")).to_contain_text("We cannot be reached.")
    page.route("**/tickets/new/", lambda route: route.fulfill(status=401), times=1)
    with page.expect_request("**/visit/"):
        press(widget, "Try again")
    expect(widget.get_by_role("heading", name="Sent at last")).to_be_visible()

    page.evaluate("Proofdesk.signOut(), Proofdesk.open()")
    widget.get_by_label("Your question").fill("Is anyone there?")
    end_the_visit = """() => {
      const body = JSON.stringify({ visit: JSON.parse(Object.values(localStorage)[0]).token })
      return fetch(new URL("/widget/sync/sign-out/", document.scripts[1].src), { method: "POST", body })
    }"""
    page.evaluate(end_the_visit)
    press(widget, "Ask")
    press(widget, "Start again")
    expect(widget.get_by_role("button", name="Start again")).to_be_hidden()
    expect(widget.get_by_label("Your question")).to_have_value("Is anyone there?")


def test_enter_sends_and_a_double_click_presses_one_button(host):
    page = host()
    identify(page, "quick@example.com")
    widget = open_widget(page)
    fill_in_ticket(widget, "In a hurry")
    press(widget, "Open ticket")
    box = widget.get_by_label("Your reply")
    for key in ["a", "Shift+Enter", "b", "Enter"]:
        box.press(key)
    expect(widget.locator(".from-customer").last).to_contain_text("a b", use_inner_text=True)

    # The first click went to whatever was in this button's place a moment ago.
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.post_data))
    widget.get_by_role("button", name="Close ticket").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    box.fill("Still here")
    box.press("Enter")
    expect(widget.locator(".from-customer").last).to_contain_text("Still here")
    assert ["Still here" in post for post in posts] == [True]


def test_on_a_phone_it_does_not_cover_the_next_page(host):
    page = host(viewport=PHONE)
    open_widget(page).get_by_label("Your question").fill("Half a question")
    page.wait_for_function(f"() => {STORED}.includes('Half a question')")

    page.goto(f"{page.url}&next")
    expect(launcher(page)).to_have_attribute("aria-expanded", "false")
    expect(open_widget(page).get_by_label("Your question")).to_have_value("Half a question")


def test_an_article_with_a_picture_can_be_read_and_voted_on(host, visit, tmp_path):
    Image.new("RGB", (1600, 3000), "teal").save(tmp_path / "screen.png")
    (tmp_path / "quokka.md").write_text("# Quokka mode\n[Skip](#steps)\n\n![Screen](screen.png)\n## Steps")
    admin = visit("admin")
    admin.goto("/admin/knowledge/article/")
    admin.get_by_role("link", name="Import articles").click()
    admin.get_by_label("Product:").select_option(label="Sync")
    admin.get_by_label("Files:").set_input_files([tmp_path / "quokka.md", tmp_path / "screen.png"])
    press(admin, "Upload and preview")
    press(admin, "Import 1 article")
    expect(admin.get_by_role("heading", name="Imported")).to_be_visible()

    page = host()
    widget = open_widget(page)
    widget.get_by_role("searchbox").fill("quokka mode")
    press(widget, "Search")
    widget.get_by_role("link", name="Quokka mode").click()
    # The picture arrives after its page, and moves the link.
    expect(widget.locator(".article img")).to_have_js_property("naturalWidth", 1600)
    widget.get_by_role("link", name="Screen").click()
    expect(widget.get_by_role("dialog").locator("img")).to_have_js_property("naturalWidth", 1600)
    press(widget, "Close")
    widget.get_by_role("link", name="Skip", exact=True).click()
    expect(widget.get_by_role("heading", name="Steps")).to_be_in_viewport()
    press(widget, "Yes")
    thanks = widget.locator("#feedback [role=status]")
    expect(thanks).to_be_focused()
    expect(widget.locator(".article img")).to_have_js_property("naturalWidth", 1600)
    expect(thanks).to_be_in_viewport()
