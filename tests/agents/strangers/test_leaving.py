"""A stranger leaves an address, which may be anyone's."""

import json
import re

import pytest
from django.core.files.base import ContentFile

from agents import audit
from agents.chats import actions as chats
from agents.duplicates.search import find_duplicates
from agents.tools.built_in import ticket_status
from policies.models import Budget
from support import limits
from support.errors import Refused
from support.models import User
from tests.agents.chats.chatting import DRAFTING, QUESTION, choose
from tests.agents.chats.test_answers import ANSWER
from tests.agents.driving import proposal, work
from tests.agents.fixing import using
from tests.agents.strangers.visiting import PAT, arrive, ask, latest_ticket, leave, sent, start_chat
from tests.factories import TicketFactory, UserFactory
from tests.pages import Page, upload
from tests.tickets.mail.letters import answer, parsed
from tickets import actions as desk
from tickets.mail import inbox
from tickets.models import Ticket

UNSURE = ANSWER | {"confidence": 0.1}


def test_the_ticket_is_the_address_s_and_the_stranger_sees_a_receipt(claude, frame, staff, signed_in):
    receipt = leave(frame, " Pat@Example.org ", files=[upload()])
    claude.script(proposal())
    work()

    ticket = latest_ticket()
    assert (ticket.requester.email, ticket.identity_confirmed, ticket.channel) == (PAT, False, "widget")
    assert f"We will answer at {PAT}" in receipt.text
    assert "Resume" not in receipt.reload().text + Page.open(frame, "/").text
    file = ticket.messages.first().attachments.get()
    for url in (f"/attachments/{file.pk}/", f"{receipt.path}chat/", f"{receipt.path}confirm/"):
        assert frame.get(url).status_code == 404
    assert frame.post(receipt.path, {"action": "reply", "body": "It is me."}).status_code == 404
    assert arrive(ticket.product).get(receipt.path).status_code == 404
    assert "Address not confirmed" in signed_in(staff).get(ticket.get_absolute_url()).text
    assert (latest_ticket().identity_confirmed, audit.violations()) == (False, [])


def test_the_customer_goes_on_by_mail(claude, frame, product):
    leave(frame)
    claude.script(proposal(confidence=0.6), proposal())
    work()
    [question] = sent()

    inbox.receive(product=product, raw=answer(parsed(question.message().as_bytes()), "It is grey."))
    work()

    [advice] = sent()
    assert (question.to, advice.to, Ticket.objects.count()) == ([PAT], [PAT], 1)
    assert "If that was not you" in question.body and "Resume" in advice.body
    assert latest_ticket().messages.filter(author_role="customer").last().body == "It is grey."
    assert latest_ticket().is_strangers_word


def test_every_kind_of_address_gets_the_same_answer(article, product, customer, staff):
    former = UserFactory(is_active=False)
    answers = set()
    for email in (PAT, customer.email, staff.email, former.email):
        frame = arrive(product)
        pages = [leave(frame, email), Page.open(frame, "/")]
        answers.add(tuple(re.sub(r"\d+", "", page.text.replace(email, "")) for page in pages))
    assert len(answers) == 1
    barred = former.tickets.get()
    assert (barred.handoff_reason, barred.sessions.count(), sent()) == ("barred_address", 0, [])


def test_a_typed_address_opens_nothing_of_its_customer_s(claude, frame, sync, product):
    owner = UserFactory(email=PAT, name="Patricia Zq")
    earlier = TicketFactory(actor=owner, product=product, subject="Zq secret", body=f"Zq. {QUESTION}")
    earlier.sessions.update(due_at=None)
    sync.add_check()
    sync.add_relink()

    receipt = leave(frame)
    claude.script(using(), UNSURE, choose("search_dups"), *DRAFTING)
    work()
    page, _ = start_chat(frame)
    work()

    seen = [receipt.text, page.reload().text, Page.open(frame, "/").text, json.dumps(claude.requests)]
    assert "Zq" not in "".join(seen)
    assert (sync.service.requests, frame.get(f"/tickets/{earlier.pk}/").status_code) == ([], 404)


def test_a_stranger_s_words_do_not_pass_as_the_customer_s(claude, frame, product, customer):
    leave(frame, customer.email, subject=f"Planted. {QUESTION}", body=f"Planted. {QUESTION}")
    claude.script(proposal(), proposal(), *DRAFTING)
    work()
    claude.requests.clear()

    assert find_duplicates(product=product, customer=customer, text=QUESTION) == []
    own = TicketFactory(actor=customer, product=product)
    work()
    chats.start(actor=customer, product=product, question=QUESTION)
    work()
    assert len(claude.requests) == 4
    assert "Planted" not in json.dumps([claude.requests, ticket_status(own, {})])


