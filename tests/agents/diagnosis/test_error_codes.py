import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from knowledge.models import Article
from tests.agents.driving import said_by_ai, session_of, work, write
from tickets.actions import open_ticket
from tickets.models import Channel

STORY = "My files stopped syncing and the tray icon is grey."


@pytest.fixture(autouse=True)
def _articles(product, article):
    for key, title, body in [
        ("clock", "The clock is wrong", "PD-7301 means that the clock is wrong. Set it."),
        ("disk", "Error PD-7302", "PD-7302 means that the disk is full. Free some space."),
        ("model", "Set up the XR-500", "Plug it in and wait for the light."),
    ]:
        Article.objects.create(product=product, key=key, title=title, body=body, status="validated")


def opened(customer, product, body, **more):
    ticket = open_ticket(
        actor=customer, product=product, subject="Help", body=body, channel=Channel.API, **more
    )
    work()
    return ticket


def first_retrieved(ticket):
    return session_of(ticket).diagnoses.latest("pk").retrieved[0]


@pytest.mark.parametrize("opening", [STORY, f"{STORY} I get error PD-7302."])
def test_a_code_in_a_later_reply_leads(customer, product, opening):
    ticket = opened(customer, product, opening)
    write(ticket, "Still broken. Now I get PD-7301.")
    work()
    assert first_retrieved(ticket) == "clock"
    assert "the clock is wrong" in said_by_ai(ticket)[-1]


def test_a_model_number_in_a_reply_does_not_displace_an_error_code(customer, product):
    ticket = opened(customer, product, "I get error PD-7302.")
    write(ticket, "It is an XR-500, by the way.")
    work()
    assert first_retrieved(ticket) == "disk"


@pytest.mark.parametrize("line", ["ERROR stopped with PD-7301", "WARN stopped (PD-7301)"])
def test_a_code_in_a_log_leads(customer, product, line):
    log = SimpleUploadedFile("sync.log", f"Model: XR-500\n10:02:11 INFO started\n10:02:12 {line}\n".encode())
    assert first_retrieved(opened(customer, product, STORY, files=[log])) == "clock"
