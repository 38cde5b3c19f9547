"""Strangers cannot run up the bill, relay mail, or fill the desk."""

from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.utils import timezone

from agents import audit
from agents.chats.ask import one_shots
from agents.desk import customer_data
from agents.models import Chat, Session
from policies.models import AskSettings
from support import limits
from support.models import User
from tests import widget
from tests.agents.chats.chatting import DRAFTING, QUESTION
from tests.agents.chats.test_answers import ANSWER
from tests.agents.driving import proposal, work
from tests.agents.strangers.test_leaving import UNSURE
from tests.agents.strangers.visiting import (
    PAT,
    arrive,
    ask,
    ask_for_code,
    latest_ticket,
    leave,
    sent,
    start_chat,
)
from tests.pages import Page
from tests.threads import at_once
from tickets.models import Attachment, Tally, Ticket, UnsentFile
from tickets.records.erasing import erase_customer
from tickets.strangers import cleanup

ELSEWHERE = "198.51.100.7"


@pytest.mark.parametrize(
    ("limit", "answered"),
    [("stranger_daily", 3), ("stranger_network_daily", 2), ("all_strangers_daily", 1)],
)
def test_each_limit_holds_for_those_that_it_counts(claude, frame, product, limit, answered):
    AskSettings(**{limit: 1}).save()
    claude.script(*[ANSWER] * answered)
    statuses = [ask(each).status for each in (frame, frame, arrive(product), arrive(product, ELSEWHERE))]
    assert (statuses.count(200), len(claude.requests)) == (answered, answered)


def test_an_ipv6_network_counts_as_one_address(claude, article, product):
    AskSettings(stranger_network_daily=1).save()
    claude.script(ANSWER)
    assert [ask(arrive(product, f"2001:db8::{number}")).status for number in (1, 2)] == [200, 429]


def test_a_forwarded_address_counts_for_nothing_without_a_trusted_proxy(claude, frame, product):
    AskSettings(stranger_network_daily=1).save()
    other = arrive(product)
    other.defaults["HTTP_X_FORWARDED_FOR"] = ELSEWHERE
    claude.script(ANSWER)
    assert [ask(each).status for each in (frame, other)] == [200, 429]


def test_past_the_cap_there_is_search_and_a_form_for_staff(claude, frame, product, admin, signed_in):
    AskSettings(all_strangers_daily=1).save()
    front = partial(signed_in(admin).get, "/admin/")
    assert "Strangers have used" not in front().text
    claude.script(proposal(), ANSWER)
    leave(arrive(product, ELSEWHERE), "first@example.org")
    work()
    sent()

    page = ask(frame)
    search = page.soup.select_one("main form[role=search]")
    assert "sync_paused" in frame.get(search["action"], {"q": search.input["value"]}).text
    assert "for_staff" not in page.fields("Open ticket")
    page.press("Open ticket", email=PAT)
    work()

    ticket = latest_ticket()
    assert (ticket.handoff_reason, ticket.messages.get().body) == ("stranger_limit", QUESTION)
    assert (len(claude.requests), sent(), audit.violations()) == (1, [], [])
    assert "Strangers have used" in front().text
    assert "Choose Resume" in ask(widget.customer(product)).reload().text


def test_past_a_limit_a_chat_gives_way_to_the_form(claude, frame):
    AskSettings(stranger_daily=1).save()
    claude.script(UNSURE)
    page, _ = start_chat(frame)
    assert (page.status, page.fields("Open ticket")["body"]) == (429, [QUESTION])
    assert "for_staff" not in page.fields("Open ticket")
    assert PAT in page.press("Open ticket", email=PAT).text
    assert Session.objects.count() == 1


def test_the_limits_start_again_at_midnight(claude, frame):
    AskSettings(stranger_daily=1).save()
    claude.script(ANSWER, ANSWER)
    ask(frame)
    Tally.objects.update(day=timezone.localdate() - timedelta(days=1))
    assert ask(frame).status == 200


@pytest.mark.django_db(transaction=True)
def test_parallel_strangers_do_not_slip_under_the_cap(product):
    AskSettings(all_strangers_daily=2).save()
    strangers = [arrive(product).user for _ in range(6)]
    for number, stranger in enumerate(strangers):
        stranger.network_address = f"203.0.113.{number}"
    results = at_once(
        *[partial(one_shots.ask, actor=each, product=product, question="Hi") for each in strangers]
    )
    assert sorted(type(each).__name__ for each in results) == ["AllowanceSpent"] * 4 + ["Chat"] * 2


