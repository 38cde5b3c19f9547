import pytest
from django.utils import timezone

from agents.insights.scope import Scope
from agents.models import Problem
from tests.agents.diagnosis.talking import talk
from tests.agents.driving import handed_off, proposal, reply, said_by_ai, session_of, work
from tests.factories import TicketFactory
from tests.pages import Page
from tickets import actions, queues
from tickets.actions import ratings, silence
from tickets.mail import digests
from tickets.models import OutgoingMail, Ticket

OFFER = "Buy cheap backlinks today."


@pytest.fixture
def spam(claude, ticket):
    claude.script(talk("spam"))
    work()
    ticket.refresh_from_db()
    return ticket


def queues_of(ticket, staff):
    tickets = Ticket.objects.filter(pk=ticket.pk)
    return [key for key, queue in queues.QUEUES.items() if queue.of(tickets, staff.pk)]


def test_spam_gets_no_answer_and_goes_to_its_list(claude, pat, staff):
    claude.script(talk("spam", other_problems=["Wants to sell links."]))

    assert pat.opens(OFFER) == []
    for send in (silence.chase, ratings.ask_due, digests.send_due):
        send()

    ticket, today = pat.ticket, timezone.localdate()
    assert (ticket.is_spam, ticket.resolved_by, ticket.handoff_reason) == (True, "", "")
    assert (ticket.messages.count(), OutgoingMail.objects.count(), Problem.objects.count()) == (1, 0, 0)
    assert queues_of(ticket, staff) == ["all", "spam"]
    assert session_of(ticket).diagnoses.get().decision == "spam"
    assert not Scope(staff, today, today).opened()


def test_a_further_message_brings_it_back_to_staff(claude, pat, staff):
    claude.script(talk("spam"))
    pat.opens(OFFER)

    pat.writes("Hello, I really am a customer.")

    ticket = Ticket.objects.get()
    assert (ticket.is_spam, ticket.handoff_reason, ticket.messages.count()) == (False, "not_spam", 2)
    assert "needs-person" in queues_of(ticket, staff)
    digests.send_due()
    assert OutgoingMail.objects.get().recipient == staff


def test_what_staff_marked_is_brought_back_by_a_signed_in_customer_but_not_by_mail(claude, pat, staff, api):
    claude.script(talk())
    pat.opens(OFFER)
    assert api(staff).post(f"/api/tickets/{pat.ticket.pk}/spam").json()["is_spam"]

    assert pat.writes("Just following up on my offer.") == []

    assert Ticket.objects.get().is_spam == (pat.channel == "mail")
    assert pat.ticket.messages.last().body == "Just following up on my offer."


def test_a_misjudged_customer_is_told_and_can_ask_for_a_person(spam, customer, signed_in, api, staff):
    page = Page.open(signed_in(customer), f"/tickets/{spam.pk}/")
    assert "This was taken for spam" in page.text
    assert "How did we do" not in page.text

    page.press("Talk to a person")
    page.press("Talk to a person")

    assert "With our team" in page.reload().text
    assert "needs-person" in queues_of(spam, staff)


def test_staff_look_through_the_list_and_hand_a_mistake_to_the_ai(spam, claude, staff, signed_in):
    desk = signed_in(staff)
    assert 'id="queue-spam"' in desk.get("/desk/").text
    assert spam.subject in desk.get("/desk/?queue=spam").text
    page = Page.open(desk, spam.get_absolute_url())

    page.press("Not spam")
    page.press("Not spam")

    assert 'id="queue-spam"' not in desk.get("/desk/").text
    assert spam.subject in desk.get("/desk/").text
    assert spam.events.filter(kind="not_spam").count() == 1
    claude.script(talk("spam", confidence=0.5, question="What do you need?"))
    page.reload().press("Hand to the AI")
    work()
    assert said_by_ai(spam) == ["What do you need?"]


def test_the_api_shows_and_lists_spam(spam, staff, customer, api):
    TicketFactory(product=spam.product)
    for query in ("queue=spam", "is_spam=true"):
        assert [each["id"] for each in api(staff).get(f"/api/tickets?{query}").json()["results"]] == [spam.pk]
    assert api(customer).get(f"/api/tickets/{spam.pk}").json()["is_spam"]
    assert api(staff).post(f"/api/tickets/{spam.pk}/messages", {"body": "Hi"}).status_code == 409

    back = api(staff).post(f"/api/tickets/{spam.pk}/not-spam").json()
    assert (back["is_spam"], back["status"], back["handler"]) == (False, "open", "human")


def test_marking_it_stops_the_ai_without_a_word(ticket, staff, signed_in):
    Page.open(signed_in(staff), ticket.get_absolute_url()).press("Spam")

    assert (session_of(ticket).is_active, OutgoingMail.objects.count()) == (False, 0)
    assert queues_of(ticket, staff) == ["all", "spam"]


def test_a_stale_page_does_not_mark_what_the_customer_has_added_to(claude, ticket, staff, signed_in):
    page = Page.open(signed_in(staff), ticket.get_absolute_url())
    claude.script(proposal())
    reply(ticket, "Sorry, here is the real problem.")

    assert page.press("Spam").status == 409
    assert not Ticket.objects.get().is_spam


def test_a_confident_grounded_diagnosis_is_not_spam(claude, ticket):
    claude.script(proposal(small_talk="spam"))
    work()
    assert said_by_ai(ticket) == ["Choose Resume in the tray menu."]


@pytest.mark.parametrize(("flag", "reason"), [("wants_person", "human_requested"), ("is_upset", "upset")])
def test_someone_who_needs_a_person_is_not_spam(claude, ticket, flag, reason):
    claude.script(talk("spam", **{flag: True}))
    work()
    assert handed_off(ticket) == reason


@pytest.mark.parametrize("first", [proposal(), talk("greeting")])
def test_a_reply_is_not_spam(claude, ticket, first):
    claude.script(first, talk("spam"))
    work()
    reply(ticket, OFFER)
    assert handed_off(ticket) == "low_confidence"


def test_a_follow_up_is_not_spam(claude, ticket, staff):
    actions.close(ticket=ticket, actor=staff)
    claude.script(talk("spam"))
    reply(ticket, OFFER)
    assert handed_off(ticket.follow_ups.get()) == "low_confidence"


def test_a_draft_sets_nothing_aside(claude, article, product):
    product.mode = "draft"
    product.save()
    TicketFactory(product=product, body=OFFER)
    claude.script(talk("spam"))
    work()
    assert Ticket.objects.values_list("status", "is_spam").get() == ("open", False)
