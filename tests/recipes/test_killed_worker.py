"""The recipe on real processes, whose worker is killed while two refunds are out."""

import os
import signal
from pathlib import Path

import pytest

from tests import scripted_api
from tests.faults.test_running_server import worker_of
from tests.recipes import ledger
from tests.recipes.stripe import KEY, Stripe
from tests.servers import eventually, installation
from tests.tool_service import ToolService

pytestmark = pytest.mark.skipif(not Path("/proc").exists(), reason="It finds the worker through /proc.")


@pytest.fixture
def served(tmp_path):
    with (
        scripted_api.ScriptedApi() as claude,
        ToolService() as service,
        installation(
            tmp_path,
            REASONER="claude",
            ANTHROPIC_API_KEY=scripted_api.KEY,
            ANTHROPIC_BASE_URL=claude.url,
            OUTBOUND_ALLOWED_HOSTS=service.host,
            TOOL_SECRET_STRIPE=KEY,
        ) as desk,
    ):
        claude.otherwise = ledger.diagnosis()
        desk.run("load_product", ledger.write_folder(tmp_path / "ledger", ledger.recipe_files(), service.url))
        with desk.serving() as serve:
            desk.stripe, desk.pid = Stripe(service), serve.pid
            yield desk


def test_a_refund_is_sent_once_whether_or_not_stripe_made_it_before_the_worker_died(served):
    stripe, service = served.stripe, served.stripe.service
    admin = served.api("ada@example.com", "admin")
    _, made = ledger.charge_twice(stripe, "made@example.com", 25_000)
    _, lost = ledger.charge_twice(stripe, "lost@example.com")
    clients = [served.api(account["email"], "customer") for account in stripe.customers]
    create = service.routes["/v1/refunds"]

    def never_answer(request):
        if request.form["charge"] == made["id"]:
            create(request)
        service.stopping.wait()

    def sessions_if_ended():
        sessions = [admin.get(f"/api/tickets/{ticket['id']}/session").json() for ticket in tickets]
        return all(session["ended_at"] for session in sessions) and sessions

    service.routes["/v1/refunds"] = never_answer
    tickets = [clients[0].post("/api/tickets", json=ledger.COMPLAINT).json()]
    [call] = eventually(lambda: admin.get("/api/tool-calls?status=awaiting_approval").json()["results"])
    admin.post(f"/api/tool-calls/{call['id']}/approve").raise_for_status()
    tickets.append(clients[1].post("/api/tickets", json=ledger.COMPLAINT).json())
    eventually(lambda: stripe.refunds and len(stripe.refund_requests) == 2)
    os.kill(worker_of(served), signal.SIGKILL)

    proven, handed_off = eventually(sessions_if_ended, seconds=180)
    assert [problem["outcome"] for problem in proven["problems"]] == ["proven"]
    assert "is unknown, and it was not sent again" in handed_off["escalation"]["detail"]
    assert (made["refunded"], lost["refunded"], len(stripe.refund_requests)) == (True, False, 2)
    calls = [call for each in (proven, handed_off) for call in each["tool_calls"] if call["tool"] == "refund"]
    assert [call["error"] for call in calls] == ["The worker stopped during the call."] * 2
    assert "No change was sent twice on a ticket (2 checked)" in served.run("audit")
