"""A step that accepts an earlier answer is not asked if code finds the customer's words for it."""

import pytest

from agents import audit
from agents.chats import actions as chats
from agents.diagnosis import earlier_answers
from agents.diagnosis.notices import STILL_HAPPENING
from agents.grounding.conversation import PromptMessage
from agents.grounding.own_words import find_own_words
from agents.models import Chat, Session, StepRecord
from tests.agents.driving import reply, said_by_ai, session_of, work
from tests.agents.fixing import ACCEPTING, MARKUP, RELINK_STEP, STEPS, answering, last_call, press, steps_of
from tests.factories import TicketFactory
from tests.scripted_api import sections
from tickets import actions

GREY = "The tray icon has been grey since this morning."
SYSTEM = {"id": "system", "ask": "Which system do you use?", "answers": ["Windows", "Mac"]}
VERSION = {"id": "version", "ask": "Which version do you have?"}


def accepting(*steps):
    return [step | {"accept_earlier_answer": True} for step in steps]


def test_the_step_records_the_words_and_is_not_asked(claude, ticket, sync, staff, signed_in):
    sync.add_runbook(ACCEPTING)
    claude.script(answering((1, "tray icon has been GREY", "Yes")))
    work()

    [shown] = sections(claude.requests[0])["runbook_questions"]
    assert (shown["number"], shown["text"], shown["answers"]) == (1, "Is the icon grey?", ["yes", "no"])
    assert (said_by_ai(ticket), len(claude.requests)) == (["Choose *Resume*."], 1)
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "waiting")]
    actions.take(ticket=ticket, actor=staff)
    assert session_of(ticket).escalation.summary["steps"][0]["quote"] == GREY
    assert f'<q dir="auto">{GREY}</q>' in signed_in(staff).get(f"/desk/tickets/{ticket.pk}/").text
    assert audit.violations() == []


def test_the_words_are_shown_as_text_and_are_in_the_api(claude, article, sync, staff, signed_in, api):
    sync.add_runbook(ACCEPTING)
    words = f"The tray icon is grey {MARKUP}"
    ticket = TicketFactory(product=article.product, body=words)
    claude.script(answering((1, "The tray icon is grey", "yes")))
    work()
    assert "<img src=x" not in signed_in(staff).get(f"/desk/tickets/{ticket.pk}/").text
    steps = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()["steps"]
    assert [step["quote"] for step in steps] == [words, ""]


@pytest.mark.parametrize(
    ("steps", "given"),
    [
        (STEPS, (1, GREY, "yes")),
        (ACCEPTING, (1, "The icon is as grey as can be.", "yes")),
        (ACCEPTING, (1, "A grey tray icon means that syncing is paused.", "yes")),
        (ACCEPTING, (1, "grey", "yes")),
        (ACCEPTING, (1, "", "yes")),
        (ACCEPTING, (1, GREY, "restart")),
        (ACCEPTING, (1, GREY, "")),
        (ACCEPTING, (0, GREY, "yes")),
        (ACCEPTING, (2, GREY, "yes")),
    ],
)
def test_an_answer_that_code_cannot_back_is_asked_for(claude, ticket, sync, steps, given):
    sync.add_runbook(steps)
    claude.script(answering(given))
    work()
    assert (said_by_ai(ticket), steps_of(ticket)) == (["Is the icon grey?"], [("icon", "waiting")])
    assert ("runbook_questions" in sections(claude.requests[0])) == (steps is ACCEPTING)


def test_one_message_answers_several_steps_up_to_a_tool(claude, article, sync):
    sync.add_check()
    sync.add_relink("medium")
    sync.add_runbook([*accepting(SYSTEM, VERSION), RELINK_STEP])
    body = "Syncing stopped on my Mac. I have version 4.2 of the tray app."
    ticket = TicketFactory(product=article.product, body=body)
    claude.script(answering((2, "I have version 4.2", "4.2"), (1, "Syncing stopped on my Mac.", "mac")))
    work()
    assert steps_of(ticket) == [("system", "Mac"), ("version", "answered"), ("relink", "waiting")]
    assert (last_call().status, audit.violations()) == ("awaiting_consent", [])


def test_an_answer_waits_behind_a_step_that_must_be_asked(claude, ticket, sync):
    sync.add_runbook([SYSTEM, *ACCEPTING])
    claude.script(answering((1, GREY, "yes")))
    work()
    assert steps_of(ticket) == [("system", "waiting")]
    press(ticket, "system", "Mac")
    assert steps_of(ticket) == [("system", "Mac"), ("icon", "yes"), ("resume", "waiting")]


def test_a_later_diagnosis_replaces_what_an_earlier_one_found(claude, ticket, sync):
    sync.add_runbook([SYSTEM, *ACCEPTING])
    correction = answering((1, "the icon is blue after all", "no"), reading="answer", step_answer="Mac")
    claude.script(answering((1, GREY, "yes")), correction)
    work()
    reply(ticket, "Mac. Sorry, the icon is blue after all.")
    assert steps_of(ticket) == [("system", "Mac"), ("icon", "no"), ("restart", "waiting")]


def test_an_answer_is_not_used_for_a_version_that_the_model_did_not_see(claude, ticket, sync, monkeypatch):
    sync.add_runbook(ACCEPTING)
    read = earlier_answers.verified

    def edit_meanwhile(*given):
        sync.add_runbook([ACCEPTING[0] | {"ask": "Is it red?"}, *STEPS[1:]])
        return read(*given)

    monkeypatch.setattr(earlier_answers, "verified", edit_meanwhile)
    claude.script(answering((1, GREY, "yes")))
    work()
    assert said_by_ai(ticket) == ["Is it red?"]


