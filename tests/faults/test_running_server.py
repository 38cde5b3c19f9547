"""Web, worker and beat as real processes, with the real SDK."""

import json
import re

import httpx2
import pytest

from tests import scripted_api
from tests.agents.driving import proposal
from tests.factories import ArticleFactory
from tests.servers import eventually, installation


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "sync/articles").mkdir(parents=True)
    (folder / "sync/product.yaml").write_text("slug: sync\nname: Sync\n")
    article = {"key": "sync_paused", "title": ArticleFactory.title, "body": ArticleFactory.body}
    (folder / "sync/articles/all.jsonl").write_text(json.dumps(article))
    with (
        scripted_api.ScriptedApi() as claude,
        installation(
            folder, REASONER="claude", ANTHROPIC_API_KEY=scripted_api.KEY, ANTHROPIC_BASE_URL=claude.url
        ) as desk,
    ):
        desk.run("load_product", folder / "sync")
        desk.claude, desk.admin = claude, desk.api("ada@example.com", "admin")
        with desk.serving():
            yield desk
    assert not claude.complaints


def worked_ticket(desk):
    ticket = {"product": "sync", "subject": "Not syncing", "body": "The tray icon is grey."}
    address = f"/api/tickets/{desk.admin.post('/api/tickets', json=ticket).json()['id']}/session"
    return eventually(
        lambda: (session := desk.admin.get(address).json())["status"] != "analyzing" and session
    )


def mail(desk):
    return "".join(path.read_text() for path in sorted((desk.folder / "data/mail").glob("*")))


def submit(browser, address, **fields):
    browser.get(address)
    response = browser.post(address, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"], **fields})
    assert response.status_code == 302, response.text


def test_the_sweeper_brings_a_retry_and_the_answer_is_mailed(running):
    running.claude.script(scripted_api.error(529), proposal(reply="After the retry."))
    assert worked_ticket(running)["status"] == "troubleshooting"
    assert eventually(lambda: "After the retry." in mail(running))


def test_a_threshold_changed_in_admin_rules_the_next_ticket(running):
    running.claude.script(*[proposal(confidence=0.8)] * 2)
    assert worked_ticket(running)["diagnoses"][0]["band"] == "high"

    with httpx2.Client(base_url=running.url, trust_env=False) as browser:
        submit(browser, "/accounts/login/code/", email="ada@example.com")
        code = re.findall(r"\b[A-Z0-9]{4}-[A-Z0-9]{4}\b", mail(running))[-1]
        submit(browser, "/accounts/login/code/confirm/", code=code)
        submit(browser, "/admin/policies/confidencepolicy/1/change/", high=0.85, low=0.4, max_questions=2)

    session = worked_ticket(running)
    assert (session["status"], session["diagnoses"][0]["band"]) == ("asking", "middle")
