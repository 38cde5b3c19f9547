"""The AI's pages in Admin."""

import pytest

from agents.models import Session
from policies.models import KillSwitch
from tests.agents.records import record_a_turn
from tests.factories import TicketFactory
from tickets import actions

SWITCH = "/admin/policies/killswitch/1/change/"


@pytest.fixture
def diagnosis(customer, product):
    ticket = TicketFactory(actor=customer, product=product, subject="<i>Stuck</i>")
    diagnosis = record_a_turn(ticket.sessions.get())
    actions.request_person(ticket=ticket, actor=customer)
    return diagnosis


def test_a_session_shows_its_whole_record_as_text(signed_in, admin, diagnosis):
    pages = signed_in(admin)

    session = pages.get(f"/admin/agents/session/{diagnosis.session_id}/change/").text
    quotes = pages.get(f"/admin/agents/diagnosis/{diagnosis.pk}/change/").text

    for shown in [
        "&lt;i&gt;Stuck",
        "1,234",
        "tray icon has been grey",
        "has been paused",
        "asked for a person",
    ]:
        assert shown in session
    assert "Choose &lt;b&gt;Resume" in quotes


def test_the_record_cannot_be_changed(signed_in, admin, diagnosis):
    not_escalated = TicketFactory().sessions.get()
    assert "<textarea" not in signed_in(admin).get(f"/admin/agents/session/{not_escalated.pk}/change/").text

    for model, row in [("session", diagnosis.session_id), ("diagnosis", diagnosis.pk)]:
        for page in ["add", f"{row}/change", f"{row}/delete"]:
            assert signed_in(admin).post(f"/admin/agents/{model}/{page}/", {"post": "yes"}).status_code == 403


def test_the_kill_switch_ends_sessions_and_records_who_and_why(
    signed_in, admin, django_capture_on_commit_callbacks
):
    pages, ticket = signed_in(admin), TicketFactory()

    with django_capture_on_commit_callbacks(execute=True):
        pages.post(SWITCH, {"on": "on", "reason": "Wrong answers"})

    switch = KillSwitch.objects.get()
    assert (switch.on, switch.reason, switch.flipped_by) == (True, "Wrong answers", admin.email)
    assert Session.objects.get(ticket=ticket).escalation.reason == "kill_switch"
    assert "The AI is stopped." in pages.get(SWITCH).text
    assert 'class="banner banner-danger" role="status"' in pages.get("/admin/").text

    assert "The AI is running." in pages.post(SWITCH, {"reason": "Fixed"}, follow=True).text
    assert list(switch.history.values_list("on", "reason", "history_user"))[:2] == [
        (False, "Fixed", admin.pk),
        (True, "Wrong answers", admin.pk),
    ]


def test_the_page_says_when_the_variable_holds_the_switch_on(signed_in, admin, settings):
    settings.HELPDESK_AGENT_KILL_SWITCH = True

    assert "HELPDESK_AGENT_KILL_SWITCH is set" in signed_in(admin).post(SWITCH, follow=True).text
