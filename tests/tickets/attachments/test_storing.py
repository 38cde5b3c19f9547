"""The storage holds the files of committed rows, and no others."""

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import transaction

from support.errors import Unavailable
from tests.factories import TicketFactory
from tests.tickets.attachments.samples import file, send
from tickets import actions, signals, tasks
from tickets.attachments.storing import atomic_with_files
from tickets.models import Attachment
from tickets.models.attachments import DiscardedFile
from tickets.records.erasing import erase_customer


def fail(*arguments, **options):
    raise OSError("No space left on device")


def test_an_action_that_fails_late_leaves_no_file(ticket, stored, monkeypatch):
    monkeypatch.setattr(signals.customer_wrote, "send", fail)
    with pytest.raises(OSError):
        send(ticket, file(), file())
    assert (stored(), Attachment.objects.count()) == ([], 0)


def test_a_rollback_takes_its_own_files_and_no_others(ticket, stored):
    with atomic_with_files():
        send(ticket, file(content=b"kept"))
        with pytest.raises(OSError), atomic_with_files():
            send(ticket, file(content=b"rolled back"))
            fail()
    assert stored() == [b"kept"]


@pytest.mark.django_db(transaction=True)
def test_a_failure_after_the_commit_takes_no_file(ticket, stored):
    with pytest.raises(OSError), atomic_with_files():
        transaction.on_commit(fail)
        send(ticket, file(content=b"kept"))
    assert (stored(), Attachment.objects.count()) == ([b"kept"], 1)


def test_a_full_disk_refuses_the_whole_message(ticket, stored, monkeypatch):
    second = file("second.log")
    monkeypatch.setattr(second, "chunks", fail)
    with pytest.raises(Unavailable, match=r"“second\.log” could not be stored"):
        send(ticket, file(), second)
    assert (stored(), ticket.messages.count()) == ([], 1)


def test_erasing_takes_a_customers_files_after_the_commit(
    ticket, staff, stored, django_capture_on_commit_callbacks
):
    send(ticket, file(content=b"theirs"))
    actions.add_note(ticket=ticket, actor=staff, body="", files=[file(content=b"a note's")])
    TicketFactory(files=[file(content=b"another customer's")])
    with django_capture_on_commit_callbacks(execute=True):
        with pytest.raises(OSError), transaction.atomic():
            Attachment.objects.all().delete()
            fail()
        erase_customer(customer=ticket.requester, actor=None)
        assert len(stored()) == 3
    assert (stored(), DiscardedFile.objects.count()) == ([b"another customer's"], 0)


def test_a_file_that_the_storage_failed_to_delete_goes_later(
    ticket, stored, monkeypatch, django_capture_on_commit_callbacks
):
    message = send(ticket, file())
    with monkeypatch.context() as outage, django_capture_on_commit_callbacks(execute=True):
        outage.setattr(FileSystemStorage, "delete", fail)
        message.delete()
    assert len(stored()) == 1
    tasks.erase_discarded_files()
    assert stored() == []
