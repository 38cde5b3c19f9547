"""Plays conversations in a made-up language. The customer, the model and the admin write no Latin letters
here, so any that turns up is a line of ours that is not a notice."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils.html import strip_tags

from agents import tasks
from agents.chats import actions as chats
from agents.chats.ask import one_shots
from agents.diagnosis import notices, pending, waits
from agents.diagnosis.approvals import approve
from agents.models import Chat, ChatStep, Session, StepRecord
from knowledge.models import Article
from support.models import Product
from support.notices import KINDS, kinds_in
from tests.agents.chats import chatting
from tests.agents.diagnosis.talking import talk
from tests.agents.driving import proposal, reply, session_of, watch_for, work
from tests.agents.fixing import RELINK_STEP, last_call, using
from tests.factories import TicketFactory
from tests.translations import MADE_UP, made_up_language, widened
from tickets import actions as desk
from tickets.actions import silence
from tickets.models import Channel, Event, Message, Party, Ticket

PROBLEM, ADVICE, ACTION = "ファイルが同期されません。", "再開を選んでください。", "端末を再接続します。"
IN_THEIR_LANGUAGE = {"customer_language": MADE_UP, "reply": ADVICE, "question": ""}


@pytest.fixture(autouse=True)
def _catalogue():
    with made_up_language():
        yield


@pytest.fixture
def claude(claude):
    claude.in_english = dict.fromkeys([PROBLEM, f"{PROBLEM}\n{PROBLEM}"], "My files stopped syncing.")
    return claude


@pytest.fixture
def ticket(article, customer):
    return open_ticket(article.product, actor=customer)


def open_ticket(product, **fields):
    return TicketFactory(product=product, subject=PROBLEM, body=PROBLEM, **fields)


def says(**changes):
    return proposal(**IN_THEIR_LANGUAGE | changes)


def notices_in(rows):
    """Returns their kinds, once each row is seen to hold no English."""
    for row in rows:
        text = row.body if isinstance(row, Message) else row.text
        assert not re.search("[A-Za-z]", re.sub(r"http://\S+", "", text)), text
        # A line that went through gettext alone would not follow its reader's language.
        for part in row.parts or [{"text": text}]:
            assert "kind" in part or not re.search("[\uff21-\uff5a]", part["text"]), text
    return [kind for row in rows for kind in kinds_in(row.parts)]


def told(ticket):
    return notices_in(ticket.messages.filter(internal=False))


def test_consent_proof_and_a_relapse(claude, ticket, sync):
    sync.add_check(description=PROBLEM)
    sync.add_relink("medium", description=ACTION)
    claude.script(using(**IN_THEIR_LANGUAGE))
    work()
    approve(call=last_call(), actor=ticket.requester)
    work()
    sync.state = "paused"
    watch_for(7200)

    assert told(ticket) == ["asking_consent", "allowed", "i_did", "resolved_proven", "relapsed"]


def test_the_words_that_a_request_suggests_decline_it_with_no_model(claude, ticket, sync):
    sync.add_relink("medium", description=ACTION)
    claude.script(using(**IN_THEIR_LANGUAGE))
    work()
    no_thanks = widened("No thanks")
    assert f"“{no_thanks}”" in ticket.messages.latest("id").body

    desk.write_as_customer(ticket=ticket, actor=ticket.requester, body=f"{no_thanks}。", channel="portal")

    assert (last_call().status, ticket.messages.latest("id").parts[0]["kind"]) == ("declined", "declined")


def test_a_value_that_does_not_fit_a_wait_and_a_hand_off(claude, ticket, sync):
    how_many = {"id": "amount", "collect": "何台ですか。", "schema": {"type": "number", "maximum": 2}}
    sync.add_runbook([how_many, {"id": "settle", "wait": "1d 6h"}, {"id": "person", "hand_off": "Stuck."}])
    claude.script(says())
    work()
    for number in "52":
        claude.script(says(reading="answer", step_answer=number))
        reply(ticket, number)
    StepRecord.objects.update(due_at=F("due_at") - timedelta(days=2))
    waits.sweep()
    work()

    assert told(ticket) == ["at_most", "waiting", "handed_off"]
    waiting = ticket.messages.get(parts__0__kind="waiting")
    assert "in about 1 day and 6 hours" in waiting.body_in("en")


def test_a_press_of_done_and_a_failed_check(claude, ticket, sync):
    sync.add_check(description=PROBLEM)
    claude.script(says(), says(reply="再起動してください。"))
    work()
    advice = ticket.messages.latest("id")
    pending.report_done(ticket=ticket, actor=ticket.requester, message_id=advice.pk, channel="portal")
    work()
    Session.objects.update(due_at=F("due_at") - timedelta(minutes=1))
    work()

    assert told(ticket) == ["pressed_done", "check_failed"]
    assert [part.get("kind") for part in ticket.messages.latest("id").parts] == ["check_failed", None]


def test_a_vague_question_a_reminder_and_silence(claude, ticket):
    Product.objects.update(remind_after_days=3, close_after_days=4)
    claude.script(says(confidence=0.6))
    work()
    for _ in range(2):
        Event.objects.update(created_at=F("created_at") - timedelta(days=5))
        silence.chase()

    assert told(ticket) == ["tell_me_more", "reminder_before_closing", "closed_for_silence"]


def test_a_greeting_and_a_step_that_needs_a_sign_in(claude, article, sync):
    ticket = open_ticket(article.product, channel=Channel.MAIL)
    sync.add_relink(description=ACTION)
    sync.add_runbook([RELINK_STEP])
    claude.script(talk("greeting", customer_language=MADE_UP), says())
    work()
    desk.write_as_customer(ticket=ticket, actor=ticket.requester, body=PROBLEM, channel=Channel.MAIL)
    work()

    assert told(ticket) == ["hello", "sign_in_first"]


def test_a_known_issue(article, customer, staff):
    issue = open_ticket(article.product)
    desk.take(ticket=issue, actor=staff)
    desk.publish(ticket=issue, actor=staff, title=PROBLEM)
    ticket = open_ticket(article.product, actor=customer, channel=Channel.MAIL)
    tasks.offer_known_issues()
    desk.accept_issue(ticket=ticket, actor=customer, issue_id=issue.pk)
    desk.resolve(ticket=issue, actor=staff)
    desk.tell_followers()

    assert told(issue) == ["taken_over"]
    assert told(ticket) == ["issue_offered", "issue_linked", "issue_resolved"]


def test_a_chat(claude, article, customer):
    chat = chats.start(actor=customer, product=article.product, question=chatting.QUESTION)
    Chat.objects.update(language=MADE_UP)
    draft = {"summary": PROBLEM, "subject": PROBLEM, "body": PROBLEM, "category": None}
    claude.script(chatting.SOLVE | {"reply": ADVICE}, chatting.DRAFTING[0], draft, chatting.DRAFTING[2])
    chat = chatting.resume(chatting.worked(chat), accept=False)
    chatting.confirm(chat)

    assert notices_in(chat.shown_steps()[1:]) == [
        "checking_answer",
        "pressed_not_helped",
        "drafting",
        "preparing_draft",
        "review_draft",
        "filed",
    ]


def test_ask_with_no_answer(product, customer, signed_in):
    asked = one_shots.ask(actor=customer, product=product, question=PROBLEM)
    Chat.objects.update(language=MADE_UP)
    asked, no_answer = chatting.worked(asked), widened("I could not find an answer to that in our articles.")

    assert asked.result["answer"] == no_answer
    assert notices_in(ChatStep.objects.all()) == ["reading_articles"]
    assert no_answer in signed_in(customer).get(f"/ask/{asked.pk}/").text


def test_the_local_reasoners_lines_are_notices(article, customer):
    ticket = TicketFactory(product=article.product, actor=customer)
    Ticket.objects.update(language=MADE_UP)
    work()

    said = ticket.messages.get(author_role=Party.AI)
    assert said.body.startswith(f"{widened('This should help')}: **{Article.objects.get().title}**")
    assert [part.get("kind") for part in said.parts] == ["this_should_help", None]


def test_a_page_says_a_notice_in_its_readers_language(article, customer, staff, signed_in, api):
    ticket = TicketFactory(product=article.product, actor=customer)
    desk.post_notice(ticket=ticket, body=notices.HELLO())
    Ticket.objects.update(language=MADE_UP)
    ticket.refresh_from_db()
    desk.post_ai_message(ticket=ticket, body=[notices.BACK_TO(title="[a](/b)"), ADVICE])

    in_portal = strip_tags(signed_in(customer).get(f"/tickets/{ticket.pk}/").text)
    in_desk = strip_tags(signed_in(staff).get(ticket.get_absolute_url()).text)
    _, early, late = api(customer).get(f"/api/tickets/{ticket.pk}/messages").json()["results"]

    hello = "Hello! What can I help you with?"
    assert widened(hello) in in_portal and f"{widened('Back to')} “[a](/b)”" in in_portal
    assert hello in in_desk and f"Back to “[a](/b)”.\n{ADVICE}" in in_desk
    assert (early["body"], early["parts"]) == (hello, [{"text": hello, "kind": "hello", "values": {}}])
    assert [(part["kind"], part["values"]) for part in late["parts"]] == [
        ("back_to", {"title": "[a](/b)"}),
        (None, {}),
    ]


@pytest.mark.parametrize(
    "stored", [{"kind": "from_the_future"}, {"kind": "back_to", "values": {"name": "x"}}]
)
def test_a_notice_that_this_version_cannot_word_is_shown_as_it_was_sent(stored):
    message = Message(body="As sent.", parts=[{"text": "As sent.", "values": {}} | stored])

    assert message.as_html(MADE_UP).strip() == "<p>As sent.</p>"


def test_a_verdict_that_an_older_version_left_unsaid_is_still_dropped(claude, ticket, sync):
    sync.add_check()
    claude.script(says())
    work()
    Session.objects.update(
        memory=session_of(ticket).memory
        | {"preface": [{"text": str(notices.CHECK_FAILED()), "must_be_said": True}]}
    )
    sync.state = "healthy"
    claude.script(says(reading="fixed"))
    reply(ticket, "直りました。")

    assert told(ticket) == ["resolved_proven"]


def test_every_kind_is_marked_for_translation():
    numbers = dict.fromkeys(["days", "duration", "limit", "number"], 2)
    texts = dict.fromkeys(["action", "link", "query", "refusal", "title"], "?")
    for kind in KINDS.values():
        assert not re.search("[A-Za-z]", kind(**numbers, **texts).in_language(MADE_UP)), kind.name
