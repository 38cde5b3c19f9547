"""Several problems on one ticket, and how the ticket ends."""

import pytest

from agents import audit
from agents.diagnosis import approvals
from agents.diagnosis.phases.sort import MOST_PROBLEMS
from policies.models import Budget
from tests.agents.driving import (
    handed_off,
    outcomes,
    proposal,
    reply,
    resolved_by,
    said_by_ai,
    session_of,
    work,
)
from tests.agents.fixing import last_call, steps_of, using, wait_for_the_second_try
from tests.scripted_api import sections
from tickets.models import Ticket


@pytest.fixture(autouse=True)
def audited(db):
    yield
    assert audit.violations() == []


def update(number, reading, **more):
    return [{"problem_number": number, "reading": reading, **more}]


@pytest.mark.parametrize("word", [{"reading": "fixed"}, {"reading": "unclear", "small_talk": "thanks"}])
def test_a_question_ends_on_the_customers_word_with_one_line(claude, ticket, about, word):
    claude.script(about("invoice"), about("invoice", **word))
    work()
    reply(ticket, "Thanks!")

    assert (outcomes(ticket), resolved_by(ticket), ticket.status) == (["confirmed"], "customer", "resolved")
    assert (len(said_by_ai(ticket)), said_by_ai(ticket)[-1].count("\n")) == (2, 0)
    assert ticket.events.last().actor == ticket.requester