def test_no_step_is_answered_while_the_check_passes(claude, ticket, sync):
    sync.add_check()
    sync.add_runbook(ACCEPTING)
    sync.state = "healthy"
    claude.script(answering((1, GREY, "yes")))
    work()
    assert (steps_of(ticket), said_by_ai(ticket)[0].endswith(str(STILL_HAPPENING()))) == ([], True)


@pytest.mark.parametrize("is_a_follow_up", [False, True])
def test_the_subject_counts_unless_it_is_inherited(claude, article, sync, is_a_follow_up):
    sync.add_runbook(ACCEPTING)
    ticket = TicketFactory(product=article.product, subject="Grey tray icon", body="Syncing is paused.")
    if is_a_follow_up:
        type(ticket).objects.filter(pk=ticket.pk).update(follows=ticket)
    claude.script(answering((1, "Grey tray icon", "yes")))
    work()
    assert steps_of(ticket)[0] == ("icon", "waiting" if is_a_follow_up else "yes")


def test_a_note_or_a_reply_from_staff_is_no_answer(claude, ticket, sync, staff):
    sync.add_runbook(ACCEPTING)
    actions.reply(ticket=ticket, actor=staff, body="I expect that your icon is blue.")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(answering((1, "your icon is blue", "no")))
    work()
    assert steps_of(ticket) == [("icon", "waiting")]


@pytest.mark.parametrize(
    ("written", "quote", "found"),
    [
        ("Hi. I doubt that the icon is grey. Bye.", "the icon is grey", "I doubt that the icon is grey."),
        ("I do not think\nthe icon is grey", "the icon is grey", "I do not think the icon is grey"),
        ("It is grey. Help!", "it is grey", "It is grey."),
        ("I looked at the icon. It is grey.", "the icon. It is grey", "I looked at the icon. It is grey."),
        ("同步停止了。图标是灰色的。", "图标是灰色的", "图标是灰色的。"),
        ("the icon is grey " + "and so on " * 60, "the icon is grey", "the icon is grey"),
        ("> My icon is grey too\nWhat now?", "My icon is grey too", ""),
        ("The icon is\n> not\ngrey today", "The icon is grey today", ""),
        ("You wrote this. Is the icon grey? I cannot tell.", "Is the icon grey?", ""),
        ("Yes", "Yes", ""),
        ("Yes, it is.", "Yes, it is.", ""),
        ("No, I don't think so, thanks!", "No, I don't think so, thanks!", ""),
        ("Ja, das stimmt.", "Ja, das stimmt.", ""),
        ("はい、そうです。", "はい、そうです。", ""),
        ("Não, obrigado.", "Não, obrigado.", ""),
        ("Yes, I restarted it.", "Yes", ""),
        ("It is unsupported on Linux", "supported on Linux", ""),
    ],
)
def test_only_the_customers_own_words_are_found(written, quote, found):
    conversation = [PromptMessage("ai", "Hello.\n\nIs the icon grey?"), PromptMessage("customer", written)]
    assert find_own_words(quote, conversation) == found


@pytest.mark.parametrize("is_linked_later", [False, True])
def test_the_chat_that_the_ticket_was_filed_from_counts(claude, ticket, sync, is_linked_later):
    sync.add_runbook(ACCEPTING)
    chat = chats.start(actor=ticket.requester, product=ticket.product, question="My icon looks blue.")
    Chat.objects.update(ticket=ticket, outcome="linked" if is_linked_later else "filed")
    Session.objects.filter(pk=chat.session_id).update(due_at=None)
    claude.script(answering((1, "My icon looks blue.", "no")))
    work()
    assert (steps_of(ticket)[0], audit.violations()) == (("icon", "waiting" if is_linked_later else "no"), [])


def test_a_chat_button_is_not_the_customers_words():
    pressed = PromptMessage("customer", "That did not help", is_press=True)
    assert find_own_words(pressed.text, [pressed]) == ""


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("The tray icon has turned grey, and nothing I save is uploaded.", "yes"),
        ("There is a gray icon.", "yes"),
        ("The icon isn't grey.", "no"),
        ("The icon is grey. Sorry, the icon is not grey.", "no"),
        ("Is the icon meant to be grey?", "waiting"),
        ("I am not sure if the icon is grey.", "waiting"),
        ("The icon was grey yesterday.", "waiting"),
        ("The icon is in the tray.", "waiting"),
        ("My laptop is grey.", "waiting"),
    ],
)
def test_the_local_reasoner_finds_a_plain_answer(article, sync, said, answer):
    sync.add_runbook(ACCEPTING)
    body = f"Syncing is paused, and I want to resume it from the tray menu. {said}"
    ticket = TicketFactory(product=article.product, body=body)
    work()
    assert steps_of(ticket)[0] == ("icon", answer)


def test_the_local_reasoner_finds_a_named_answer(article, sync):
    sync.add_runbook([*accepting(SYSTEM), STEPS[1]])
    body = "Syncing is paused, with a grey tray icon. My system is Windows."
    TicketFactory(product=article.product, body=body)
    work()
    assert StepRecord.objects.values_list("answer", "quote")[0] == ("Windows", "My system is Windows.")
