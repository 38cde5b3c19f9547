"""Watching for proof while a session waits for a person."""

from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from agents import audit
from agents.desk.panel import sessions_of
from agents.diagnosis import approvals
from agents.diagnosis.watches.runs import Run, run_watch
from agents.models import ToolCall, Watch
from agents.runner.kill_switch import set_kill_switch
from policies.models import Grant, KillSwitch, Tool
from support.models import Product
from tests.agents.driving import (
    age_watches,
    handed_off,
    outcomes,
    proposal,
    reply,
    run_watches,
    said_by_ai,
    session_of,
    watch_for,
    work,
    write,
)
from tests.agents.fixing import using
from tests.factories import ArticleFactory, ProductFactory
from tests.tool_service import Response
from tickets import actions
from tickets.models import Ticket
from tickets.records.erasing import erase_customer

HOUR = 3600


@pytest.fixture
def advised(claude, ticket, sync):
    sync.add_check()
    claude.script(proposal())
    work()
    yield ticket
    assert audit.violations() == []


def runs():
    return list(ToolCall.objects.filter(source="watch"))


def state(ticket):
    ticket.refresh_from_db()
    return ticket.status, ticket.resolved_by


def meanwhile(sync, happen):
    """Has something happen while a watch's call is out, and lets that call pass."""
    age_watches(30)
    run = Run.claim(Watch.objects.get())
    assert run.start()
    sync.state = "healthy"
    outcome = run.send(seconds=5)
    happen()
    run.finish(outcome)


def signal(api, user, **changes):
    return api(user).post("/api/signals", {"product": "sync", "customer": "ann@example.com"} | changes)


def test_a_fix_that_the_customer_never_reports_is_noticed_within_a_minute(claude, advised, sync):
    sync.state = "healthy"
    watch_for(59)

    assert (state(advised), outcomes(advised), len(claude.requests)) == (("resolved", "ai"), ["proven"], 1)
    assert said_by_ai(advised)[-1].startswith("This is fixed.")
    evidence = session_of(advised).evidence
    assert (evidence.after.phase, evidence.after.call, evidence.customer_message) == ("watch", *runs(), None)


@pytest.mark.parametrize("answer", [{"state": "paused"}, Response(500)], ids=["fails", "inconclusive"])
def test_it_tries_at_growing_intervals_for_its_hours_and_disturbs_nothing(advised, service, answer):
    service.routes["/status"] = answer
    before = (advised.messages.count(), advised.events.count(), vars(session_of(advised)) | {"_state": 0})
    watch_for(72 * HOUR)

    times = [Watch.objects.get().started_at, *(call.started_at for call in runs())]
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    assert 15 <= len(gaps) <= 25 and round(sum(gaps) / HOUR) == 24 and Watch.objects.get().due_at is None
    assert gaps[:9] == sorted(gaps[:9]) and round(max(gaps) / HOUR) == 2
    after = (advised.messages.count(), advised.events.count(), vars(session_of(advised)) | {"_state": 0})
    assert after == before


def test_the_hand_off_and_the_panel_are_not_drowned(advised, customer):
    watch_for(HOUR)
    actions.request_person(ticket=advised, actor=customer)
    assert [call["source"] for call in session_of(advised).escalation.summary["tool_calls"]] == ["check"]
    assert sessions_of(advised)[0].call_list[1:] == runs()[-1:] != runs()


def test_inconclusive_runs_do_not_count_towards_a_check_that_keeps_erring(claude, advised, service):
    service.routes["/status"] = Response(500)
    watch_for(HOUR)
    claude.script(proposal(reading="done"))
    reply(advised, "Done")
    assert session_of(advised).status == "verifying"


def test_a_new_fix_restarts_the_schedule(claude, advised, sync):
    watch_for(10 * HOUR)
    claude.script(proposal(reading="not_helped", reply="Restart."))
    reply(advised, "Still broken.")
    sync.state = "healthy"
    watch_for(59)
    assert session_of(advised).evidence.fix == "Restart."


def test_any_other_reply_renews_the_hours_and_keeps_the_intervals(claude, advised, sync):
    watch_for(23 * HOUR)
    claude.script(proposal(reading="unclear"))
    reply(advised, "Hm.")
    made = len(runs())
    watch_for(10 * HOUR)
    assert 4 <= len(runs()) - made <= 6
    sync.state = "healthy"
    watch_for(2 * HOUR)
    assert outcomes(advised) == ["proven"]


def test_a_pass_before_any_fix_is_a_recovery_and_withdraws_the_request_for_consent(claude, ticket, sync):
    sync.add_check()
    sync.add_relink("medium")
    claude.script(using())
    work()
    sync.state = "healthy"
    watch_for(59)
    assert (outcomes(ticket), ToolCall.objects.get(tool_key="relink").status) == (["recovered"], "cancelled")
    assert sync.sent("/relink") == [] and audit.violations() == []


