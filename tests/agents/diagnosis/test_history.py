"""The date, the customer's earlier tickets and the middle of a long thread."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from agents.chats import actions as chats
from agents.chats.helpdesk.specialists import WriteDraftTask
from agents.diagnosis.pending import answer_step
from agents.grounding.conversation import PromptMessage
from agents.grounding.digest import digest
from agents.models import Suggestion
from tests.agents.chats.chatting import SOLVE, choose
from tests.agents.drafting import REPLY, press, set_mode
from tests.agents.driving import handed_off, proposal, reply, said_by_ai, session_of, work, write
from tests.agents.fixing import using
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import sections
from tickets import actions
from tickets.models import Channel, Ticket

STAFF_ADVICE = "Sign out of the app and delete its cache folder."


@pytest.fixture
def closed(claude, ticket, staff):
    """The AI and then staff have given advice on it."""
    claude.script(proposal())
    work()
    actions.add_note(ticket=ticket, actor=staff, body="A note: MARKED.")
    actions.reply(ticket=ticket, actor=staff, body=STAFF_ADVICE)
    actions.close(ticket=ticket, actor=staff)
    return ticket


def follow_up(ticket, body="It is back.", channel=Channel.PORTAL):
    return actions.write_as_customer(ticket=ticket, actor=ticket.requester, body=body, channel=channel).ticket


def another(ticket, **fields):
    return TicketFactory(product=ticket.product, actor=ticket.requester, **fields)


def last_prompt(claude):
    return json.dumps(sections(claude.requests[-1]), ensure_ascii=False)


def test_dates_are_the_desks_and_stay_out_of_the_cached_part(claude, ticket, settings):
    settings.TIME_ZONE = "Pacific/Auckland"
    ticket.messages.update(created_at=datetime(2024, 2, 28, 20, 5, tzinfo=UTC))
    claude.script(proposal())
    work()

    sent, today = sections(claude.requests[0]), f"{timezone.localdate():%A %Y-%m-%d}"
    assert sent["untrusted_ticket_data"]["conversation"][0]["date"] == "Thursday 2024-02-29, 09:05"
    assert sent["today"]["date"].startswith(today) and sent["today"]["time_zone"] == "Pacific/Auckland"
    assert today not in json.dumps(claude.requests[0]["system"])


def test_a_follow_up_sees_its_own_customers_public_messages_only(claude, closed, staff):
    TicketFactory(product=closed.product, body="Another customer: MARKED.").sessions.all().delete()
    TicketFactory(actor=closed.requester, body="Another product: MARKED.").sessions.all().delete()
    another(closed, body="Long ago: MARKED.").sessions.all().delete()
    Ticket.objects.update(updated_at=timezone.now() - timedelta(days=400))
    another(closed, subject="Invoice", body="My password is hunter2!x").sessions.all().delete()
    follow_up(closed)
    claude.script(proposal(confidence=0.5))
    work()

    followed, recent = sections(claude.requests[-1])["untrusted_earlier_tickets"]
    assert [line.split(": ", 1)[1] for line in followed["messages"][1:]] == [REPLY, STAFF_ADVICE]
    assert (followed["followed_up_now"], recent["subject"]) == (True, "Invoice")
    assert "MARKED" not in last_prompt(claude) and "hunter2" not in last_prompt(claude)


def test_staff_who_write_as_customers_get_only_their_own(claude, closed, staff):
    TicketFactory(product=closed.product, actor=staff, body="Mine.").sessions.all().delete()
    TicketFactory(product=closed.product, actor=staff)
    claude.script(proposal())
    work()
    assert "Mine." in last_prompt(claude) and STAFF_ADVICE not in last_prompt(claude)


def test_a_mail_gets_no_history_and_still_not_the_failed_advice(claude, closed):
    again = follow_up(closed, channel=Channel.MAIL)
    claude.script(proposal())
    work()
    assert STAFF_ADVICE not in last_prompt(claude)
    assert (handed_off(again), said_by_ai(again)) == ("solutions_exhausted", [])


def test_a_forged_mail_cannot_speak_in_a_confirmed_ticket(claude, article, customer, staff):
    forged = TicketFactory(
        product=article.product, actor=customer, channel=Channel.MAIL, subject="MARKED", body="MARKED"
    )
    actions.reply(ticket=forged, actor=staff, body=STAFF_ADVICE)
    another(forged)
    claude.script(proposal())
    work()
    assert STAFF_ADVICE in last_prompt(claude) and "MARKED" not in last_prompt(claude)


def test_history_is_bounded(claude, closed, staff):
    for number in range(8):
        other = another(closed, body=f"Trouble {number}. " + "More words here. " * 2000)
        actions.reply(ticket=other, actor=staff, body=f"Try {number}. " + "x" * 20_000)
    follow_up(closed)
    claude.script(proposal(confidence=0.5))
    work()

    history = json.dumps(sections(claude.requests[-1])["untrusted_earlier_tickets"])
    assert len(history) < 10_000 and STAFF_ADVICE in history and "Try 7" in history


@pytest.mark.parametrize(
    "advice", [REPLY, "Please open the tray menu and choose **Resume**!", "Delete the app's cache folder."]
)
@pytest.mark.parametrize("body", ["It is back.", "Es geht schon wieder nicht."])
def test_advice_that_failed_goes_to_staff_instead(claude, closed, advice, body):
    again = follow_up(closed, body)
    claude.script(proposal(reply=advice))
    work()
    assert (handed_off(again), said_by_ai(again)) == ("solutions_exhausted", [])
    assert f"#{closed.pk}" in session_of(again).escalation.detail


def test_nor_is_it_given_as_a_runbooks_step(claude, closed, sync):
    sync.add_runbook([{"id": "cache", "say": STAFF_ADVICE}])
    again = follow_up(closed)
    claude.script(proposal())
    work()
    assert (handed_off(again), said_by_ai(again)) == ("solutions_exhausted", [])


def test_nor_is_it_drafted(claude, closed):
    set_mode(closed.product, "draft")
    again = follow_up(closed)
    claude.script(proposal())
    work()
    assert session_of(again).escalation.reason == "solutions_exhausted"
    assert not Suggestion.objects.exists()


def test_a_fix_that_a_check_proved_is_given_again_on_a_new_ticket(proven, claude, ticket, sync):
    sync.state = "paused"
    again = another(ticket, body="It is back.")
    claude.script(proposal())
    work()
    answer_step(ticket=again, actor=again.requester, step_id="icon", label="yes", channel="portal")
    work()
    assert said_by_ai(again)[-1] == "Choose *Resume*."


def test_what_staff_ruled_out_is_not_advised(claude, ticket, staff):
    actions.reply(ticket=ticket, actor=staff, body="Resuming is no use on your model; reinstall the app.")
    actions.close(ticket=ticket, actor=staff)
    again = follow_up(ticket)
    claude.script(proposal())
    work()
    assert (handed_off(again), said_by_ai(again)) == ("solutions_exhausted", [])


def test_other_advice_is_given(claude, closed):
    again, advice = follow_up(closed), "Since Resume did not last, check that battery saver is switched off."
    claude.script(proposal(reply=advice))
    work()
    assert said_by_ai(again) == [advice]


@pytest.mark.parametrize(
    "body",
    ["How do I resume syncing again?", "Can I still resume syncing?", "The icon on my other laptop is grey."],
)
def test_a_repeated_question_gets_its_answer_again(claude, closed, body):
    again = another(closed, body=body)
    claude.script(proposal())
    work()
    assert said_by_ai(again) == [REPLY]


UPDATE, RESTART = "The update will not install", "Restart the computer and run the update again."
INVOICE, DOWNLOAD = "I need my March invoice", "Open Billing and choose Download."
CAUSE = "A damaged or partial download can stop the installer before it has finished."


@pytest.fixture
def is_sent(claude, product, customer, staff):
    """Whether advice reaches a customer who was given other advice, or the same, on a closed ticket."""

    def advise(text):
        cited = [{"article_key": "help", "quote": text}]
        claude.otherwise = proposal(problem_type="help", citations=cited, reply=text)
        work()

    def play(problem, given, written, advice, *, then="", is_new=False):
        ArticleFactory(product=product, key="help", title=f"{problem} {written}", body=f"{given}\n\n{advice}")
        first = TicketFactory(product=product, actor=customer, subject=problem, body=problem)
        advise(given)
        if then == "solved":
            actions.mark_solved(ticket=first, actor=customer)
        elif then:
            write(first, then)
        actions.close(ticket=first, actor=staff)
        second = another(first, subject=written, body=written) if is_new else follow_up(first, written)
        advise(advice)
        return said_by_ai(second) == [advice]

    return play


@pytest.mark.parametrize(
    ("written", "is_new", "sent"),
    [
        ("Thanks. Now the April invoice too.", False, True),
        ("Danke! Wo finde ich die Rechnung für April?", False, True),
        ("Hello again! I still need the April invoice.", True, True),
        ("That failed again. What is wrong?", False, False),
    ],
)
def test_the_answer_to_a_question_fails_only_if_the_customer_says_so(is_sent, written, is_new, sent):
    assert is_sent(INVOICE, DOWNLOAD, written, DOWNLOAD, is_new=is_new) == sent


@pytest.mark.parametrize(
    ("written", "sent"), [("My colleague cannot update either.", True), ("It has stopped again.", False)]
)
def test_a_fix_that_worked_is_given_again_unless_it_did_not_last(is_sent, written, sent):
    assert is_sent(UPDATE, RESTART, written, RESTART, then="solved") == sent


def test_what_failed_for_one_problem_may_fix_another(is_sent):
    written, then = "The printer is still offline.", "That did not help."
    assert is_sent(UPDATE, RESTART, written, "Restart the computer.", then=then, is_new=True)


@pytest.mark.parametrize(
    ("advice", "then"),
    [
        (f"{CAUSE} Use the offline package instead.", ""),
        ("Switch off the VPN while you patch.", "Patching still does not work."),
    ],
)
def test_a_new_step_is_no_repeat(is_sent, advice, then):
    assert is_sent(UPDATE, f"{CAUSE} {RESTART}", "It is back.", advice, then=then)


GERMAN = "Meine Dateien werden nicht mehr synchronisiert."
FORTSETZEN = "Klicken Sie auf das Symbol neben der Uhr und wählen Sie dann Fortsetzen."
JAPANESE, SAIKAI = "ファイルが同期されません", "時計の横のアイコンをクリックして、再開を選択してください。"
IN_THE_MENU = "時計の横のアイコンをクリックし、{}を選択してください。終わりましたらお知らせください。"


@pytest.mark.parametrize(
    ("problem", "given", "advice", "sent"),
    [
        (GERMAN, FORTSETZEN, FORTSETZEN.replace("Fortsetzen", "Neu verknüpfen"), True),
        (GERMAN, FORTSETZEN, "Wählen Sie Fortsetzen.", False),
        (JAPANESE, SAIKAI, SAIKAI.replace("再開", "終了"), True),
        (JAPANESE, IN_THE_MENU.format("Relink"), IN_THE_MENU.format("Resume"), True),
        (JAPANESE, SAIKAI, SAIKAI, False),
    ],
)
def test_another_languages_common_words_make_no_repeat(is_sent, problem, given, advice, sent):
    assert is_sent(problem, given, problem, advice) == sent


def test_a_problem_is_back_in_any_language(claude, is_sent):
    written = "Das Problem ist leider wieder da."
    claude.in_english = {written: "The problem is back."}
    assert not is_sent(GERMAN, FORTSETZEN, written, FORTSETZEN, then="solved", is_new=True)


def test_advice_that_the_customer_said_was_no_help_is_not_given_on_a_new_ticket(claude, ticket):
    claude.script(proposal(), proposal(reading="not_helped", reply=""), proposal())
    work()
    reply(ticket, "Hat leider nichts gebracht.")
    again = another(ticket)
    work()
    assert handed_off(again) == "solutions_exhausted"


def test_a_new_ticket_that_only_says_it_is_back_finds_the_article(claude, closed, settings):
    for topic in ("Back up photos", "Go back a version", "Pay", "Get money back", "Print", "Back button"):
        ArticleFactory(product=closed.product, title=topic, body=f"{topic} from the start page.")
    again = another(closed, subject="It is back", body="It is back, same as before.")
    settings.REASONER = "local"
    work()
    assert session_of(again).diagnoses.first().retrieved[0] == "sync_paused"


def test_the_local_reasoner_does_not_repeat_itself(ticket, staff, settings):
    settings.REASONER = "local"
    write(ticket, "A grey tray icon, and files have stopped syncing.")
    work()
    assert "choose Resume" in said_by_ai(ticket)[0]
    actions.close(ticket=ticket, actor=staff)
    again = follow_up(ticket, "It is back. A grey tray icon, and files have stopped syncing.")
    work()
    assert (handed_off(again), said_by_ai(again)) == ("solutions_exhausted", [])


def test_a_chat_knows_the_date_and_the_earlier_ticket(claude, closed):
    chat = chats.start(actor=closed.requester, product=closed.product, question="It is back.")
    claude.script(SOLVE, choose("abort"))
    work()
    assert STAFF_ADVICE in last_prompt(claude) and str(timezone.localdate()) in last_prompt(claude)
    assert not chat.steps.filter(kind="solution").exists()


def test_what_was_tried_stays_in_a_long_thread(claude, ticket, staff, sync, signed_in):
    sync.add_relink("low")
    claude.script(using(), proposal())
    work()
    actions.reply(ticket=ticket, actor=staff, body=STAFF_ADVICE)
    write(ticket, "Some background. " * 300 + "I already swapped the router. " + "And so on. " * 300)
    write(ticket, "Das Kabel habe ich schon getauscht.")
    ticket.messages.bulk_create(
        ticket.messages.model(ticket=ticket, author_role=role, body=f"Any news on day {day}? " * 20)
        for day in range(200)
        for role in ("customer", "staff")
    )
    claude.otherwise = proposal()
    press(signed_in(staff), ticket, "draft")
    work()

    sent = last_prompt(claude)
    assert all(each in sent for each in (STAFF_ADVICE, "swapped the router", "Kabel"))
    assert sections(claude.requests[-1])["untrusted_earlier_tool_calls"][0].startswith("relink ")
    assert len(sent) < 30_000


def test_a_long_chat_keeps_it_too():
    said = [PromptMessage("customer", f"Hello {number}", False) for number in range(60)]
    said[5] = PromptMessage("ai", REPLY, False, is_advice=True)
    assert REPLY in repr(WriteDraftTask(said).sections())


def test_a_cut_never_leaves_half_a_secret():
    said = [PromptMessage("customer", "x " * 50 + "sk-ant-api03-abcdefghijklmnop " + "y " * 500, False)]
    assert "sk-ant" not in digest(said, room=150)[0]
