"""The launcher's badge, and the mark in the list of tickets."""

import errno
from datetime import timedelta
from importlib import import_module
from pkgutil import iter_modules

import pytest
from django.apps import apps
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from support import disk
from support.models import User
from tests import widget
from tests.factories import ProductFactory, TicketFactory
from tickets import actions, migrations, unread
from tickets.models import Channel, Message

pytestmark = pytest.mark.django_db


@pytest.fixture
def ticket(product, customer, staff):
    """Staff have replied, and its customer has not looked yet."""
    ticket = TicketFactory(product=widget.switch_on(product), actor=customer)
    actions.reply(ticket=ticket, actor=staff, body="Try this.")
    return ticket


def badge(product, email):
    return widget.call(product, "unread", identity=widget.identity(product, email)).json()["unread"]


def writes_in(queries):
    return [query["sql"] for query in queries if not query["sql"].startswith("SELECT")]


@pytest.mark.parametrize("door", ["widget", "portal"])
def test_a_reply_is_unread_until_its_page_is_shown(ticket, product, customer, staff, signed_in, door):
    pages = widget.customer(product, customer.email) if door == "widget" else signed_in(customer)
    actions.reply(ticket=ticket, actor=staff, body="Or this.")
    assert ">Unread<" in pages.get("/").text
    signed_in(staff).get(ticket.get_absolute_url())
    assert badge(product, customer.email) == 1

    pages.get(f"/tickets/{ticket.pk}/")

    assert badge(product, customer.email) == 0
    assert ">Unread<" not in pages.get("/").text


def test_a_note_never_moves_it(ticket, product, customer, staff):
    actions.add_note(ticket=ticket, actor=staff, body="Hm.")
    assert badge(product, customer.email) == 1
    widget.customer(product, customer.email).get(f"/tickets/{ticket.pk}/")

    actions.add_note(ticket=ticket, actor=staff, body="Hm again.")

    assert badge(product, customer.email) == 0


def test_it_counts_only_that_customers_tickets_of_that_product(ticket, product, customer, outsider, staff):
    other = widget.switch_on(ProductFactory())
    visits = [widget.customer(product, customer.email), widget.customer(other, customer.email)]
    visits.append(widget.stranger(product))
    counts = [widget.call(product, "unread", visit=frame.token).json()["unread"] for frame in visits]

    assert counts == [1, 0, 0]
    assert [badge(other, customer.email), badge(product, outsider.email)] == [0, 0]
    forged = widget.identity(product, customer.email, secret="x" * 40)
    assert widget.call(product, "unread", identity=forged).status_code == 401
    User.objects.filter(pk=customer.pk).update(role="staff")
    assert badge(product, customer.email) == 0


def test_an_answer_by_mail_clears_it_and_so_does_time(ticket, product, customer, staff):
    actions.write_as_customer(ticket=ticket, actor=customer, body="No luck.", channel=Channel.MAIL)
    assert badge(product, customer.email) == 0
    actions.reply(ticket=ticket, actor=staff, body="Then this.")
    assert badge(product, customer.email) == 1

    Message.objects.update(created_at=timezone.now() - timedelta(days=31))

    assert badge(product, customer.email) == 0


def test_a_reply_that_arrives_while_the_page_is_drawn_stays_unread(ticket, product, customer, staff):
    shown = ticket.messages.last()
    actions.reply(ticket=ticket, actor=staff, body="One more thing.")

    unread.mark_seen(ticket=ticket, actor=customer, latest=shown)

    assert badge(product, customer.email) == 1


def test_a_full_disk_keeps_nobody_from_reading(ticket, product, customer, monkeypatch):
    def refuse_writes(execute, sql, *rest):
        if sql.startswith("UPDATE"):
            raise OperationalError from OSError(errno.ENOSPC, "No space left on device")
        return execute(sql, *rest)

    monkeypatch.setattr(disk, "_failed_until", 0)
    with connection.execute_wrapper(refuse_writes):
        page = widget.customer(product, customer.email).get(f"/tickets/{ticket.pk}/")

    assert "Try this." in page.text
    assert disk.is_full()


def test_asking_writes_nothing_and_makes_no_user(ticket, product, customer):
    with CaptureQueriesContext(connection) as queries:
        counts = [badge(product, email) for email in (customer.email, "new@example.com")]

    assert (counts, len(queries), writes_in(queries)) == ([1, 0], 5, [])


def test_a_poll_writes_only_when_it_brings_a_reply(ticket, product, customer, staff):
    frame, page = widget.customer(product, customer.email), f"/tickets/{ticket.pk}/"
    version = frame.get(page).context["version"]

    with CaptureQueriesContext(connection) as queries:
        statuses = [frame.get(page, query).status_code for query in ({"version": version}, {})]
    assert (statuses, writes_in(queries)) == ([204, 200], [])

    actions.reply(ticket=ticket, actor=staff, body="One more thing.")
    assert "One more thing." in frame.get(page, {"version": version}).text
    assert badge(product, customer.email) == 0


def test_an_upgrade_counts_earlier_replies_as_seen(ticket, product, customer, staff):
    name = next(each.name for each in iter_modules(migrations.__path__) if "earlier_messages" in each.name)

    import_module(f"tickets.migrations.{name}").mark_seen(apps, None)

    assert badge(product, customer.email) == 0
    actions.reply(ticket=ticket, actor=staff, body="News.")
    assert badge(product, customer.email) == 1