def test_a_queued_problem_is_watched_too(claude, advised, sync):
    ArticleFactory(product=advised.product, key="slow")
    quote = proposal()["citations"][0] | {"article_key": "slow"}
    claude.script(proposal(problem_type="slow", citations=[quote], summary="Slow.", reply="Wait."))
    reply(advised, "Also, uploads from the tray menu are slow.")
    sync.state = "healthy"
    watch_for(59)
    assert (outcomes(advised), state(advised)) == (["proven", None], ("waiting", ""))

    watch_for(72 * HOUR)
    assert len(runs()) == 1 and Watch.objects.get().due_at, "The looks after proof wait for the ticket's end."


def test_a_pass_does_not_outlast_a_reply_that_turns_back_to_its_queued_problem(claude, advised, sync):
    ArticleFactory(product=advised.product, key="slow")
    quote = proposal()["citations"][0] | {"article_key": "slow"}
    claude.script(proposal(problem_type="slow", citations=[quote], summary="Slow.", reply="Wait."))
    reply(advised, "Also, uploads from the tray menu are slow.")
    sync.state = "healthy"
    age_watches(30)
    run_watch(Watch.objects.get(), seconds=10)

    sync.state = "paused"
    claude.script(proposal(problem_number=1, reading="not_helped", reply="Restart the app."))
    reply(advised, "Syncing has stopped again.")
    assert (outcomes(advised), said_by_ai(advised)[-1]) == ([None, None], "Restart the app.")


def test_a_pass_that_the_customer_disputes_ends_nothing(claude, advised, sync):
    sync.state = "healthy"
    sync.add_relink("medium", enabled=True)
    claude.script(using(reading="not_helped"))
    reply(advised, "Still broken.")
    assert session_of(advised).problems.get().was_told_check_passes
    watch_for(HOUR)
    assert runs() == [] and state(advised)[1] == ""


def test_a_check_that_passed_at_first_is_watched_once_it_has_failed(claude, ticket, sync):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal(), proposal(reading="not_helped"), proposal(reading="not_helped", reply="Again."))
    work()
    reply(ticket, "It still happens.")
    assert not Watch.objects.exists()
    sync.state = "paused"
    reply(ticket, "No better.")
    sync.state = "healthy"
    watch_for(59)
    assert outcomes(ticket) == ["proven"]


def test_no_hours_no_watch(claude, ticket, sync, api, staff):
    Product.objects.update(watch_hours=0)
    sync.add_check()
    claude.script(proposal())
    work()
    assert signal(api, staff, customer=ticket.requester.email).status_code == 202
    assert not Watch.objects.exists()


STOPS = {
    "kill switch": lambda ticket, staff: KillSwitch.objects.create(on=True),
    "kill switch, flipped": lambda ticket, staff: set_kill_switch(on=True, reason="", by="ops"),
    "off": lambda ticket, staff: Product.objects.update(mode="off"),
    "draft mode": lambda ticket, staff: Product.objects.update(mode="draft"),
    "no hours": lambda ticket, staff: Product.objects.update(watch_hours=0),
    "take-over": lambda ticket, staff: actions.take(ticket=ticket, actor=staff),
    "closed": lambda ticket, staff: actions.close(ticket=ticket, actor=staff),
    "edited": lambda ticket, staff: Tool.objects.filter(key="status").update(passes_when="state != ''"),
    "riskier": lambda ticket, staff: Tool.objects.filter(key="status").update(risk="medium"),
    "disabled": lambda ticket, staff: Tool.objects.filter(key="status").update(enabled=False),
    "deleted": lambda ticket, staff: Tool.objects.filter(key="status").delete(),
}
REFUSALS = {
    "not_permitted": lambda: Grant.objects.all().delete(),
    "unconfirmed": lambda: Ticket.objects.update(identity_confirmed=False),
}


@pytest.mark.parametrize("stop", STOPS)
def test_whatever_stops_the_ai_stops_its_watches(advised, sync, staff, stop):
    STOPS[stop](advised, staff)
    sync.state = "healthy"
    watch_for(25 * HOUR)
    assert (len(sync.sent("/status")), runs(), Watch.objects.get().due_at) == (1, [], None)


@pytest.mark.parametrize("stop", STOPS)
def test_and_a_pass_that_was_on_its_way_counts_for_nothing(advised, sync, staff, stop):
    meanwhile(sync, lambda: STOPS[stop](advised, staff))
    assert session_of(advised).due_at is None and runs()[0].verdict == "passed"


