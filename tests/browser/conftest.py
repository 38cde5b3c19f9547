"""One real server and one Chromium for the whole package. These tests use no database of their own."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from agents.demo.sample import FOLDER
from tests.browser.steps import ADMIN, STAFF, sign_in
from tests.servers import installation

expect.set_options(timeout=30_000)


# Not for the session: while Playwright's event loop runs, Django refuses every query.
@pytest.fixture(scope="package")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture(scope="package")
def site(chromium, tmp_path_factory):
    with installation(tmp_path_factory.mktemp("browser")) as desk:
        desk.run("load_product", FOLDER)
        desk.run("create_token", STAFF, "--role", "staff")
        desk.run("create_token", ADMIN, "--role", "admin")
        with desk.serving():
            yield desk


@pytest.fixture(scope="package")
def cookie_jars():
    """Each person signs in once: codes are rate limited."""
    return {}


@pytest.fixture
def visit(chromium, site, cookie_jars):
    """visit(email) is a page on which that person is signed in. A script error on it fails the test."""
    contexts, errors = [], []

    def open_page(email, **options):
        context = chromium.new_context(base_url=site.url, storage_state=cookie_jars.get(email), **options)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        if email not in cookie_jars:
            sign_in(page, email, mail_folder=site.folder / "data/mail")
            cookie_jars[email] = context.storage_state()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
