"""Runs axe-core on a running demo: `python -m tests.browser.axe URL AXE_SCRIPT [--admin | --widget]`."""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from agents.demo.stories import STORIES, SUGGESTIONS
from tests.browser.conftest import PROGRAMS
from tests.browser.steps import press

STARTS = {
    None: ["/accounts/login/code/", "/accounts/login/", "/nothing"],
    "customer": ["/"],
    "staff": ["/desk/", "/desk/?queue=all", "/accounts/two-factor/totp/activate/"],
}
# Each step presses a control of the widget, or types into it.
WIDGET_STEPS = {
    "/demo/web/": [
        ("link", "our articles"),
        ("link", "Share a file"),
        ("textbox", "Your question", STORIES["consent"].body),
        ("button", "Ask"),
        ("button", "Send as a ticket"),
        ("button", "Allow"),
        ("button", "Good"),
        ("link", "Add a comment"),
    ],
    "/demo/web/?stranger": [
        ("textbox", "Your question", SUGGESTIONS["aborted"].question),
        ("button", "Ask"),
        ("button", "Get help with this"),
        ("textbox", "Your email address", "visitor@example.com"),
        ("button", "Send ticket"),
        ("button", "Email me a code"),
        ("link", "Talk to a person"),
    ],
}
TICKETS_A_ROLE = 12  # they differ most; of any other kind of page, one is enough
SKIPPED = re.compile(r"/demo/|/api/|/attachments/|\.csv|/original/")
LINKS = "[...document.links].filter(a => a.origin == location.origin).map(a => a.pathname + a.search)"
UNFOLD = "document.querySelectorAll('details:not(.menu)').forEach(fold => fold.open = true)"
# Colours fade when the scheme changes. And preloading makes axe itself break the content security policy.
RUN = """async () => {
  const fading = () => document.getAnimations().filter(animation => animation instanceof CSSTransition)
  while (fading().length) fading().forEach(animation => animation.finish())
  return axe.run({resultTypes: ["violations"], preload: false, iframes: false})
}"""


def pages(page, starts, *, within):
    queue, seen, kinds = list(starts), set(), Counter()
    for address in queue:
        kind = re.sub(r"\d+|=[^&]*", "", address)
        most = TICKETS_A_ROLE if kind.endswith("/tickets//") else 1
        is_wanted = address in starts or (kinds[kind] < most and within(address))
        if is_wanted and address not in seen and not SKIPPED.search(address):
            seen.add(address)
            kinds[kind] += 1
            assert page.goto(address).status < 500, address
            queue += page.evaluate(LINKS)
            yield address


def ask_for_help(page):
    """Gives the addresses of an answer and of a chat, which the demo starts without."""
    page.goto("/")
    page.get_by_label("Your question").fill(SUGGESTIONS["filed"].question)
    press(page, "Ask")
    page.wait_for_url(re.compile("/ask/"))
    answer = page.url
    press(page, "Get help with this")
    page.wait_for_url(re.compile("/chats/"))
    return [urlsplit(address).path for address in (answer, page.url)]


def widget_pages(page):
    """The frame has no addresses to follow, so this presses its way through, and names each page."""
    widget = page.frame_locator("iframe")

    def take(*steps):
        for role, name, *typed in steps:
            control = widget.get_by_role(role, name=name).first
            control.fill(*typed) if typed else control.click()
            widget.locator("#stage:not([aria-busy])").wait_for()
            if not typed:
                yield f"after {name}"

    page.goto("/demo/web/")
    press(page, f"Break it: {STORIES['consent'].title}")
    for address, steps in WIDGET_STEPS.items():
        page.goto(address)
        page.evaluate("Proofdesk.push(['open'])")
        widget.get_by_role("heading", name="How can we help?").wait_for()
        yield address
        yield from take(*steps)


def faults(page, script, frame=None):
    frame = frame or page
    frame.evaluate(script)
    frame.evaluate(UNFOLD)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for fault in frame.evaluate(RUN)["violations"]:
            yield f"{fault['impact']} {fault['id']}, {scheme}: {fault['nodes'][0]['html'][:150]}"


def main(url, script_path, *flags):
    script, is_admin, found = Path(script_path).read_text(), "--admin" in flags, []

    def hear(said):
        if "Content Security Policy" in said.text:
            print(said.text)
            found.append(said.text)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, PROGRAMS))))
        if "--widget" in flags:
            page = browser.new_context(base_url=url, reduced_motion="reduce").new_page()
            page.on("console", hear)
            for name in widget_pages(page):
                here = [*faults(page, script), *faults(page, script, page.frames[1])]
                print(name, *here, sep="\n  ", flush=True)
                found += here
            return bool(found)
        for role, starts in ({"admin": ["/admin/"]} if is_admin else STARTS).items():
            page = browser.new_context(base_url=url, reduced_motion="reduce").new_page()
            page.set_default_timeout(120_000)
            page.on("console", hear)
            if role:
                page.goto("/demo/")
                token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
                page.request.post(f"/demo/sign-in/{role}/", headers={"X-CSRFToken": token}, max_redirects=0)
            asked = ask_for_help(page) if role == "customer" else []
            for address in pages(
                page, starts + asked, within=lambda to: to.startswith("/admin/") == is_admin
            ):
                before = len(found)
                found += faults(page, script)
                print(f"{role or 'anyone'} {address}", *found[before:], sep="\n  ", flush=True)
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