@pytest.mark.parametrize("confidence", [0.1, 0.5, 0.9])
def test_never_mind_ends_it_however_sure_the_model_is(claude, ticket, sync, confidence):
    sync.add_check()
    claude.script(proposal(), proposal(reading="withdrawn", confidence=confidence))
    work()
    reply(ticket, "Never mind.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["withdrawn"], "customer")


def test_each_question_has_its_own_cap_and_the_last_thanks_settles_them_all(claude, ticket, about):
    claude.script(about("invoice"))
    work()
    for key in ["plan", "app", "app"]:
        claude.script(about(key, problem_number=0))
        reply(ticket, f"And the {key}?")
        assert said_by_ai(ticket)[-1] == f"Here is the {key}."
    claude.script(about("app", problem_number=4, reading="fixed"))
    reply(ticket, "That is all, thanks.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["confirmed"] * 4, "customer")


def test_a_problem_keeps_its_count_when_it_turns_out_to_be_of_another_type(claude, ticket, about):
    again = {"problem_number": 1, "reading": "not_helped", "kind": "fault"}
    claude.script(proposal(), about("quota", **again), about("disk", **again))
    work()
    reply(ticket, "No.")
    reply(ticket, "No.")
    assert (handed_off(ticket), outcomes(ticket)) == ("solutions_exhausted", ["handed_off"])


def test_the_sessions_budget_holds_across_problems(claude, ticket, about):
    Budget.objects.create(model_calls=2)
    claude.script(about("invoice", other_problems=["The plan", "The app"]), about("plan"))
    work()
    assert handed_off(ticket) == "budget_exhausted"


def test_a_question_and_a_fault_are_both_taken_in_the_first_turn(claude, ticket, sync, about):
    sync.add_check()
    claude.script(about("invoice", other_problems=["Files do not sync."]), proposal())
    work()
    assert said_by_ai(ticket) == ["Here is the invoice.", "Choose Resume in the tray menu."]
    shown = sections(claude.requests[-1])
    assert [each["state"] for each in shown["untrusted_problems"]] == ["answered", "current"]
    assert shown["desk_state"]["problem_to_diagnose"] == 2

    sync.state = "healthy"
    claude.script(proposal(reading="done"), about("invoice", reading="fixed"))
    reply(ticket, "Done.")
    assert (outcomes(ticket), resolved_by(ticket)) == ([None, "proven"], "")
    assert "This is fixed" in said_by_ai(ticket)[-1]
    reply(ticket, "Yes, thanks.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["confirmed", "proven"], "customer")


def test_a_problem_that_waited_is_taken_up_once_the_first_is_proven(claude, ticket, sync, about):
    sync.add_check()
    claude.script(proposal(other_problems=["An invoice"]), proposal(reading="done"), about("invoice"))
    work()
    assert "one at a time" in said_by_ai(ticket)[0]
    sync.state = "healthy"
    reply(ticket, "Done.")
    last = said_by_ai(ticket)[-1]
    assert ("This is fixed" in last, last.endswith("Here is the invoice.")) == (True, True)
    assert outcomes(ticket) == ["proven", None]


def test_a_withdrawn_problem_does_not_stand_in_the_way_of_proof(claude, ticket, sync):
    sync.add_check()
    claude.script(
        proposal(other_problems=["An invoice"]), proposal(reading="done", updates=update(2, "withdrawn"))
    )
    work()
    sync.state = "healthy"
    reply(ticket, "Done, and forget the invoice.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["proven", "withdrawn"], "ai")


@pytest.mark.parametrize("number", [None, 0, 1])
def test_a_fault_that_its_check_has_seen_is_not_lost_to_another(claude, ticket, sync, service, about, number):
    sync.add_check()
    sync.add_check(key="room", url=f"{service.url}/room", verifies=["quota"])
    service.routes["/room"] = {"state": "full"}
    claude.script(proposal(), about("quota", problem_number=number), about("quota", reading="done"))
    work()
    reply(ticket, "It is the quota.")
    service.routes["/room"] = {"state": "healthy"}
    reply(ticket, "Done.")
    assert (outcomes(ticket), resolved_by(ticket)) == ([None, "proven"], "")
    assert "Back to" in said_by_ai(ticket)[-1]

    sync.state = "healthy"
    claude.script(proposal(reading="fixed"))
    reply(ticket, "Yes.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["proven", "proven"], "ai")


def test_a_report_beside_a_new_question_is_checked(claude, asked, ticket, sync, about):
    claude.script(about("invoice", problem_number=0, updates=update(1, "answer", step_answer="yes")))
    reply(ticket, "Yes, grey. Where is my invoice?")
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "waiting")]

    claude.script(about("plan", problem_number=0, updates=update(1, "fixed")))
    reply(ticket, "It works. And the plan?")
    wait_for_the_second_try()
    assert outcomes(ticket) == [None] * 3
    assert "still shows the problem" in said_by_ai(ticket)[-1]


def test_a_request_for_approval_outlasts_a_question_on_the_side(claude, ticket, sync, about, admin):
    sync.add_check()
    sync.add_relink("high")
    claude.script(using(), about("invoice", problem_number=0))
    work()
    call = last_call()
    reply(ticket, "Meanwhile, where is my invoice?")
    approvals.approve(call=call, actor=admin)
    work()
    assert (outcomes(ticket), len(sync.sent("/relink"))) == (["proven", None], 1)


def test_one_problems_hand_off_says_which_are_left(claude, ticket, about):
    unknown = proposal(confidence=0.1, summary="Wants a fax.")
    claude.script(about("invoice", other_problems=["A fax", "A pony"]), unknown)
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == ("low_confidence", ["Here is the invoice."])
    left = session_of(ticket).escalation.detail
    assert "Still open: Wants a fax." in left and "Still open: A pony" in left


def test_a_word_on_an_ended_problem_does_not_revive_it(claude, ticket, sync, about):
    sync.add_check()
    claude.script(proposal(other_problems=["An invoice"]), proposal(reading="done"), about("invoice"))
    work()
    sync.state = "healthy"
    reply(ticket, "Done.")
    claude.script(proposal(reading="fixed", problem_number=1))
    reply(ticket, "Yes, it syncs.")
    assert outcomes(ticket) == ["proven", None]


def test_a_ticket_with_too_many_problems_goes_to_staff(claude, ticket):
    claude.script(proposal(other_problems=[f"Problem {'x' * n}" for n in range(1, 50)]))
    work()
    assert (handed_off(ticket), len(outcomes(ticket))) == ("budget_exhausted", MOST_PROBLEMS + 1)


def test_the_customers_word_does_not_end_a_known_issue(claude, ticket, about):
    claude.script(about("invoice"), about("invoice", reading="fixed"))
    work()
    Ticket.objects.update(public_title="Invoices")
    reply(ticket, "Thanks.")
    assert (resolved_by(ticket), ticket.handoff_reason, outcomes(ticket)) == (
        "",
        "solved_for_one",
        ["confirmed"],
    )


def test_an_unclear_reply_to_a_passing_check_is_not_taken_for_a_yes(claude, ticket, sync):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal(), proposal(reading="unclear"), proposal(reading="unclear"))
    work()
    reply(ticket, "Hm.")
    assert said_by_ai(ticket)[-1].endswith("still see the problem?")
    reply(ticket, "Hm.")
    assert said_by_ai(ticket)[-1] == "Choose Resume in the tray menu."


def test_a_customer_who_does_it_by_hand_instead_of_allowing_it_gets_the_check(claude, ticket, sync):
    sync.add_check()
    sync.add_relink("medium")
    claude.script(using(), proposal(reading="done"))
    work()
    sync.state = "healthy"
    reply(ticket, "I have relinked it myself.")
    assert (outcomes(ticket), sync.sent("/relink")) == (["recovered"], [])


def test_it_does_not_ask_for_ever_whether_its_advice_helped(claude, ticket):
    claude.otherwise = proposal(reading="unclear")
    work()
    for _ in range(3):
        reply(ticket, "Hm.")
    assert (handed_off(ticket), len(said_by_ai(ticket))) == ("questions_exhausted", 3)
