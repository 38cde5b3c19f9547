"""The demo's real processes. These tests need no Chromium."""

import re

import httpx2

from agents.demo.stories import STORIES
from tests.servers import eventually

TABLES = "from django.db import connection; print(connection.introspection.table_names())"


def test_it_keeps_apart_from_the_real_installation(site):
    assert f"{site.url}/demo/" in site.log.read_text()
    assert site.run("shell", "-v0", "-c", TABLES) == "[]"


def test_its_worker_reaches_its_service_with_a_credential_that_nobody_else_has(site):
    with httpx2.Client(base_url=site.url, follow_redirects=True, timeout=60, trust_env=False) as browser:

        def post(url, **data):
            return browser.post(url, data=data, headers={"X-CSRFToken": browser.cookies["csrftoken"]})

        assert browser.get("/demo/sync/api/status?email=casey@example.com").status_code == 401
        browser.get("/demo/")
        story, form = STORIES["consent"], post("/demo/stories/consent/start/")
        product = re.search(r'name="product" value="(\d+)"', form.text)[1]
        ticket = post(form.url, product=product, subject=story.subject, body=story.body).url
        post(ticket, action=eventually(lambda: re.search(r"approve:\d+", browser.get(ticket).text))[0])
        eventually(lambda: "the same check passed" in browser.get(ticket).text)
