"""Web, worker and beat as real processes, with the real SDK."""

import json
import os
import re
import signal
from pathlib import Path

import httpx2
import pytest

from tests import scripted_api
from tests.agents.driving import proposal
from tests.agents.fixing import using
from tests.factories import ArticleFactory
from tests.servers import eventually, installation
from tests.tool_service import ToolService

PRODUCT = """
slug: sync
name: Sync
tools:
  - key: relink
    description: Signs the device out and in again.
    risk: low
    timeout: 30
    request: {method: POST, url: "%s/relink"}
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "sync/articles").mkdir(parents=True)
    article = {"key": "sync_paused", "title": ArticleFactory.title, "body": ArticleFactory.body}
    (folder / "sync/articles/all.jsonl").write_text(json.dumps(article))
    with (
        scripted_api.ScriptedApi() as claude,
        ToolService() as service,
        installation(
            folder,
            REASONER="claude",
            ANTHROPIC_API_KEY=scripted_api.KEY,
            ANTHROPIC_BASE_URL=claude.url,
            OUTBOUND_ALLOWED_HOSTS=service.host,
        ) as desk,
    ):
        (folder / "sync/product.yaml").write_text(PRODUCT % service.url)
        desk.run("load_product", folder / "sync")
        desk.claude, desk.admin = claude, desk.api("ada@example.com", "admin")
        with desk.serving() as serve:
            desk.service, desk.pid = service, serve.pid
            yield desk
    assert not claude.complaints


def worked_ticket(desk, meanwhile=lambda: None):
    ticket = {"product": "sync", "subject": "Not syncing", "body": "The tray icon is grey."}
    address = f"/api/tickets/{desk.admin.post('/api/tickets', json=ticket).json()['id']}/session"
    meanwhile()
    return eventually(
        lambda: (session := desk.admin.get(address).json())["status"] != "analyzing" and session
    )


def worker_of(desk):
    children = Path(f"/proc/{desk.pid}/task/{desk.pid}/children").read_text().split()
    [worker] = [pid for pid in children if "worker" in Path(f"/proc/{pid}/cmdline").read_text().split("\0")]
    return int(worker)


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

    logged = [json.loads(line) for line in running.log.read_text().splitlines() if line.startswith("{")]
    about_it = {
        line["logger"] for line in logged if (line.get("ticket_id"), line.get("session_id")) == (1, 1)
    }
    assert about_it == {"support.middleware", "agents.runner.loop", "support.celery"}
    assert "tray icon" not in running.log.read_text()
    assert 'proofdesk_model_errors_total{failure="passing"} 1.0' in running.admin.get("/metrics").text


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


@pytest.mark.skipif(not Path("/proc").exists(), reason="It finds the worker through /proc.")
def test_a_change_is_not_sent_again_after_its_worker_is_killed(running):
    service, worker = running.service, worker_of(running)
    service.routes["/relink"] = lambda request: service.stopping.wait() and None
    running.claude.script(using(arguments={}, confidence=1.0))

    def kill_the_worker():
        eventually(lambda: service.requests)
        os.kill(worker, signal.SIGKILL)

    session = worked_ticket(running, meanwhile=kill_the_worker)
    assert (session["status"], session["escalation"]["reason"]) == ("escalated", "tool_failed")
    assert "outcome of relink is unknown" in session["escalation"]["detail"]
    [call] = session["escalation"]["tool_calls"]
    assert call["outcome"] == "Sent; the outcome is unknown. The worker stopped during the call."
    assert (len(service.requests), worker_of(running) != worker) == (1, True)
    assert eventually(lambda: running.admin.get("/readyz").status_code == 200)
    assert "No change was sent twice on a ticket (1 checked)" in running.run("audit")
