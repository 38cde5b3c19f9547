"""The rate of background checks. The clock stands still unless a test moves it."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from agents import tasks
from agents.diagnosis.watches import pacing
from agents.diagnosis.watches.actions import signal
from agents.models import ToolCall, Watch, WatchPace
from policies.models import Budget
from tests.agents.driving import age_watches, proposal, work
from tests.agents.fixing import Sync
from tests.factories import ArticleFactory, ProductFactory, TicketFactory
from tests.servers import eventually
from tests.threads import at_once

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def watched(claude, service):
    """watched(product, count) gives that many tickets, whose first tries are due in their order."""

    def add(product, count):
        ArticleFactory(product=product, key="sync_paused")
        Sync(service, product).add_check()
        tickets = []
        for _ in range(count):
            tickets.append(TicketFactory(product=product))
            claude.script(proposal())
            work()
        age_watches(30)
        WatchPace.objects.create(product=product, due_at=timezone.now())
        return tickets

    yield add
    service.stopping.set()
    join()


@pytest.fixture
def after(monkeypatch):
    """after(seconds) moves the clock on, and gives each product its turn."""

    def move(seconds):
        now = timezone.now() + timedelta(seconds=seconds)
        monkeypatch.setattr(timezone, "now", lambda: now)
        take_turns()

    return move


def take_turns():
    for pace in list(WatchPace.objects.all()):
        pacing.start_next(pace, Budget.current())


def join():
    eventually(lambda: not any(thread.name == "watch" for thread in threading.enumerate()))


def checked():
    return [call.session.ticket for call in ToolCall.objects.filter(source="watch")]


def test_several_workers_together_keep_to_the_rate(watched, product, after):
    watched(product, 4)
    counts = []
    for seconds in (0, 0.19, 0.01, 5):
        after(seconds)
        at_once(*[take_turns] * 4)
        counts.append(len(checked()))
    assert counts == [1, 1, 2, 3], "Five a second, and time that went unused is not made up for."


def test_signals_go_first_and_then_first_tries(watched, product, after, staff):
    routine, first_try, signalled = watched(product, 3)
    Watch.objects.filter(problem__session__ticket=routine).update(priority=Watch.Priority.ROUTINE)
    signal(product=product, customer=signalled.requester.email, actor=staff)
    for _ in range(3):
        after(1)
    assert checked() == [signalled, first_try, routine]


def test_a_service_that_hangs_holds_up_only_its_own_product(watched, product, after, service):
    Budget.objects.create(watch_calls=1)
    hanging, other = watched(product, 4), watched(ProductFactory(), 3)
    emails = {ticket.requester.email for ticket in hanging}
    service.routes["/status"] = lambda request: (
        {"hung": service.stopping.wait(60)} if request.query["email"] in emails else {"state": "paused"}
    )
    others = Watch.objects.exclude(product=product)
    for _ in range(4):
        after(1)
        eventually(lambda: not others.exclude(lease_until=None).exists())
    assert set(checked()) == {*hanging[:2], *other}


def test_the_task_gives_its_thread_back_while_the_checks_go_on(watched, product, service):
    watched(product, 2)
    WatchPace.objects.all().delete()
    service.routes["/status"] = lambda request: service.stopping.wait(60) and {"state": "healthy"}
    tasks.run_watches()
    eventually(lambda: [call.status for call in ToolCall.objects.filter(source="watch")] == ["started"] * 2)
    service.stopping.set()
    join()
    work()
    assert [ticket.resolved_by for ticket in checked()] == ["ai", "ai"]
