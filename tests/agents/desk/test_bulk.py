"""What a press on many tickets leaves alone, and the hand-back after an outage."""

import pytest
from django.core.management import call_command
from pytest_django.asserts import assertContains, assertNotContains

from agents.diagnosis import actions as ai
from agents.runner.kill_switch import set_kill_switch
from tests.agents.driving import handed_off, proposal, reopen, said_by_ai, work
from tests.factories import TicketFactory
from tests.tickets.tabs import Tab
from tickets import actions, pages
from tickets.desk import outages
from tickets.models import HandoffReason, Ticket

AFTER_OUTAGE = {"action": "hand-back-untouched"}


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


@pytest.fixture
def stranded(article):
    """stranded() is a new ticket that the AI gave up before it had read it."""

    def make(reason="provider_failed", **fields):
        ticket = TicketFactory(product=article.product, **fields)
        ai.escalate(session=ai.active_session(ticket), reason=HandoffReason(reason))
        return ticket

    return make


def listed(desk, **query):
    return desk.get("/desk/", query).context["page"].tickets


def press_on_all(desk, action):
    ticks = [f"{ticket.pk}:{ticket.seen}" for ticket in listed(desk, queue="all")]
    return desk.post("/desk/", {"action": action, "ticket": ticks}, follow=True)


def with_the_ai():
    return list(Ticket.objects.filter(handler="ai").order_by("id"))


@pytest.mark.parametrize("risk", ["high", "medium"])
@pytest.mark.parametrize(("action", "done"), [("assign:{}", "assigned"), ("resolve", "resolved")])
def test_a_bulk_press_leaves_an_action_that_waits_for_a_decision(
    desk, waiting, ticket, stranded, staff, risk, action, done
):
    call = waiting(risk)
    stranded()

    page = press_on_all(desk, action.format(staff.pk))

    assertContains(page, f"{done.capitalize()} 1 ticket.")
    assertContains(page, f"#{ticket.pk} was not {done}. That would cancel an action")
    call.refresh_from_db()
    assert (call.is_awaiting, with_the_ai()) == (True, [ticket])


@pytest.mark.parametrize("action", ["take", "assign:{}", "resolve"])
def test_one_tickets_button_cancels_only_an_approval_that_was_shown_and_says_so(
    desk, waiting, ticket, staff, action
):
    tab = Tab(desk, ticket)
    waiting("high")

    assertContains(tab.press(action.format(staff.pk)), "asked staff to approve", status_code=409)
    assert ticket.awaits_approval
    assertContains(tab.press(action.format(staff.pk)), "waiting for approval is cancelled")


def test_the_desk_filters_by_hand_off_reason(desk, stranded, staff):
    down, stopped, unsure = stranded(), stranded("kill_switch"), stranded("low_confidence")
    actions.add_tags(ticket=unsure, actor=staff, names="vip")

    assertContains(desk.get("/desk/"), "handoff_reason=kill_switch")
    assert listed(desk, handoff_reason="provider_failed") == [down]
    assert listed(desk, handoff_reason="kill_switch", queue="needs-person") == [stopped]
    assert listed(desk, handoff_reason="kill_switch", tag="vip") == []
    assert desk.get("/desk/", {"handoff_reason": "nonsense"}).status_code == 404
    exported = b"".join(desk.get("/desk/export.csv?handoff_reason=kill_switch").streaming_content)
    assert len(exported.splitlines()) == 2


