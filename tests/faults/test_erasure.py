import time
from threading import Event

import pytest

from agents.chats import actions as chats
from agents.models import ModelCall, Session
from support.models import User
from tests.agents.chats.chatting import choose
from tests.agents.driving import proposal, work
from tests.agents.fixing import using
from tests.factories import TicketFactory, UserFactory
from tests.scripted_api import Held
from tests.threads import at_once
from tickets.actions import open_ticket
from tickets.models import Message
from tickets.records.erasing import erase_customer

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_turn_in_flight_stops_quietly_and_stores_nothing(claude, article, product, sync, caplog):
    def erase_during(slow, customer):
        def erase():
            assert slow.arrived.wait(60)
            try:
                erase_customer(customer=customer, actor=None)
            finally:
                slow.release.set()

        assert at_once(work, erase) == [None, None]

    claude.script(slow := Held(proposal()))
    erase_during(slow, TicketFactory(product=product).requester)

    claude.script(slow := Held(choose("clarify")))
    erase_during(slow, chats.start(actor=UserFactory(), product=product, question="Is it down?").customer)

    def relink(request):
        slow.arrived.set()
        assert slow.release.wait(60)
        return {"relinked": True}

    slow, sync.service.routes["/relink"] = Held(None), relink
    sync.add_relink()
    claude.script(using())
    erase_during(slow, TicketFactory(product=product).requester)

    assert [model.objects.count() for model in (Session, ModelCall, Message)] == [0, 0, 0]
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


def test_it_waits_for_a_chat_that_is_becoming_a_ticket(product, customer, monkeypatch):
    chat, form_is_sent = chats.start(actor=customer, product=product, question="Is it down?"), Event()

    def slow_open_ticket(**fields):
        form_is_sent.set()
        time.sleep(0.3)  # for the erasure to take whatever locks it can
        return open_ticket(**fields)

    monkeypatch.setattr(chats.desk, "open_ticket", slow_open_ticket)

    def leave():
        form = {"product": product, "subject": "Down", "body": "Is it?", "channel": "portal"}
        chats.leave_for_a_ticket(chat=chat, actor=customer, **form)

    def erase():
        assert form_is_sent.wait(60)
        erase_customer(customer=User.objects.get(pk=customer.pk), actor=None)

    assert at_once(leave, erase) == [None, None]
    assert [model.objects.count() for model in (Session, Message)] == [0, 0]
