import pytest

from tests.agents.driving import proposal, reply, work
from tests.agents.records import CITATION, record_a_turn
from tests.factories import ArticleFactory, TicketFactory
from tickets import actions


@pytest.fixture
def ticket(customer, product):
    return TicketFactory(actor=customer, product=product)


def test_staff_read_the_diagnoses_and_what_they_cost(api, staff, ticket):
    for _ in range(2):
        record_a_turn(ticket.sessions.get())

    session = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()

    assert (session["status"], session["escalation"]) == ("analyzing", None)
    assert (session["tool_calls"], session["steps"]) == ([], [])
    expected = {"problem_type": "sync_paused", "confidence": 0.8, "band": "high", "citations": [CITATION]}
    assert [{name: diagnosis[name] for name in expected} for diagnosis in session["diagnoses"]] == [
        expected
    ] * 2
    assert session["usage"] == {
        "model_calls": 2,
        "input_tokens": 2000,
        "cache_write_tokens": 0,
        "cache_read_tokens": 4000,
        "output_tokens": 68,
        "budget_tokens": 2468,
    }


def test_a_hand_off_s_parts_stand_beside_its_reason(api, staff, customer, ticket):
    record_a_turn(ticket.sessions.get())
    actions.request_person(ticket=ticket, actor=customer)

    session = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()

    assert (session["status"], session["escalation"]["reason"]) == ("escalated", "human_requested")
    assert {"detail", "problem", "advice", "diagnosis", "questions", "solutions", "articles"} <= set(
        session["escalation"]
    )


def test_the_latest_session_is_the_one_given(api, staff, ticket):
    actions.take(ticket=ticket, actor=staff)
    actions.hand_back(ticket=ticket, actor=staff)

    session = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()

    assert (session["trigger"], session["escalation"]) == ("handed_back", None)


def test_a_ticket_with_no_session_says_so(api, staff):
    ticket = TicketFactory(actor=staff, caller_email="ann@example.com")

    response = api(staff).get(f"/api/tickets/{ticket.pk}/session")

    assert response.status_code == 404
    assert "no session" in response.json()["detail"]


def test_a_session_is_for_staff_alone(api, client, customer, outsider, ticket):
    askers = [client, api(customer), api(outsider)]

    assert [asker.get(f"/api/tickets/{ticket.pk}/session").status_code for asker in askers] == [401, 403, 404]


def test_each_problem_has_its_kind_outcome_and_evidence(api, staff, claude, article, sync, ticket):
    def problems():
        return api(staff).get(f"/api/tickets/{ticket.pk}/session").json()["problems"]

    ArticleFactory(product=article.product, key="invoices")
    sync.add_check()
    claude.script(proposal(other_problems=["Where are the invoices?"]))
    work()
    assert [(each["problem_type"], each["outcome"]) for each in problems()] == [
        ("sync_paused", None),
        ("", None),
    ]

    sync.state = "healthy"
    citations = [{"article_key": "invoices", "quote": proposal()["citations"][0]["quote"]}]
    answer = proposal(problem_type="invoices", kind="question", citations=citations, reply="See Billing.")
    claude.script(proposal(reading="fixed"), answer)
    reply(ticket, "It works")

    fault, question = problems()
    assert (fault["kind"], fault["outcome"]) == ("fault", "proven")
    assert (fault["evidence"]["after"]["verdict"], fault["evidence"]["customer_said"]) == (
        "passed",
        "It works",
    )
    assert (question["kind"], question["outcome"], question["evidence"]) == ("question", None, None)


def test_a_recovery_has_no_fix_and_a_context_look_up_no_diagnosis(api, staff, claude, article, sync, ticket):
    sync.add_check()
    sync.add_runbook()
    sync.product.context = ["status"]
    sync.product.save()
    claude.script(proposal())
    work()
    sync.state = "healthy"
    claude.script(proposal(reading="fixed"))
    reply(ticket, "It came back by itself")

    session = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()

    (problem,) = session["problems"]
    assert (problem["outcome"], problem["evidence"]) == ("recovered", session["evidence"])
    assert (session["evidence"]["fix"], session["evidence"]["fixed_at"]) == ("", None)
    assert session["tool_calls"][0]["source"] == "context"
