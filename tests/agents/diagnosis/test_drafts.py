"""“Draft a reply”, and what staff do with the draft."""

import json

import pytest

from agents import audit
from agents.grounding.notices import WHICH_ONE
from agents.models import Session, Suggestion
from agents.runner import Turn
from support.errors import Forbidden
from tests.agents.drafting import REPLY, heard_by_customer, page, press, set_mode, suggestion_of
from tests.agents.driving import QUOTE, proposal, session_of, work, write
from tests.agents.fixing import MARKUP
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import error, sections
from tickets import actions, extensions

SOURCES = [{"key": "sync_paused", "title": "Files have stopped syncing", "quote": QUOTE}]


@pytest.fixture(autouse=True)
def _the_audit_stays_clean(db):
    yield
    assert audit.violations() == []


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


@pytest.fixture
def ticket(article, customer, staff):
    return TicketFactory(product=article.product, actor=staff, caller_email=customer.email)


@pytest.fixture
def draft(claude, desk, ticket):
    claude.script(proposal())
    press(desk, ticket, "draft")
    work()
    return suggestion_of(ticket)


def test_a_worker_drafts_and_the_open_page_gets_it_without_its_reply_box(claude, desk, ticket):
    assert "Draft a reply" in page(desk, ticket)
    press(desk, ticket, "draft")
    asked = press(desk, ticket, "draft", body="Half a thought")
    assert "is drafting a reply" in asked.text and "Half a thought" in asked.text
    assert (claude.requests, ticket.sessions.count()) == ([], 1)

    claude.script(proposal(reply=f"{REPLY} <script>alert(1)</script>"))
    work()

    update = desk.get(ticket.get_absolute_url(), {"version": asked.context["version"]}).text
    assert all(text in update for text in (REPLY, QUOTE, "90% · High band", "Send as it is"))
    assert "<textarea" not in update and "<script>" not in update and "is drafting" not in update


def test_the_customer_sees_nothing_of_it(claude, desk, signed_in, api, customer, ticket):
    portal, url = signed_in(customer), f"/tickets/{ticket.pk}/"

    def seen():
        return portal.get(url).context["version"], api(customer).get(f"/api/tickets/{ticket.pk}").json()

    before = seen()
    press(desk, ticket, "draft")
    assert seen() == before and "is working" not in portal.get(url).text
    claude.script(proposal())
    work()
    assert seen() == before and REPLY not in portal.get(url).text
    assert heard_by_customer(ticket) == []

    number = suggestion_of(ticket).pk
    for action in ("draft", f"send-draft:{number}", f"discard-draft:{number}"):
        with pytest.raises(Forbidden):
            extensions.press(action, ticket=ticket, actor=customer)
    assert REPLY not in portal.post(url, {"action": f"edit-draft:{number}"}, follow=True).text
    assert suggestion_of(ticket).is_pending


def test_the_prompt_holds_no_note_staff_article_or_secret(claude, desk, ticket, staff):
    ArticleFactory(product=ticket.product, audience="staff", body="Syncing is paused for STAFFONLY reasons.")
    actions.reply(ticket=ticket, actor=staff, body="Which laptop?")
    actions.add_note(ticket=ticket, actor=staff, body="PRIVATE remark")
    write(ticket, "The old one. My password is hunter2secret")
    claude.script(proposal())
    press(desk, ticket, "draft")
    work()

    assert not any(word in json.dumps(claude.requests) for word in ("STAFFONLY", "PRIVATE", "hunter2secret"))
    told = sections(claude.requests[0])
    assert [each["new"] for each in told["untrusted_ticket_data"]["conversation"]] == [False, False, True]
    assert told["desk_state"]["drafting_for_staff"]


def test_sent_as_it_is_it_is_the_staff_members_message_and_goes_once(draft, desk, ticket, staff, signed_in):
    press(desk, ticket, f"send-draft:{draft.pk}")
    again = press(desk, ticket, f"send-draft:{draft.pk}", body="Typed")

    [sent] = heard_by_customer(ticket)
    assert (sent.author, sent.author_role, sent.body, sent.citations) == (staff, "staff", REPLY, SOURCES)
    draft.refresh_from_db()
    assert (draft.outcome, draft.decided_by, draft.message) == ("sent", staff, sent)
    assert again.status_code == 409 and "Typed" in again.text
    assert QUOTE in signed_in(ticket.requester).get(f"/tickets/{ticket.pk}/").text


