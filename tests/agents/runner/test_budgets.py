import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db.models import F

from agents.models import ModelCall, Session
from agents.runner import turn
from knowledge import index
from policies.models import Budget
from support.errors import Refused
from tests.agents.driving import handed_off, let_pass, proposal, reply, said_by_ai, session_of, work
from tests.factories import TicketFactory
from tests.scripted_api import error, message
from tickets import actions


def test_model_calls(claude, ticket):
    Budget(model_calls=2).save()
    claude.script(proposal(search_query="tray"), proposal(confidence=0.5))
    work()
    reply(ticket, "Grey.")
    assert (handed_off(ticket), len(claude.requests)) == ("budget_exhausted", 2)


@pytest.mark.parametrize(("cap", "calls"), [(1500, 1), (1501, 2)])
def test_tokens_are_the_providers_counts_with_cache_reads_at_a_tenth(claude, ticket, cap, calls):
    Budget(tokens=cap).save()
    claude.otherwise = message(
        proposal(confidence=0.5), cache_creation_input_tokens=200, cache_read_input_tokens=3000
    )
    work()
    for _ in range(calls):
        reply(ticket, "Grey.")
    assert (handed_off(ticket), len(claude.requests)) == ("budget_exhausted", calls)
    call = ModelCall.objects.first()
    assert (call.input_tokens, call.cache_write_tokens, call.cache_read_tokens, call.output_tokens) == (
        900,
        200,
        3000,
        100,
    )


def test_the_installations_tokens_a_day(claude, ticket):
    Budget(daily_tokens=1000).save()
    claude.otherwise = proposal()
    second = TicketFactory(product=ticket.product)
    work()
    assert handed_off(second) == "budget_exhausted"

    ModelCall.objects.update(created_at=F("created_at") - timedelta(days=1))
    third = TicketFactory(product=ticket.product)
    work()
    assert len(said_by_ai(third)) == 1


def test_a_customers_sessions_a_day(claude, ticket, staff):
    Budget(daily_sessions=1).save()
    second = TicketFactory(product=ticket.product, actor=ticket.requester)
    assert handed_off(second) == "budget_exhausted"
    assert session_of(TicketFactory(product=ticket.product)).is_active
    with pytest.raises(Refused, match="in 24 hours"):
        actions.hand_back(ticket=second, actor=staff)

    Session.objects.update(started_at=F("started_at") - timedelta(days=1))
    actions.hand_back(ticket=second, actor=staff)
    assert session_of(second).is_active


def test_work_before_a_retry_counts_toward_the_turn(claude, ticket):
    claude.script(error(529))
    work()
    assert session_of(ticket).turn_seconds > 0
    Session.objects.update(turn_seconds=180)
    let_pass(2)
    work()
    assert (handed_off(ticket), len(claude.requests)) == ("budget_exhausted", 1)


def test_waiting_for_the_index_does_not(claude, ticket, monkeypatch):
    build, waits = index._build, []

    def build_slowly(*args, **kwargs):
        waits.append(600)
        return build(*args, **kwargs)

    monkeypatch.setattr(index, "_build", build_slowly)
    monkeypatch.setattr(turn, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(waits)))
    claude.script(proposal())
    work()
    assert (waits, session_of(ticket).status) == ([600], "troubleshooting")


def test_the_customers_thinking_time_does_not(claude, ticket):
    claude.script(proposal(confidence=0.5), proposal())
    Session.objects.update(turn_seconds=100)
    work()
    assert session_of(ticket).turn_seconds == 0
    Session.objects.update(started_at=F("started_at") - timedelta(days=90))
    reply(ticket, "Sorry, I was away.")
    assert len(said_by_ai(ticket)) == 2
