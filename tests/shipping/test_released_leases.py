"""Imports, polls and mail that a release left claimed, due or waiting carry on after an upgrade."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from knowledge.importing import work
from knowledge.models import Import
from support.errors import Refused
from tests.factories import ProductFactory, UserFactory
from tickets.mail import imap, outbox, polling
from tickets.models import Mailbox, OutgoingMail, Poll

pytestmark = pytest.mark.django_db(transaction=True)


def released_models(app, migration):
    """Migrates the app back, and returns its models as they were then."""
    MigrationExecutor(connection).migrate([(app, migration)])
    return MigrationExecutor(connection).loader.project_state((app, migration)).apps


@pytest.fixture
def upgrade():
    def migrate():
        call_command("migrate", verbosity=0)

    yield migrate
    migrate()


def in_minutes(minutes):
    return timezone.now() + timedelta(minutes=minutes)


def test_imports(upgrade):
    product = ProductFactory()
    released = released_models("knowledge", "0004_earlier_edits").get_model("knowledge", "Import")
    left_and_after = [
        ({"status": "saving", "due_at": in_minutes(0)}, "done"),
        ({"status": "ready", "due_at": None, "version": 2}, "ready"),
        ({"status": "saving", "due_at": in_minutes(4), "tries": 1}, "saving"),  # Its lease still runs.
        ({"status": "saving", "due_at": in_minutes(-1), "tries": 2}, "done"),
        ({"status": "saving", "due_at": in_minutes(-1), "tries": 3}, "failed"),
    ]
    for left, _ in left_and_after:
        released.objects.create(product_id=product.pk, **left)

    upgrade()
    while work.take_step():
        pass

    assert [job.status for job in Import.objects.order_by("pk")] == [after for _, after in left_and_after]
    assert Import.objects.get(status="ready").version == 2  # so that an open preview can still be confirmed


def test_polls_and_mail(upgrade, mailoutbox, monkeypatch):
    polls = {
        "due": {"due_at": in_minutes(0)},
        "waiting": {"due_at": in_minutes(4)},
        "claimed": {"due_at": in_minutes(4), "lease": uuid4()},
        "abandoned": {"due_at": in_minutes(-1), "lease": uuid4()},
    }
    mails = {
        "due": {"due_at": in_minutes(0)},
        "waiting": {"due_at": in_minutes(5), "attempts": 2},
        "claimed": {"due_at": in_minutes(-2), "attempts": 1, "state": "sending"},
        "abandoned": {"due_at": in_minutes(-11), "attempts": 1, "state": "sending"},
    }
    mailboxes = [
        Mailbox.objects.create(
            product=ProductFactory(), address=f"{name}@sync.example", host="localhost", folder=name
        )
        for name in polls
    ]
    recipient = UserFactory()
    released = released_models("tickets", "0015_gap_events")
    for mailbox in mailboxes:
        released.get_model("tickets", "Poll").objects.create(mailbox_id=mailbox.pk, **polls[mailbox.folder])
    for name, left in mails.items():
        released.get_model("tickets", "OutgoingMail").objects.create(
            recipient_id=recipient.pk, subject=name, **left
        )

    def refuse(mailbox):
        raise Refused("It was tried.")

    monkeypatch.setattr(imap, "opened", refuse)
    upgrade()
    polling.poll_due()
    outbox.give_up_abandoned()
    outbox.send_due()

    assert {poll.mailbox.folder for poll in Poll.objects.failing()} == {"due", "abandoned"}
    assert [mail.subject for mail in mailoutbox] == ["due"]
    assert {mail.subject: (mail.state, mail.attempts) for mail in OutgoingMail.objects.all()} == {
        "due": ("sent", 1),
        "waiting": ("pending", 2),
        "claimed": ("sending", 1),
        "abandoned": ("unknown", 1),
    }