@pytest.mark.parametrize(("body", "outcome"), [(f"Hello!\r\n{REPLY}", "edited"), (f" {REPLY}\r\n", "sent")])
def test_the_text_that_is_sent_says_whether_it_was_edited(draft, desk, ticket, body, outcome):
    editing = press(desk, ticket, f"edit-draft:{draft.pk}", body="Hello!")
    assert editing.context["draft"]["body"] == f"Hello!\n\n{REPLY}"
    press(desk, ticket, "take", body=body)
    press(desk, ticket, "reply", body=body)

    draft.refresh_from_db()
    assert (draft.outcome, draft.message.citations) == (outcome, SOURCES)


def test_editing_never_turns_a_note_into_a_reply(draft, desk, ticket):
    refused = press(desk, ticket, f"edit-draft:{draft.pk}", body="A rude customer", mode="note")

    assert refused.status_code == 400
    assert (refused.context["draft"]["body"], refused.context["draft"]["mode"]) == ("A rude customer", "note")
    assert suggestion_of(ticket).editor is None


def test_a_colleague_sees_who_is_editing_and_their_own_reply_has_no_sources(
    draft, desk, ticket, signed_in, teammate
):
    press(desk, ticket, f"edit-draft:{draft.pk}")
    assert "Sam is editing this" in page(signed_in(teammate), ticket)

    assert actions.reply(ticket=ticket, actor=teammate, body="I will call you.").citations == []
    assert suggestion_of(ticket).outcome == "unused"


def test_discarding_is_recorded(draft, desk, ticket, staff):
    after = press(desk, ticket, f"discard-draft:{draft.pk}").text

    draft.refresh_from_db()
    assert (draft.outcome, draft.decided_by, heard_by_customer(ticket)) == ("discarded", staff, [])
    assert "Sam discarded" in after and "Draft a reply" in after and "Send as it is" not in after


def test_a_draft_is_decided_only_on_its_own_ticket(draft, desk, staff, product):
    other = TicketFactory(product=product, actor=staff, caller_email="caller@example.com")
    assert press(desk, other, f"send-draft:{draft.pk}").status_code == 409
    assert press(desk, other, "send-draft:x").status_code == 400
    assert heard_by_customer(other) == []


def test_an_overtaken_draft_says_so_and_is_not_sent_unread(draft, claude, desk, ticket):
    write(ticket, "It is the work laptop.")

    refused = press(desk, ticket, f"send-draft:{draft.pk}")
    assert refused.status_code == 409 and "it does not answer that message" in refused.text
    assert "Send as it is" not in refused.text and heard_by_customer(ticket) == []

    claude.script(proposal(reply="On the work laptop, choose Resume."))
    press(desk, ticket, "draft")
    work()
    assert list(Suggestion.objects.values_list("outcome", flat=True)) == ["unused", "pending"]
    assert "Send as it is" in page(desk, ticket)


def test_a_withdrawn_article_is_not_quoted_to_the_customer(draft, desk, ticket, article):
    article.audience = "staff"
    article.save()

    assert "no longer public" in press(desk, ticket, f"send-draft:{draft.pk}").text
    press(desk, ticket, f"edit-draft:{draft.pk}")
    press(desk, ticket, "reply", body="Try Resume.")
    assert [message.citations for message in heard_by_customer(ticket)] == [[]]


def test_the_middle_band_suggests_its_question(claude, desk, ticket):
    claude.script(proposal(confidence=0.6))
    press(desk, ticket, "draft")
    work()

    assert (suggestion_of(ticket).body, suggestion_of(ticket).citations) == (proposal()["question"], [])
    assert "Suggested question" in page(desk, ticket)


def test_staff_are_told_why_there_is_nothing_to_suggest(claude, desk, ticket, staff):
    said = actions.reply(ticket=ticket, actor=staff, body="Restart it.")
    for answers, why in [
        ([proposal(confidence=0.1)], "No article seems to fit"),
        ([proposal(reply=MARKUP)] * 2, "evil.example is in no cited article"),
        ([proposal(reply="Restart it!")], "that the customer has not been told"),
        ([error(400, text="No such thing.")], "The model is unavailable. Anthropic answered 400"),
        (["not JSON"], "does not fit its schema"),
    ]:
        claude.script(*answers)
        press(desk, ticket, "draft")
        work()
        assert why in page(desk, ticket).partition("has no reply to suggest")[2].partition("Try again")[0]

    ticket.refresh_from_db()
    assert (ticket.status, ticket.handoff_reason) == ("waiting", "opened_by_staff")
    assert heard_by_customer(ticket) == [said] and not Suggestion.objects.exists()
    assert "has no reply to suggest" not in press(desk, ticket, "reply", body="I will look.").text


