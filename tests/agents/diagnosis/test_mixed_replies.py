"""Replies in which talk, thanks or a button meets another problem, a check or a request for consent."""

import pytest

from agents import audit
from agents.diagnosis import approvals, pending
from agents.diagnosis.notices import NO_RUSH, NO_RUSH_WITH_THAT, STILL_HERE, YOU_ARE_WELCOME
from tests.agents.diagnosis.talking import talk
from tests.agents.driving import handed_off, outcomes, proposal, reply, resolved_by, said_by_ai, work
from tests.agents.fixing import last_call, press, steps_of, using, wait_for_the_second_try
from tickets import actions as desk
from tickets.models import Priority, Ticket

UPSET_AND_ASKING = {"is_upset": True, "wants_person": True}


@pytest.fixture(autouse=True)
def audited(db):
    yield
    assert audit.violations() == []


def test_an_upset_customer_who_asks_for_a_person_gets_the_higher_priority_too(claude, ticket):
    claude.script(proposal(**UPSET_AND_ASKING))
    work()
    assert (handed_off(ticket), ticket.priority) == ("human_requested", Priority.HIGH)


def test_so_does_one_who_writes_on_a_resolved_ticket(claude, proven, ticket):
    claude.script(proposal(**UPSET_AND_ASKING))
    reply(ticket, "A disgrace. Get me a person.")
    assert (resolved_by(ticket), ticket.handoff_reason) == ("", "human_requested")
    assert ticket.priority == Priority.HIGH


@pytest.mark.parametrize(("reading", "opening"), [("later", [str(NO_RUSH_WITH_THAT())]), ("none", [])])
def test_a_new_fault_goes_ahead_of_advice_that_is_yet_to_be_tried(claude, ticket, about, reading, opening):
    raised = proposal(reading=reading, other_problems=["The disk is broken."], reply="")
    claude.script(proposal(), raised, about("disk", kind="fault"))
    work()
    reply(ticket, "My disk is broken too.")
    assert said_by_ai(ticket)[-1].split("\n\n") == [*opening, "Here is the disk."]

    claude.script(about("disk", reading="withdrawn"))
    reply(ticket, "Never mind the disk.")
    assert (outcomes(ticket), "Is that solved now?" in said_by_ai(ticket)[-1]) == ([None, "withdrawn"], True)


def test_later_lets_a_waiting_problem_have_its_turn_and_the_walk_stands(claude, ticket, sync, about):
    sync.add_runbook()
    claude.script(
        proposal(other_problems=["The disk"]), proposal(reading="later"), about("disk", kind="fault")
    )
    work()
    press(ticket, "icon", "yes")
    reply(ticket, "I'll try tonight.")
    assert said_by_ai(ticket)[-1].endswith("Here is the disk.")
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "waiting")]


def test_that_worked_makes_no_fault_of_a_question(claude, ticket, about):
    claude.script(about("invoice"), about("invoice", reading="fixed", kind="fault"))
    work()
    reply(ticket, "That worked, thanks.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["confirmed"], "customer")


@pytest.mark.parametrize("confidence", [0.1, 0.6, 0.95])
@pytest.mark.parametrize("reading", ["fixed", "none"])
def test_thanks_for_an_answer_needs_no_confidence(claude, ticket, about, confidence, reading):
    claude.script(about("invoice"), talk("thanks", reading=reading, confidence=confidence))
    work()
    reply(ticket, "Thanks!")
    assert (outcomes(ticket), resolved_by(ticket)) == (["confirmed"], "customer")


def test_unsure_thanks_does_not_pass_over_a_question(claude, ticket, about):
    claude.script(about("invoice"), talk("thanks", reading="fixed"))
    work()
    reply(ticket, "Thanks! Can you fax it?")
    assert handed_off(ticket) == "low_confidence"


def test_a_confident_greeting_is_no_new_problem(claude, ticket):
    claude.script(proposal(), talk("greeting", confidence=0.95, problem_number=1))
    work()
    reply(ticket, "Hello?")
    assert (outcomes(ticket), said_by_ai(ticket)[-1]) == ([None], str(STILL_HERE()))


@pytest.mark.parametrize("kind", ["question", "fault"])
def test_thanks_after_a_check_that_passes_ends_it_as_nothing_wrong(claude, ticket, sync, kind):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal(kind=kind), talk("thanks", reading="unclear"))
    work()
    reply(ticket, "Oh, thanks.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["nothing_wrong"], "customer")


def test_thanks_for_advice_on_a_fault_that_the_check_misses_only_waits(claude, ticket, sync):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal(), proposal(reading="not_helped"), talk("thanks", reading="unclear"))
    work()
    reply(ticket, "It still happens.")
    reply(ticket, "Thanks.")
    assert (outcomes(ticket), said_by_ai(ticket)[-1]) == ([None], str(NO_RUSH()))


def test_a_ticket_of_nothing_but_thanks_is_asked_once_and_then_ends(claude, ticket):
    claude.script(talk("thanks"), talk("thanks"))
    work()
    assert said_by_ai(ticket) == [str(YOU_ARE_WELCOME())]
    reply(ticket, "No, that is all.")
    assert resolved_by(ticket) == "customer"


@pytest.mark.parametrize("reading", ["fixed", "withdrawn", "question"])
def test_consent_outlasts_a_word_on_a_question_on_the_side(claude, ticket, sync, about, reading):
    sync.add_check()
    sync.add_relink("medium")
    claude.script(using(), about("invoice", problem_number=0), about("invoice", reading=reading))
    work()
    reply(ticket, "Where is my invoice?")
    assert "still waits for your decision" in said_by_ai(ticket)[-1]

    approvals.approve(call=last_call(), actor=ticket.requester)
    reply(ticket, "And about that invoice…")
    assert (outcomes(ticket)[0], len(sync.sent("/relink"))) == ("proven", 1)


@pytest.fixture
def advised_by_mail(claude, ticket, sync):
    """The check could not run before the advice, because nobody had signed in."""
    sync.add_check()
    Ticket.objects.update(identity_confirmed=False)
    claude.script(proposal(), proposal(reply="Restart the app."))
    work()
    ticket.refresh_from_db()
    return pending.advice_awaiting_done(ticket)


@pytest.mark.parametrize("button", ["Done", "That solved it"])
def test_a_signed_in_press_runs_the_check_that_a_mail_could_not(advised_by_mail, ticket, button):
    press = pending.report_done if button == "Done" else desk.mark_solved
    press(ticket=ticket, actor=ticket.requester, message_id=advised_by_mail.pk, channel="portal")
    work()
    wait_for_the_second_try()
    assert (resolved_by(ticket), "still shows the problem" in said_by_ai(ticket)[-1]) == ("", True)