@pytest.mark.parametrize("ruling", REFUSALS)
def test_the_gate_rules_on_every_run(advised, sync, ruling):
    REFUSALS[ruling]()
    watch_for(45)
    assert [(call.status, call.ruling) for call in runs()] == [("refused", ruling)]
    assert (len(sync.sent("/status")), len(said_by_ai(advised))) == (1, 1)


def test_a_busy_session_is_left_alone_until_it_rests(claude, advised, sync):
    write(advised, "Hm.")
    age_watches(30)
    assert not Run.claim(Watch.objects.get()).start()
    claude.script(proposal(reading="unclear"))
    work()
    sync.state = "healthy"
    watch_for(6)
    assert outcomes(advised) == ["proven"]


@pytest.mark.parametrize("answer", [write, reply], ids=["unread", "read"])
def test_a_pass_that_a_reply_overtook_is_tried_again_shortly(claude, advised, sync, answer):
    claude.script(proposal(reading="unclear"))
    meanwhile(sync, lambda: answer(advised, "Hm."))
    work()
    assert outcomes(advised) == [None]
    watch_for(6)
    assert session_of(advised).evidence.after.call == runs()[1]


def test_a_pass_from_before_the_latest_fix_is_not_its_proof(claude, advised, sync):
    claude.script(proposal(reading="not_helped", reply="Restart."))
    meanwhile(sync, lambda: reply(advised, "Still broken."))
    work()
    assert outcomes(advised) == [None]


def test_consent_during_the_call_is_followed_by_a_check_of_its_own(claude, ticket, sync, customer):
    sync.add_check()
    sync.add_relink("medium")
    claude.script(using())
    work()
    meanwhile(sync, lambda: approvals.approve(call=ToolCall.objects.get(tool_key="relink"), actor=customer))
    work()
    assert (outcomes(ticket), sync.sent("/relink"), audit.violations()) == (["recovered"], [], [])


def test_erasure_during_the_call_leaves_nothing(advised, sync, customer, admin):
    meanwhile(sync, lambda: erase_customer(customer=customer, actor=admin))
    assert not Watch.objects.exists() and not ToolCall.objects.exists()


def test_another_worker_takes_over_from_a_dead_one(advised, sync):
    age_watches(30)
    assert Run.claim(Watch.objects.get()).start()
    watch_for(200)
    approvals.sweep()
    assert [call.status for call in runs()][:2] == ["unknown", "succeeded"]


def test_a_watch_that_keeps_killing_workers_is_given_up(advised, customer):
    for _ in range(3):
        age_watches(30)
        assert Run.claim(Watch.objects.get())
    watch_for(HOUR)
    assert (runs(), Watch.objects.get().due_at) == ([], None)
    actions.request_person(ticket=advised, actor=customer)
    assert handed_off(advised) == "human_requested"


@pytest.mark.parametrize("hours", [5, 48], ids=["running", "run out"])
def test_a_signal_runs_the_check_now(advised, sync, api, staff, hours):
    watch_for(hours * HOUR)
    sync.state = "healthy"
    assert signal(api, staff, customer=advised.requester.email.upper()).status_code == 202
    run_watches()
    assert outcomes(advised) == ["proven"]


def test_a_signal_gives_a_watch_that_had_run_out_its_hours_again(advised, api, staff):
    watch_for(48 * HOUR)
    signal(api, staff, customer=advised.requester.email)
    run_watches()
    assert Watch.objects.get().due_at > timezone.now() + timedelta(hours=1)


def test_a_signal_reaches_no_other_customer_or_product(advised, api, staff):
    ProductFactory(slug="other")
    for changes in [
        {"customer": "no@example.com"},
        {"customer": advised.requester.email, "product": "other"},
    ]:
        response = signal(api, staff, **changes)
        assert (response.status_code, response.content) == (202, b"")
    assert not Watch.objects.claimable().exists()


@pytest.mark.parametrize("changes", [{"product": "none"}, {"customer": "ann"}, {"customer": ""}, {"id": 1}])
def test_a_bad_signal_is_refused_and_a_customer_learns_nothing(product, api, staff, customer, changes):
    assert [signal(api, user, **changes).status_code for user in (staff, customer)] == [400, 403]


def test_a_flood_of_signals_makes_one_run_every_few_seconds(advised, api, staff):
    for _ in range(5):
        signal(api, staff, customer=advised.requester.email)
        run_watches()
    assert len(runs()) == 1
    watch_for(20)
    assert len(runs()) == 2


def test_a_signal_during_the_call_is_not_lost(advised, sync, api, staff):
    age_watches(30)
    run = Run.claim(Watch.objects.get())
    assert run.start()
    outcome = run.send(seconds=5)
    sync.state = "healthy"
    signal(api, staff, customer=advised.requester.email)
    run.finish(outcome)
    watch_for(4)
    assert outcomes(advised) == ["proven"]
