"""Looking again after proof."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from agents import audit
from agents.desk.customer_data import export
from agents.diagnosis import approvals
from agents.diagnosis.watches.runs import Run
from agents.models import ToolCall, Watch
from policies.models import KillSwitch, Tool
from support.models import Product
from tests.agents.driving import age_watches, run_watches, watch_for
from tests.tool_service import Response
from tickets import actions

HOUR = 3600


@pytest.fixture(autouse=True)
def _audited(proven):
    yield
    assert audit.violations() == []


def verdicts():
    return list(ToolCall.objects.filter(source="watch").values_list("verdict", flat=True))


def state(ticket):
    ticket.refresh_from_db()
    return ticket.status, ticket.handoff_reason, Watch.objects.get().result


def test_a_fix_is_checked_an_hour_on_and_at_the_end_of_the_hours(ticket, customer):
    said = ticket.messages.count()
    watch_for(HOUR - 60)
    assert (verdicts(), state(ticket)) == ([], ("resolved", "", "not_checked"))
    watch_for(22 * HOUR)
    assert (verdicts(), state(ticket)) == (["passed"], ("resolved", "", "held"))
    watch_for(100 * HOUR)
    assert (verdicts(), ticket.messages.count()) == (["passed", "passed"], said)
    assert [watch["result"] for watch in export(customer)["watches"]] == ["held"]


@pytest.mark.parametrize("hours", [0, 2], ids=["at the first look", "at the last"])
def test_a_relapse_reopens_the_ticket_for_staff(ticket, sync, signed_in, staff, customer, hours):
    watch_for(hours * HOUR)
    sync.state = "paused"
    watch_for(100 * HOUR)

    assert (verdicts()[-2:], state(ticket)) == (["failed", "failed"], ("open", "relapsed", "relapsed"))
    assert (ticket.handler, ticket.resolved_by, ticket.reopened_from) == ("human", "", "ai")
    assert ticket.messages.filter(internal=False).last().mail.state == "pending"
    desk = signed_in(staff).get(ticket.get_absolute_url()).text
    portal = signed_in(customer).get(f"/tickets/{ticket.pk}/").text
    assert "has now failed twice" in desk and "has now failed twice" not in portal
    assert "the problem has come back" in portal


def test_one_failure_is_not_a_relapse(ticket, sync):
    sync.state = "paused"
    watch_for(HOUR + 5)
    sync.state = "healthy"
    watch_for(60)
    assert (verdicts(), state(ticket)) == (["failed", "passed"], ("resolved", "", "held"))


def test_an_outage_is_neither_a_relapse_nor_a_fix_that_held(ticket, service):
    service.routes["/status"] = Response(503)
    watch_for(100 * HOUR)
    assert (set(verdicts()), state(ticket)) == ({"inconclusive"}, ("resolved", "", "not_checked"))
    assert Watch.objects.get().due_at is None


def test_a_signal_looks_now_but_does_not_hurry_the_second_look(ticket, sync, api, staff):
    body = {"product": "sync", "customer": ticket.requester.email}
    api(staff).post("/api/signals", body)
    run_watches()
    assert (verdicts(), state(ticket)) == (["passed"], ("resolved", "", "not_checked"))
    sync.state = "paused"
    for _ in range(3):
        api(staff).post("/api/signals", body)
        watch_for(5)
    assert verdicts() == ["passed", "failed"]
    watch_for(20)
    assert state(ticket) == ("open", "relapsed", "relapsed")


def test_a_signal_after_the_hours_does_nothing(ticket, api, staff):
    watch_for(25 * HOUR)
    api(staff).post("/api/signals", {"product": "sync", "customer": ticket.requester.email})
    assert Watch.objects.get().due_at is None


def end_by_staff(ticket, staff):
    actions.request_person(ticket=ticket, actor=ticket.requester)
    actions.resolve(ticket=ticket, actor=staff)


STOPS = {
    "kill switch": lambda ticket, staff: KillSwitch.objects.create(on=True),
    "off": lambda ticket, staff: Product.objects.update(mode="off"),
    "no hours": lambda ticket, staff: Product.objects.update(watch_hours=0),
    "edited": lambda ticket, staff: Tool.objects.filter(key="status").update(passes_when="state == 'new'"),
    "closed": lambda ticket, staff: actions.close(ticket=ticket, actor=staff),
    "open again": lambda ticket, staff: actions.request_person(ticket=ticket, actor=ticket.requester),
    "ended by staff": end_by_staff,
}


@pytest.mark.parametrize("stop", STOPS)
def test_nothing_is_checked_for_a_ticket_that_the_ai_may_not_touch(ticket, sync, staff, stop):
    STOPS[stop](ticket, staff)
    sync.state = "paused"
    watch_for(100 * HOUR)
    assert (verdicts(), state(ticket)[2], Watch.objects.get().due_at) == ([], "not_checked", None)


@pytest.mark.parametrize("stop", STOPS)
def test_a_failure_that_was_on_its_way_leaves_that_ticket_alone(ticket, sync, staff, stop):
    sync.state = "paused"
    watch_for(HOUR + 5)
    age_watches(20)
    run = Run.claim(Watch.objects.get())
    assert run.start()
    STOPS[stop](ticket, staff)
    events = ticket.events.count()
    run.finish(run.send(seconds=5))
    assert (verdicts(), ticket.events.count()) == (["failed", "failed"], events)


def test_the_sweep_leaves_a_call_that_is_out_long_after_its_session(ticket, monkeypatch):
    later = timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert Run.claim(Watch.objects.get()).start()
    approvals.sweep()
    assert ToolCall.objects.last().status == "started"


@pytest.mark.parametrize("changes", [{"source": "check"}, {"fingerprint": "other"}, {"read_only": False}])
def test_the_audit_lets_nothing_else_outlast_the_session(changes):
    watch_for(HOUR)
    with transaction.atomic():
        late = Watch.objects.get().call_id
        ToolCall.objects.filter(pk=late).update(**changes)
        assert any(text.startswith(f"tool call {late}:") for text in audit.violations())
        transaction.set_rollback(True)
