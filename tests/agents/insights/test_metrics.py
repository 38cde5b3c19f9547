import re
from datetime import timedelta
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agents.diagnosis.drafts import actions as drafts
from agents.insights import counters
from agents.models import ModelCall, ToolCall
from tests.agents.driving import let_pass, proposal, work
from tests.agents.fixing import using
from tests.factories import TicketFactory
from tests.scripted_api import error
from tickets import actions
from tickets.records.erasing import erase_customer


@pytest.fixture
def scrape(client):
    def read():
        lines = client.get("/metrics").text.splitlines()
        ours = (line.removeprefix("proofdesk_").split() for line in lines if line.startswith("proofdesk_"))
        return {name: float(value) for name, value in ours}

    return read


@pytest.fixture
def history(claude, ticket, sync):
    """A proven fix, then a made-up tool and a provider's error."""
    sync.add_check()
    sync.add_relink()
    claude.script(using(), using("made_up"), error(400))
    work()
    sync.state = "paused"
    TicketFactory(product=ticket.product, actor=ticket.requester)
    work()
    ModelCall.objects.update(seconds=3)
    for call in ToolCall.objects.exclude(started_at=None):
        call.started_at = call.finished_at - timedelta(seconds=0.4)
        call.save()


def test_each_figure_counts_what_happened(history, scrape):
    model = 'model="claude-sonnet-5-6"'
    expected = {
        'agent_sessions_started_total{agent="diagnosis",trigger="new_ticket"}': 2,
        'agent_decisions_total{band="high",decision="proceed"}': 2,
        'agent_sessions_ended_total{agent="diagnosis",outcome="resolved"}': 1,
        'agent_sessions_ended_total{agent="diagnosis",outcome="escalated"}': 1,
        'problems_ended_total{kind="fault",outcome="proven"}': 1,
        'problems_ended_total{kind="fault",outcome="handed_off"}': 1,
        'relapses_total{tool="status"}': 0,
        'agent_escalations_total{reason="provider_failed"}': 1,
        'agent_escalations_total{reason="internal_error"}': 0,
        'tool_call_seconds_count{status="failed",tool="relink"}': 0,
        'tool_call_seconds_bucket{le="0.25",status="succeeded",tool="relink"}': 0,
        'tool_call_seconds_bucket{le="0.5",status="succeeded",tool="relink"}': 1,
        'tool_call_seconds_sum{status="succeeded",tool="relink"}': 0.4,
        'tool_calls_refused_total{ruling="unknown"}': 1,
        f'model_call_seconds_bucket{{le="2.5",{model},purpose="diagnose"}}': 0,
        f'model_call_seconds_bucket{{le="5.0",{model},purpose="diagnose"}}': 3,
        f'model_call_seconds_sum{{{model},purpose="diagnose"}}': 9,
        f'model_tokens_total{{kind="input",{model}}}': 1800,
        f'model_tokens_total{{kind="output",{model}}}': 200,
        'model_errors_total{failure="rejected"}': 1,
        "database_up": 1,
    }

    figures = scrape()

    assert {name: figures.get(name) for name in expected} == expected
    assert "made_up" not in str(figures)


def test_a_draft_is_no_hand_off(claude, ticket, staff, scrape):
    actions.take(ticket=ticket, actor=staff)
    claude.script(proposal())
    drafts.request(ticket=ticket, actor=staff)
    work()

    counted = {name for name, value in scrape().items() if "escalations" in name and value}
    assert counted == {'agent_escalations_total{reason="taken_over"}'}


def test_settled_counts_are_counted_once_and_outlast_an_erasure(
    history, scrape, customer, admin, monkeypatch
):
    before = scrape()
    for settling in (counters.SETTLING, timedelta(0), timedelta(0), counters.SETTLING):
        monkeypatch.setattr(counters, "SETTLING", settling)
        counters.settle()
        assert scrape() == before

    erase_customer(customer=customer, actor=admin)

    assert (ModelCall.objects.count(), scrape()) == (0, before)


def test_counts_that_have_not_settled_outlast_an_erasure_too(history, scrape, customer, admin, monkeypatch):
    before = scrape()
    erase_customer(customer=customer, actor=admin)
    assert (ModelCall.objects.count(), scrape()) == (0, before)

    monkeypatch.setattr(counters, "SETTLING", timedelta(0))
    counters.settle()
    assert scrape() == before


def test_the_gauges_show_waiting_turns_and_the_kill_switch(claude, ticket, scrape, settings):
    let_pass(300)
    waiting = scrape()
    claude.script(proposal())
    work()
    settings.HELPDESK_AGENT_KILL_SWITCH = True
    done = scrape()

    assert (waiting["waiting_turns"], waiting["kill_switch"]) == (1, 0)
    assert waiting["oldest_waiting_turn_seconds"] >= 300
    assert (done["waiting_turns"], done["oldest_waiting_turn_seconds"], done["kill_switch"]) == (0, 0, 1)


def test_the_alerts_and_the_manual_name_the_figures_that_exist(db, client, settings):
    def named_in(name):
        text = Path(settings.BASE_DIR, "docs", name).read_text()
        return {re.sub("_(total|count|bucket)$", "", name) for name in re.findall(r"proofdesk_\w+", text)}

    served = {family.name for family in text_string_to_metric_families(client.get("/metrics").text)}

    assert named_in("monitoring.md") == {name for name in served if name.startswith("proofdesk_")}
    assert set() < named_in("alerts.yaml") <= served
