"""What lets the desk take up its work soon after an outage, each part on its own."""

import runpy
from unittest import mock

import psycopg
import pytest
from celery.signals import worker_init
from django.db import OperationalError, connection
from kombu import Connection
from kombu.transport import virtual
from kombu.utils import functional, symbol_by_name
from psycopg_pool.base import AttemptWithBackoff

import support.settings
from agents import tasks
from support import celery
from tickets import actions
from tickets.models import Ticket


@pytest.fixture
def production(monkeypatch):
    """The settings only. Nothing connects."""
    monkeypatch.setenv("DATABASE_URL", "postgres://database.invalid/desk")
    monkeypatch.setenv("REDIS_URL", "redis://broker.invalid/0")
    return runpy.run_path(support.settings.__file__)


def test_the_pool_never_pauses_long_between_tries(production):
    attempt = AttemptWithBackoff(
        timeout=production["DATABASES"]["default"]["OPTIONS"]["pool"]["reconnect_timeout"]
    )
    now = 1
    while not attempt.time_to_give_up(now):
        attempt.update_delay(now)
        assert attempt.delay <= 5
        now += attempt.delay


def test_a_worker_tries_the_broker_every_two_seconds_however_long_it_is_away(monkeypatch):
    slept, broker = [], Connection("memory://")
    monkeypatch.setattr(functional, "sleep", slept.append)
    outage = [OSError("Refused")] * 30 + [broker._establish_connection()]
    monkeypatch.setattr(broker, "_establish_connection", mock.Mock(side_effect=outage))
    monkeypatch.setattr(broker, "recoverable_connection_errors", (OSError,))
    consumer = object.__new__(symbol_by_name(celery.app.conf.worker_consumer))
    consumer.app, consumer.first_connection_attempt = celery.app, False

    assert consumer.ensure_connected(broker).connected
    assert sum(slept) == 30 * 2


def test_beat_does_not_wait_for_a_connection_of_its_own(monkeypatch):
    scheduler = symbol_by_name(celery.app.conf.beat_scheduler)(celery.app)
    monkeypatch.setattr(scheduler, "connection", None)
    monkeypatch.setattr(scheduler, "apply_async", send := mock.Mock(side_effect=OSError("Refused")))
    for _ in range(2):
        scheduler.apply_entry(scheduler.schedule["agents.sweep"], producer=scheduler.producer)

    assert send.call_count == 2


def test_a_worker_acknowledges_a_wake_up_without_asking_redis(production, monkeypatch):
    monkeypatch.setattr("kombu.transport.redis.Channel._create_client", mock.Mock())
    options = production["CELERY_BROKER_TRANSPORT_OPTIONS"]
    with Connection(production["CELERY_BROKER_URL"], transport_options=options) as broker:
        assert type(broker.default_channel.qos) is virtual.QoS


def test_a_broker_that_failed_is_left_alone_for_a_moment(monkeypatch):
    monkeypatch.setattr(celery, "_broker_rests_until", 0)
    monkeypatch.setattr(celery, "time", clock := mock.Mock())
    monkeypatch.setattr(celery, "transaction", mock.Mock(on_commit=lambda publish: publish()))
    monkeypatch.setattr(celery.app, "send_task", send := mock.Mock(side_effect=[TimeoutError, None, None]))
    for second in (100, 101, 102, 103, 104):
        clock.monotonic.return_value = second
        celery.wake("agents.run_turn", second)

    assert [call.kwargs["args"] for call in send.call_args_list] == [(100,), (103,), (104,)]


def test_a_worker_loads_the_reasoner_before_any_turn_and_without_the_database(settings, monkeypatch):
    settings.REASONER = "claude"
    monkeypatch.setattr("agents.reasoners.claude.ClaudeReasoner", reasoner := mock.Mock())

    assert tasks.load_reasoner in worker_init._live_receivers(None)
    tasks.load_reasoner()
    reasoner.assert_called_once()


def test_the_api_asks_for_a_retry_when_the_database_goes_and_the_key_is_still_free(api, customer, product):
    ticket = {"product": "sync", "subject": "Stuck", "body": "Help"}
    client, key = api(customer), {"Idempotency-Key": "one"}
    with mock.patch.object(actions, "open_ticket", side_effect=OperationalError("The connection is lost")):
        refused = client.post("/api/tickets", ticket, headers=key)

    assert (refused.status_code, refused["Retry-After"]) == (503, "2")
    assert "same Idempotency-Key" in refused.json()["detail"]
    assert client.post("/api/tickets", ticket, headers=key).status_code == 201


@pytest.mark.django_db(transaction=True)
def test_the_first_query_after_a_restart_finds_a_live_connection():
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no pool.")
    connection.close()
    held = [connection.pool.getconn() for _ in range(connection.pool.max_size)]
    server_ids = [each.info.backend_pid for each in held]
    for each in held:
        connection.pool.putconn(each)
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("SELECT pg_terminate_backend(pid, 5000) FROM unnest(%s) pid", [server_ids])

    assert [Ticket.objects.count(), connection.close(), Ticket.objects.count()] == [0, None, 0]