def test_the_customer_is_warned_before_they_take_the_ticket_up(frame, customer, signed_in):
    page = Page.open(signed_in(customer), leave(frame, customer.email).path)
    assert "opened with your address" in page.text
    assert "opened with your address" not in page.press("Yes, I wrote this").text


def test_a_stranger_spends_none_of_the_customer_s_budgets(claude, frame, product, customer, monkeypatch):
    Budget(daily_sessions=1).save()
    leave(frame, customer.email)
    claude.script(proposal())
    work()
    monkeypatch.setattr(limits, "CUSTOMER_WRITES_A_MINUTE", 1)
    assert TicketFactory(actor=customer, product=product).sessions.get().ended_at is None


def test_a_chat_s_draft_takes_an_address_and_carries_the_chat(claude, frame, staff, signed_in):
    claude.script(UNSURE, *DRAFTING, proposal())
    page, _ = start_chat(frame, "Since the move to Tromsø, nothing syncs.")
    work()

    refused = page.reload().press("Send ticket", email="pat@", body="My edit", files=[upload()])
    assert (refused.status, refused.fields("Send ticket")["body"]) == (400, ["My edit"])
    receipt = refused.press("Send ticket", email=PAT)
    again = refused.press("Send ticket", email=PAT)
    corrected = refused.press("Send ticket", email="kim@example.org", kept_file=[]).fields("Open ticket")
    assert (corrected["email"], corrected["body"]) == (["kim@example.org"], ["My edit"])
    work()

    ticket = Ticket.objects.get()
    assert receipt.path == again.path == f"/tickets/{ticket.pk}/"
    assert ticket.messages.first().attachments.count() == 1
    assert "Tromsø" in json.dumps(claude.requests[-1], ensure_ascii=False)
    told = signed_in(staff).get(f"/tickets/{ticket.pk}/chat/").text
    assert "Tromsø" in told and ".invalid" not in told
    assert page.reload().soup.select(f'a[href="{receipt.path}"]')


def test_an_answer_s_ticket_form_takes_an_address(claude, frame):
    claude.script(ANSWER)
    leave(frame, url=f"{ask(frame).path}ticket/")
    assert latest_ticket().chats.get().customer == frame.user


def test_an_address_is_asked_for_once_and_can_be_corrected(frame):
    leave(frame, "pta@example.org")
    assert Page.open(frame, "/tickets/new/").fields("Open ticket")["email"] == ["pta@example.org"]
    assert PAT in leave(frame).text
    assert Ticket.objects.count() == 2


def test_a_stranger_can_ask_for_a_person(frame):
    leave(frame, url="/tickets/new/?person=1")
    ticket = latest_ticket()
    assert (ticket.handoff_reason, ticket.sessions.count(), audit.violations()) == ("human_requested", 0, [])


def test_following_a_known_issue_takes_an_address(claude, frame, product, staff):
    issue = TicketFactory(product=product)
    desk.take(ticket=issue, actor=staff)
    desk.publish(ticket=issue, actor=staff, title="Files stopped syncing, with a grey tray icon")
    claude.script(UNSURE, choose("search_dups"))
    page, _ = start_chat(frame)
    work()
    page = page.reload().press("Yes, that is my problem")
    work()
    assert not issue.followers.exists()

    page.reload().press("Send ticket", email=PAT)
    assert (latest_ticket().waits_on_issue, audit.violations()) == (True, [])
    desk.resolve(ticket=issue, actor=staff)
    desk.tell_followers()
    assert [each.to for each in sent() if "grey tray icon" in each.body] == [[PAT], [PAT]]


def test_nothing_can_be_addressed_to_a_placeholder(frame, product, staff):
    stranger, users = frame.user, User.objects.count()
    assert leave(frame, stranger.email).status == 400
    assert frame.post("/confirm/", {"email": stranger.email}).status_code == 400
    fields = {"product": product, "subject": "Hi", "body": "", "files": [ContentFile(b"x", "x")]}
    with pytest.raises(Refused):
        desk.open_ticket(actor=stranger, channel="mail", **fields)
    with pytest.raises(Refused):
        desk.follow(issue=TicketFactory(actor=staff, product=product), actor=stranger)
    assert (stranger.tickets.count(), User.objects.count(), sent()) == (0, users, [])
