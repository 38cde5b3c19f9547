"""The lease, on each model that uses it."""

import re
import time
from datetime import timedelta
from threading import Barrier
from unittest.mock import Mock

import pytest
from django.apps import apps
from django.db import OperationalError, connection, models, transaction
from django.test.utils import isolate_apps
from django.utils import timezone

from agents.models import Problem, Session, Watch, WatchPace
from knowledge.models import Import
from support.leases import Lease, LeasedModel, LeaseLost
from support.models import Product
from tests.factories import ProductFactory, UserFactory
from tests.servers import eventually
from tests.threads import at_once
from tickets.models import Mailbox, OutgoingMail, Poll

WORKERS = 4
REQUIRED_FIELDS = {
    Session: lambda: {"agent": "ask", "trigger": Session.Trigger.CUSTOMER},
    Watch: lambda: {
        "problem": Problem.objects.create(session=Session.objects.create(**REQUIRED_FIELDS[Session]())),
        "product": ProductFactory(),
        "started_at": timezone.now(),
        "renewed_at": timezone.now(),
    },
    WatchPace: lambda: {"product": ProductFactory()},
    Import: lambda: {"product": ProductFactory()},
    Poll: lambda: {"mailbox": Mailbox.objects.create(product=ProductFactory(), address="help@sync.example")},
    OutgoingMail: lambda: {"recipient": UserFactory()},
}

with_threads = pytest.mark.django_db(transaction=True)
on_one_model = pytest.mark.parametrize("rows", [Import], indirect=True)


@pytest.fixture(params=REQUIRED_FIELDS)
def rows(request, db):
    """The manager of a model that has one row, which is due."""
    request.param.objects.create(due_at=timezone.now(), **REQUIRED_FIELDS[request.param]())
    return request.param.objects


def run_out(rows):
    rows.update(lease_until=(lapsed := timezone.now() - timedelta(seconds=1)))
    return lapsed


def race(rows, claim):
    """Every worker reads the row before any claims it. Returns how many of them got it."""
    all_have_read = Barrier(WORKERS)

    def worker():
        row = rows.claimable().get()
        all_have_read.wait(30)
        return bool(claim(row))

    return sum(at_once(*[worker] * WORKERS))


def test_every_leased_model_is_tested_here():
    assert {model for model in apps.get_models() if issubclass(model, LeasedModel)} == set(REQUIRED_FIELDS)


@with_threads
def test_one_of_several_workers_gets_a_due_row_and_one_takes_it_over(rows):
    assert (race(rows, Lease.claim), rows.get().crashes) == (1, 0)
    run_out(rows)
    assert (race(rows, Lease.claim), rows.get().crashes) == (1, 1)


@with_threads
@on_one_model
def test_control_every_worker_gets_the_row_if_a_claim_is_a_plain_update(rows):
    def claim(row):
        return rows.filter(pk=row.pk).update(lease_until=timezone.now() + row.LEASE)

    assert race(rows, claim) == WORKERS


def test_a_claim_is_one_statement_and_updates_the_instance(rows, django_assert_num_queries):
    row, before = rows.get(), timezone.now()
    with django_assert_num_queries(1):
        Lease.claim(row, due_at=before)
    assert before + row.LEASE <= row.lease_until <= timezone.now() + row.LEASE
    assert rows.values_list("due_at", "lease_until", "fence").get() == (
        row.due_at,
        row.lease_until,
        row.fence,
    )


def test_a_held_row_cannot_be_claimed(rows):
    Lease.claim(rows.get())
    assert (rows.claimable().count(), Lease.claim(rows.get())) == (0, None)


def test_a_row_that_was_put_off_since_it_was_read_cannot_be_claimed(rows):
    row = rows.get()
    rows.update(due_at=timezone.now() + timedelta(minutes=1))
    assert (rows.claimable().count(), Lease.claim(row), row.fence) == (0, None, 0)


def test_a_row_that_was_worked_on_since_it_was_read_cannot_be_claimed(rows):
    row = rows.get()
    Lease.claim(rows.get()).release(due_at=timezone.now())
    assert Lease.claim(row) is None


def test_a_slow_worker_keeps_a_lease_that_it_renews_before_the_next_claim(rows):
    slow = Lease.claim(rows.get())
    run_out(rows)
    row = rows.claimable().get()
    slow.renew()
    assert Lease.claim(row) is None


