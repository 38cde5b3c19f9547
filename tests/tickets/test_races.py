"""Real threads on real connections. PostgreSQL locks rows; SQLite lets one writer in at a time."""

from contextlib import suppress
from functools import partial
from threading import Barrier, BrokenBarrierError

import pytest
from django.db import connection

from support.errors import Conflict
from tests.threads import at_once
from tickets import actions
from tickets.models import Ticket

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def take_together(ticket, staff, teammate, monkeypatch):
    """Two people take the ticket. Each finds it free and then waits for the other to find so too."""
    both_found_it_free, real_change = Barrier(2), actions.staff.change

    def take(patience):
        def change(*args, **kwargs):
            if "assignee" in kwargs:
                with suppress(BrokenBarrierError):
                    both_found_it_free.wait(patience)
            real_change(*args, **kwargs)

        monkeypatch.setattr(actions.staff, "change", change)
        return at_once(
            *(partial(actions.take, ticket=Ticket.objects.get(), actor=user) for user in (staff, teammate))
        )

    return take


def test_of_two_people_taking_one_ticket_one_is_told_who_has_it(take_together, staff, teammate):
    outcomes = take_together(patience=0.3)

    [refusal] = filter(None, outcomes)
    winner = (staff, teammate)[outcomes.index(None)]
    assert isinstance(refusal, Conflict)
    assert str(refusal) == f"{winner} already has this ticket."
    assert Ticket.objects.get().assignee == winner


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no row lock to leave out.")
def test_without_the_lock_both_would_take_it(take_together, monkeypatch):
    monkeypatch.setattr(actions.staff, "lock", Ticket.refresh_from_db)

    assert take_together(patience=30) == [None, None]


@pytest.mark.parametrize("creating", ["ticket", "message"])
def test_twin_requests_create_one_thing(api, customer, ticket, creating):
    route, given = {
        "ticket": ("/api/tickets", {"product": "sync", "subject": "Stuck", "body": "Twins"}),
        "message": (f"/api/tickets/{ticket.pk}/messages", {"body": "Twins"}),
    }[creating]

    responses = at_once(
        *(partial(api(customer).post, route, given, headers={"Idempotency-Key": "k"}) for _ in range(5))
    )

    assert [response.status_code for response in responses] == [201] * 5
    assert len({response.json()["id"] for response in responses}) == 1
    assert Ticket.objects.filter(messages__body="Twins").count() == 1