def test_one_address_is_answered_by_the_ai_only_so_often(claude, article, product, monkeypatch):
    monkeypatch.setattr(limits, "ANSWERED_TICKETS_AN_ADDRESS", 1)
    claude.script(proposal())
    for email in (PAT, "pat+again@example.org"):
        leave(arrive(product), email)
        work()
    assert (latest_ticket().handoff_reason, len(sent())) == ("stranger_limit", 1)


@pytest.mark.parametrize("limit", ["TICKETS_A_STRANGER", "TICKETS_A_NETWORK", "TICKETS_AN_ADDRESS"])
def test_the_form_has_limits_and_keeps_the_text(frame, product, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    leave(frame)
    frame, email = {
        "TICKETS_A_STRANGER": (frame, "other@example.org"),
        "TICKETS_A_NETWORK": (arrive(product), "other@example.org"),
        "TICKETS_AN_ADDRESS": (arrive(product, ELSEWHERE), PAT),
    }[limit]
    refused = leave(frame, email, body="One more")
    kept = refused.reload().fields("Open ticket")
    assert (refused.status, Ticket.objects.count()) == (429, 1)
    assert (kept["body"], kept["email"]) == (["One more"], [email])


def test_one_network_cannot_use_up_an_address(frame, product, monkeypatch):
    monkeypatch.setattr(limits, "TICKETS_AN_ADDRESS", 6)
    monkeypatch.setattr(limits, "CODES_AN_ADDRESS", 6)
    for use in (leave, ask_for_code):
        assert [use(arrive(product)).status for _ in range(6)] == [200] * 5 + [429]
        assert use(arrive(product, ELSEWHERE)).status == 200


@pytest.mark.parametrize("spelling", ['"p\\at"@example.org', "pat@ｅxample.org"])
def test_another_spelling_of_an_address_gets_no_more_mail(frame, product, monkeypatch, spelling):
    monkeypatch.setattr(limits, "CODES_AN_ADDRESS", 1)
    ask_for_code(frame)
    assert ask_for_code(arrive(product, ELSEWHERE), spelling).status == 429


@pytest.mark.parametrize(
    "limit", ["FILE_BYTES_A_STRANGER", "FILE_BYTES_A_NETWORK", "FILE_BYTES_ALL_STRANGERS"]
)
def test_files_sent_or_kept_are_limited(frame, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3000, raising=False)

    def with_a_file(letter, **typed):
        return leave(
            frame, body=letter, files=[SimpleUploadedFile("log.txt", letter.encode() * 2000)], **typed
        )

    assert with_a_file("a").status == 200
    assert (with_a_file("b").status, with_a_file("c", subject="").status) == (429, 400)
    assert (Attachment.objects.count(), UnsentFile.objects.count()) == (1, 0)
    assert Page.open(frame, "/tickets/new/").press("Open ticket", subject="No file", email=PAT).status == 200


def test_strangers_are_not_among_admin_s_users(frame, admin, signed_in):
    assert ".invalid" not in signed_in(admin).get("/admin/support/user/").text


def test_strangers_are_deleted_once_nothing_needs_them(claude, frame, product):
    claude.script(ANSWER)
    asker, writer, idle = frame.user, arrive(product), arrive(product).user
    ask(frame)
    leave(writer)
    writer = writer.user
    strangers = User.objects.filter(is_stranger=True)

    def after(days):
        strangers.update(created_at=F("created_at") - timedelta(days=days))
        Chat.objects.update(updated_at=F("updated_at") - timedelta(days=days))
        customer_data.delete_strangers_chats()
        cleanup.delete_expired()
        return set(strangers.all())

    assert [after(14), after(2), after(75)] == [{asker, writer, idle}, {asker, writer}, {writer}]
    assert not User.history.filter(email__endswith=".invalid").exists()


def test_export_and_erasure_cover_the_chat_behind_a_left_ticket(claude, frame, customer):
    claude.script(UNSURE, *DRAFTING)
    page, _ = start_chat(frame)
    work()
    page.reload().press("Send ticket", email=customer.email)

    assert [chat["question"] for chat in customer_data.export(customer)["chats"]] == [QUESTION]
    erase_customer(customer=customer, actor=None)
    assert (Chat.objects.count(), Session.objects.count()) == (0, 0)
