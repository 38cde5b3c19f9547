"""A stranger proves an address, with a mailed code or by signing in to the host app."""

from datetime import timedelta
from functools import partial
from unittest.mock import patch

import pytest
from django.core import mail
from django.db.models import F
from django.utils.translation import get_language

from agents import audit
from agents.models import Chat
from support import limits
from support.models import User
from support.visits import tokens
from tests import widget
from tests.agents.chats.chatting import DRAFTING, SOLVE
from tests.agents.driving import work
from tests.agents.fixing import using
from tests.agents.strangers.test_leaving import UNSURE
from tests.agents.strangers.visiting import (
    PAT,
    arrive,
    ask_for_code,
    confirm,
    latest_ticket,
    leave,
    mailed_code,
    start_chat,
)
from tests.factories import UserFactory
from tests.pages import Page
from tests.scripted_api import message
from tests.threads import at_once
from tickets.models import AddressCode
from tickets.strangers import codes


def sign_in(frame, email=PAT):
    return widget.customer(tokens.read(frame.token).product, email, visit=frame.token)


either_way = pytest.mark.parametrize("prove", [confirm, sign_in])


def test_the_receipt_leads_to_the_thread_with_no_cookie(frame):
    receipt = leave(frame)
    form = receipt.press("Email me a code")
    typed = mailed_code().lower().replace("-", " ")
    response = frame.post(form.soup.select_one("main form")["action"], {"code": typed})

    assert (response["Widget-Location"], mail.outbox[-1].to) == (receipt.path, [PAT])
    assert "tray icon is grey" in widget.Frame(response["Widget-Visit"]).get(receipt.path).text
    assert (frame.get("/").status_code, list(frame.cookies)) == (401, [])


@either_way
def test_the_ai_goes_on_with_what_waited_for_a_sign_in(claude, frame, sync, prove):
    sync.add_relink()
    sync.add_runbook([{"id": "relink", "tool": "relink", "arguments": {"device": "primary"}}])
    leave(frame)
    claude.script(using() | {"tool_call": None})
    work()
    assert sync.sent("/relink") == []

    prove(frame)
    work()
    assert [request.json["email"] for request in sync.sent("/relink")] == [PAT]
    assert (latest_ticket().identity_confirmed, audit.violations()) == (True, [])


@either_way
def test_chats_and_unsent_text_move_to_the_customer(claude, frame, prove):
    claude.script(UNSURE, SOLVE)
    page, _ = start_chat(frame)
    work()
    leave(frame, subject="", body="Half a thought")

    known = prove(frame)
    assert Page.open(known, "/tickets/new/").fields("Open ticket")["body"] == ["Half a thought"]
    Page.open(known, page.path).press("That solved it")
    work()
    assert list(known.user.chats.values_list("outcome", flat=True)) == ["answered", "resolved_by_agent"]


def test_a_form_from_before_the_sign_in_is_kept_for_the_customer(frame):
    stale = Page.open(frame, "/tickets/new/")
    stale.client = sign_in(frame)
    assert stale.press("Open ticket", body="My words").fields("Open ticket")["body"] == ["My words"]


@pytest.mark.django_db(transaction=True)
def test_a_chat_survives_a_move_during_a_model_call(claude, frame):
    def while_they_sign_in(request):
        at_once(lambda: sign_in(frame))
        return message(SOLVE)

    claude.script(UNSURE, while_they_sign_in)
    _, chat = start_chat(frame)
    work()
    chat.refresh_from_db()
    assert (chat.customer.email, chat.waiting_for) == (PAT, "feedback")


@either_way
def test_a_ticket_left_for_another_address_stays_with_its_chat(claude, frame, customer, prove):
    claude.script(UNSURE, *DRAFTING)
    page, chat = start_chat(frame)
    work()
    receipt = page.reload().press("Send ticket", email=customer.email)

    known = prove(frame)
    assert [known.get(each.path).status_code for each in (receipt, page)] == [404, 404]
    assert latest_ticket().is_strangers_word and Chat.objects.get(pk=chat.pk).customer.is_stranger


