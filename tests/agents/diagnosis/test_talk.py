"""Ordinary talk on an open ticket, by the portal, the API and mail."""

from agents.diagnosis.notices import HELLO, NO_RUSH
from tests.agents.diagnosis.talking import talk
from tests.agents.driving import proposal, session_of
from tickets.models import Priority


def decisions(ticket):
    return [each.decision for each in session_of(ticket).diagnoses.all()]


def test_a_greeting_gets_a_greeting_and_uses_up_no_question(claude, pat):
    claude.script(talk("greeting"), talk("greeting", question="Hallo! Worum geht es?"), proposal())

    assert str(HELLO()) in pat.opens("Hi")[0]
    assert "Hallo! Worum geht es?" in pat.writes("Hallo?")[0]
    assert "Choose Resume" in pat.writes("My files stopped syncing.")[0]

    problem = session_of(pat.ticket).problems.get()
    assert (problem.questions, problem.problem_type) == (0, "sync_paused")
    assert decisions(pat.ticket) == ["talk", "talk", "proceed"]


def test_later_waits_and_uses_up_no_solution(claude, pat):
    claude.script(proposal(), proposal(reading="later", question=""))
    pat.opens("My files stopped syncing.")

    [mail] = pat.writes("I'll try tonight")

    problem = session_of(pat.ticket).problems.get()
    assert str(NO_RUSH()) in mail
    assert (pat.ticket.status, pat.ticket.handler) == ("waiting", "ai")
    assert (len(problem.solutions), problem.questions, problem.outcome) == (1, 0, None)
    assert decisions(pat.ticket) == ["proceed", "talk"]


def test_never_mind_resolves_it_in_the_customers_name(claude, pat):
    claude.script(proposal(), talk(reading="withdrawn"))
    pat.opens("My files stopped syncing.")

    [mail] = pat.writes("Never mind")

    assert "I have marked the ticket resolved" in mail
    assert (pat.ticket.status, pat.ticket.resolved_by) == ("resolved", "customer")
    assert session_of(pat.ticket).problems.get().outcome == "withdrawn"
    assert decisions(pat.ticket) == ["proceed", "talk"]


def test_an_upset_customer_gets_a_person_at_a_higher_priority(claude, pat):
    claude.script(proposal(), proposal(reading="not_helped", is_upset=True))
    pat.opens("My files stopped syncing.")

    [mail] = pat.writes("This is a disgrace. I am cancelling.")

    ticket = pat.ticket
    assert "A person from our team is taking over" in mail
    assert (ticket.handler, ticket.handoff_reason, ticket.priority) == ("human", "upset", Priority.HIGH)
    assert decisions(ticket) == ["proceed", "escalate"]


def test_a_false_alarm_ends_on_their_word_however_sure_the_model_is(claude, pat):
    unsure = talk(confidence=0.5, summary="Something is off.", question="What do you see?")
    claude.script(unsure, talk(confidence=0.9, kind="fault", reading="fixed"))
    pat.opens("Something is off with my files.")
    pat.writes("False alarm, I was in the wrong folder.")

    assert (pat.ticket.resolved_by, decisions(pat.ticket)) == ("customer", ["ask", "talk"])