def test_one_press_hands_back_every_untouched_ticket_of_an_outage(desk, stranded, teammate, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    assertNotContains(desk.get("/desk/"), "hand-back-untouched")
    untouched = [stranded(), stranded(), stranded("kill_switch")]
    actions.write_as_customer(ticket=untouched[0], actor=untouched[0].requester, body="Hi?", channel="portal")
    taken, noted, answered, _ = stranded(), stranded(), stranded(), stranded("low_confidence")
    actions.take(ticket=taken, actor=teammate)
    actions.add_note(ticket=noted, actor=teammate, body="Mine, I think")
    actions.reply(ticket=answered, actor=teammate, body="Which version?")
    actions.write_as_customer(ticket=answered, actor=answered.requester, body="4", channel="portal")
    assertContains(desk.get("/desk/"), "Hand 3 back to the AI")

    assertContains(desk.post("/desk/", AFTER_OUTAGE, follow=True), "Handed 3 tickets back")

    assert with_the_ai() == untouched
    assertContains(desk.post("/desk/", AFTER_OUTAGE), "No untouched ticket is left", status_code=409)
    call_command("audit")


def test_a_worker_hands_back_what_the_press_had_no_time_for(desk, stranded, staff, teammate, monkeypatch):
    monkeypatch.setattr(outages, "SECONDS_IN_REQUEST", 0)
    first, taken, _, last = stranded(), stranded(), stranded(body="Let me talk to a human."), stranded()

    page = desk.post("/desk/", AFTER_OUTAGE, follow=True)

    assertContains(page, "Handed 1 ticket back to the AI. 3 more will follow in the background")
    assertNotContains(page, "hand-back-untouched")
    assert with_the_ai() == [first]
    actions.take(ticket=taken, actor=teammate)
    outages.hand_back_queued()
    assert with_the_ai() == [first, last]
    assert last.events.get(kind="handed_back").actor == staff
    ai.escalate(session=ai.active_session(last), reason=HandoffReason.PROVIDER_FAILED)
    outages.hand_back_queued()
    assertContains(desk.get("/desk/"), "Hand 1 back to the AI")
    call_command("audit")


def test_a_long_hand_back_still_names_whoever_is_known_to_want_a_person(desk, stranded, monkeypatch):
    monkeypatch.setattr(outages, "SECONDS_IN_REQUEST", 0)
    *_, pressed = stranded(), stranded(), stranded()
    actions.request_person(ticket=pressed, actor=pressed.requester)

    page = desk.post("/desk/", AFTER_OUTAGE, follow=True)

    assertContains(page, f"#{pressed.pk} was not handed back. The customer asked for a person")
    assertContains(page, "1 more will follow")


def test_the_offer_does_not_count_whoever_is_known_to_want_a_person(desk, stranded):
    pressed, _, _ = stranded(), stranded(body="Let me talk to a human."), stranded()
    actions.request_person(ticket=pressed, actor=pressed.requester)
    assertContains(desk.get("/desk/"), "Hand 2 back to the AI")

    page = desk.post("/desk/", AFTER_OUTAGE, follow=True)

    assertContains(page, "Handed 1 ticket back")
    assertNotContains(page, "hand-back-untouched")


def test_the_press_keeps_to_the_reason_shown_and_works_after_a_second_outage(desk, stranded):
    down, _ = stranded(), stranded("kill_switch")
    for _ in range(2):
        desk.post("/desk/?handoff_reason=provider_failed", AFTER_OUTAGE)
        assert with_the_ai() == [down]
        ai.escalate(session=ai.active_session(down), reason=HandoffReason.PROVIDER_FAILED)


def test_the_press_says_that_the_kill_switch_is_still_on(desk, stranded):
    stranded("kill_switch")
    set_kill_switch(on=True, reason="", by="test")

    assertContains(desk.post("/desk/", AFTER_OUTAGE), "The kill switch is on", status_code=503)
    assert with_the_ai() == []


@pytest.mark.parametrize("ticked", [True, False])
def test_a_bulk_hand_back_skips_whoever_asked_for_a_person(desk, stranded, api, signed_in, ticked):
    content, pressed, called, mailed = (stranded() for _ in range(4))
    opened_so = stranded(body="Let me talk to a human.")
    signed_in(pressed.requester).post(f"/tickets/{pressed.pk}/", {"action": "person"})
    api(called.requester).post(f"/api/tickets/{called.pk}/request-person")
    actions.write_as_customer(ticket=mailed, actor=mailed.requester, body="I want a person", channel="mail")

    page = press_on_all(desk, "hand-back") if ticked else desk.post("/desk/", AFTER_OUTAGE, follow=True)

    assert with_the_ai() == [content]
    skipped = ", ".join(f"#{each.pk}" for each in (pressed, called, mailed, opened_so))
    assertContains(page, f"{skipped} were not handed back. The customer asked for a person")


def test_a_request_outlasts_a_later_reason_and_only_the_tickets_own_button_overrules_it(desk, ticket, staff):
    actions.request_person(ticket=ticket, actor=ticket.requester)
    actions.resolve(ticket=ticket, actor=staff)
    reopen(ticket, "It is back")

    assertContains(press_on_all(desk, "hand-back"), "The customer asked for a person", status_code=409)
    Tab(desk, ticket).press("hand-back")
    assert with_the_ai() == [ticket]


def test_a_bulk_hand_back_skips_imported_mail(desk, product):
    TicketFactory(product=product, for_staff=HandoffReason.IMPORTED)

    assertContains(press_on_all(desk, "hand-back"), "old mail that was imported", status_code=409)
    assert with_the_ai() == []


def test_the_model_still_hears_a_request_that_nobody_had_read(desk, stranded, claude):
    ticket = stranded(body="Хочу поговорить с человеком.")
    desk.post("/desk/", AFTER_OUTAGE)
    claude.script(proposal(wants_person=True))

    work()

    assert (handed_off(ticket), said_by_ai(ticket)) == ("human_requested", [])
    assertContains(press_on_all(desk, "hand-back"), "The customer asked for a person", status_code=409)