@pytest.mark.parametrize("how", ["taken over", "revoked"])
def test_a_worker_that_lost_its_lease_writes_nothing(rows, how):
    lost = Lease.claim(rows.get())
    if how == "revoked":
        rows.revoke()
    else:
        run_out(rows)
    assert Lease.claim(rows.get())
    before = rows.values().get()

    with pytest.raises(LeaseLost):
        lost.renew(due_at=timezone.now())
    with pytest.raises(LeaseLost), lost.atomic():
        ProductFactory(name="Late")
    assert (lost.release(due_at=timezone.now()), lost.give_back()) == (False, False)
    assert (rows.values().get(), Product.objects.filter(name="Late").count()) == (before, 0)


def test_crashes_are_counted_until_the_work_is_done(rows):
    for _ in range(2):
        Lease.claim(rows.get())
        run_out(rows)
    Lease.claim(rows.get()).give_back()
    lease = Lease.claim(row := rows.get())
    assert row.crashes == 2
    lease.release(due_at=timezone.now())
    assert rows.claimable().get().crashes == 0


@with_threads
@on_one_model
@pytest.mark.parametrize("is_fenced", [True, False], ids=["fenced", "control"])
def test_no_claim_comes_in_the_middle_of_a_fenced_transaction(rows, is_fenced):
    if not is_fenced and connection.vendor == "sqlite":
        pytest.skip("On SQLite any transaction shuts out other writers.")
    lease = Lease.claim(rows.get())
    run_out(rows)
    row, has_begun = rows.claimable().get(), Barrier(2)

    def slow_worker():
        with lease.atomic() if is_fenced else transaction.atomic():
            has_begun.wait(30)
            time.sleep(0.2)

    def next_worker():
        has_begun.wait(30)
        return bool(Lease.claim(row))

    assert at_once(slow_worker, next_worker) == [None, not is_fenced]


@with_threads
@on_one_model
def test_the_heartbeat_goes_on_after_a_database_error(rows, monkeypatch, caplog):
    monkeypatch.setattr(Import, "LEASE", timedelta(seconds=0.15))
    lease = Lease.claim(rows.get())
    lapsed = run_out(rows)

    def fail_once():
        del lease.renew
        raise OperationalError("The server closed the connection.")

    lease.renew = fail_once
    with lease.heartbeat():
        assert eventually(lambda: rows.get().lease_until > lapsed)
    assert "A lease was not renewed" in caplog.text


@with_threads
@on_one_model
@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has no queue for all writers.")
def test_a_lease_starts_after_the_wait_for_sqlite_s_write_lock(rows):
    row, has_begun = rows.get(), Barrier(2)

    def other_writer():
        with transaction.atomic():
            has_begun.wait(30)
            time.sleep(0.2)
            return timezone.now()

    def worker():
        has_begun.wait(30)
        Lease.claim(row)

    freed_at, _ = at_once(other_writer, worker)
    assert rows.get().lease_until >= freed_at + row.LEASE


@pytest.fixture
def recipe(transactional_db, settings):
    """The names that the example in docs/contributing.md defines. Its model has a table."""
    page = (settings.BASE_DIR / "docs/contributing.md").read_text()
    names = globals() | {"__name__": "support.feeds", "models": models}
    with isolate_apps("support"):
        exec(re.search(r"(?s)```python\n(class Feed.*?)```", page)[1], names)
    with connection.schema_editor() as editor:
        editor.create_model(names["Feed"])
    yield names
    with connection.schema_editor() as editor:
        editor.delete_model(names["Feed"])


def test_the_recipe_does_due_work_once_and_gives_up_on_work_that_keeps_failing(recipe):
    feeds, refresh = recipe["Feed"].objects, recipe["refresh_due_feeds"]
    feeds.create(due_at=timezone.now())
    download = recipe["download"] = Mock(side_effect=["News", OSError, OSError, OSError])
    refresh()
    refresh()
    assert (feeds.get().text, download.call_count) == ("News", 1)

    feeds.revoke(due_at=timezone.now())
    for _ in range(3):
        with pytest.raises(OSError):
            refresh()
        run_out(feeds)
    refresh()
    assert (feeds.get().due_at, feeds.get().error) == (None, "The worker stopped three times.")