def test_a_request_that_cannot_start_is_refused_with_its_cause(draft, desk, ticket, settings, product):
    with_ai = TicketFactory(product=product)
    assert "Take it first" in press(desk, with_ai, "draft").text
    set_mode(product, "off")
    assert "The AI is off for Sync" in press(desk, ticket, "draft").text
    settings.HELPDESK_AGENT_KILL_SWITCH = True
    assert press(desk, ticket, "draft").status_code == 503
    assert ticket.sessions.count() == 1 and suggestion_of(ticket).is_pending


def test_taking_assigning_and_asking_for_a_person_keep_the_draft(claude, desk, ticket, staff, teammate):
    press(desk, ticket, "draft")
    actions.take(ticket=ticket, actor=staff)
    actions.assign(ticket=ticket, actor=staff, assignee=teammate)
    actions.request_person(ticket=ticket, actor=ticket.requester)
    write(ticket, "A human, please")
    claude.script(proposal(wants_person=True))
    work()

    assert "Send as it is" in page(desk, ticket) and heard_by_customer(ticket) == []


@pytest.mark.parametrize("action", ["reply", "resolve", "close:0", "hand-back"])
def test_moving_on_ends_a_draft_whether_ready_or_under_way(draft, desk, ticket, staff, action):
    other = TicketFactory(product=ticket.product, actor=staff, caller_email="caller@example.com")
    press(desk, other, "draft")
    drafting = session_of(other)

    for each in (ticket, other):
        assert press(desk, each, action, body="My own words").status_code == 200

    drafting.refresh_from_db()
    assert (drafting.status, suggestion_of(ticket).outcome) == ("cancelled", "unused")
    agents_at_work = list(Session.objects.active().values_list("agent", flat=True))
    assert agents_at_work == (["diagnosis"] * 2 if action == "hand-back" else [])


def test_what_is_written_during_the_model_call_counts(claude, desk, ticket, staff, monkeypatch):
    ask = Turn.ask
    meanwhile = [
        lambda: write(ticket, "It is the work laptop."),
        lambda: actions.reply(ticket=ticket, actor=staff, body="I have this."),
    ]

    def ask_slowly(turn, task):
        answer = ask(turn, task)
        meanwhile.pop(0)()
        return answer

    monkeypatch.setattr(Turn, "ask", ask_slowly)
    claude.script(proposal(), proposal())
    press(desk, ticket, "draft")
    work()

    assert ["work laptop" in json.dumps(request) for request in claude.requests] == [False, True]
    assert session_of(ticket).status == "cancelled" and not Suggestion.objects.exists()


def test_the_hand_off_stays_in_view_beside_a_draft(
    claude, desk, product, article, api, staff, django_assert_max_num_queries
):
    ticket = TicketFactory(product=product)
    claude.script(proposal(confidence=0.1), proposal(), proposal())
    for _ in range(2):
        work()
        press(desk, ticket, "draft")
    work()

    with django_assert_max_num_queries(15):
        in_view, _, folded = page(desk, ticket).partition("Earlier AI draft")
    assert "What to do next" in in_view and "Send as it is" in in_view and "Not used" in folded

    def session(**query):
        return api(staff).get(f"/api/tickets/{ticket.pk}/session", query).json()

    assert (session()["escalation"]["reason"], session()["suggestion"]["body"]) == ("drafted", REPLY)
    assert session(agent="diagnosis")["escalation"]["reason"] == "low_confidence"
    assert session(agent="diagnosis")["suggestion"] is None


def test_the_local_reasoner_reads_the_answer_to_a_question_that_staff_sent(settings, desk, ticket, staff):
    settings.REASONER = "local"
    ArticleFactory(product=ticket.product, key="slow", title="Syncing is slow", body="Lift the speed limit.")
    question = f"{WHICH_ONE()}\n\n1. Files have stopped syncing\n2. Syncing is slow"
    actions.reply(ticket=ticket, actor=staff, body=question)
    write(ticket, "2")
    press(desk, ticket, "draft")
    work()

    assert "Lift the speed limit." in suggestion_of(ticket).body