def test_a_conversation_moves_once_and_never_from_a_customer(claude, frame, product):
    claude.script(UNSURE, SOLVE)
    start_chat(frame)
    known = sign_in(frame)
    for token in (frame.token, known.token):
        assert not widget.customer(product, "other@example.org", visit=token).user.chats.exists()
    assert known.user.chats.count() == 2


@pytest.mark.django_db(transaction=True)
def test_parallel_guesses_get_three_tries_in_all(frame):
    ask_for_code(frame)
    guess = partial(codes.confirm_address, actor=frame.user, code="BBBB-BBBB")
    assert sum("not right" in str(each) for each in at_once(*[guess] * 6)) == 3


def test_another_stranger_s_ticket_for_the_address_stays_unconfirmed(frame, product):
    leave(arrive(product))
    confirm(frame)
    assert latest_ticket().is_strangers_word


def test_a_code_has_three_tries_ten_minutes_and_one_visitor(frame, product):
    form = ask_for_code(frame)
    code = mailed_code()
    assert arrive(product).post("/confirm/code/", {"code": code}).status_code == 400
    for _ in range(2):
        form = form.press("Confirm", code="BBBB-BBBB")
    assert "Ask for a new one" in form.press("Confirm", code="ü").text
    assert frame.post("/confirm/code/", {"code": code}).status_code == 400

    ask_for_code(frame)
    AddressCode.objects.update(sent_at=F("sent_at") - timedelta(minutes=10))
    assert frame.post("/confirm/code/", {"code": mailed_code()}).status_code == 400
    assert not User.objects.filter(email=PAT).exists()


def test_a_second_press_mails_no_second_code(frame):
    ask_for_code(frame)
    assert (confirm(frame).user.email, len(mail.outbox)) == (PAT, 1)


def test_staff_and_deactivated_users_get_no_code_and_nothing_shows_it(product, customer, staff):
    pages, got_a_code = set(), []
    for email in (PAT, customer.email, staff.email, UserFactory(is_active=False).email):
        form = ask_for_code(arrive(product), email)
        pages.add((form.text + form.press("Confirm", code="BBBB").text).replace(email, ""))
        got_a_code.append(bool(mailed_code()))
    assert (len(pages), len(mail.outbox), got_a_code) == (1, 4, [True, True, False, False])


def test_a_code_fails_once_its_address_has_joined_the_team(frame):
    ask_for_code(frame)
    UserFactory(email=PAT, role="staff")
    assert frame.post("/confirm/code/", {"code": mailed_code()}).status_code == 400
    assert frame.user.is_stranger


@pytest.mark.parametrize("limit", ["CODES_A_STRANGER", "CODES_A_NETWORK", "CODES_AN_ADDRESS"])
def test_codes_are_limited(frame, product, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    ask_for_code(frame)
    frame, email = {
        "CODES_A_STRANGER": (frame, "other@example.org"),
        "CODES_A_NETWORK": (arrive(product), "other@example.org"),
        "CODES_AN_ADDRESS": (arrive(product, "203.0.113.2"), "p.at+1@example.org"),
    }[limit]
    assert (ask_for_code(frame, email).status, len(mail.outbox)) == (429, 1)


def test_the_mail_is_written_in_the_visitor_s_language(product):
    with patch("tickets.strangers.codes.render_to_string", lambda *given: get_language()):
        arrive(product, language="de").post("/confirm/", {"email": PAT})
    assert (mail.outbox[0].subject, mail.outbox[0].body) == ("de", "de")


def test_a_failed_mail_is_said_and_can_be_asked_for_again(frame):
    with patch("django.core.mail.EmailMessage.send", side_effect=OSError):
        failed = ask_for_code(frame)
    assert (failed.status, failed.fields("Email me a code")["email"]) == (503, [PAT])
    assert confirm(frame).user.email == PAT


@pytest.mark.parametrize("elsewhere", ["//example.org/", "https://example.org/", "/\\example.org", "/\nx"])
def test_confirming_leads_only_to_our_own_pages(frame, elsewhere):
    ask_for_code(frame)
    response = frame.post("/confirm/code/", {"code": mailed_code()}, query_params={"next": elsewhere})
    assert response["Widget-Location"] == "/"
