"""Problems, fixes that held, and the talk around a ticket that must move no figure."""

import pytest
from django.urls import reverse

from agents.diagnosis import approvals
from agents.evaluation.calibration import actions as marking
from agents.evaluation.calibration import evidence
from agents.models import Diagnosis, Mark
from support.errors import Refused
from support.models import Product
from tests.agents.diagnosis.talking import talk
from tests.agents.driving import QUOTE, proposal, reply, watch_for, work
from tests.agents.fixing import last_call, using
from tests.agents.insights.history import falls_silent
from tests.factories import ArticleFactory, TicketFactory
from tickets import actions
from tickets.models import Ticket

HOUR = 3600
UNSURE = proposal(confidence=0.1)
EXPORT = {
    "problem_type": "export",
    "kind": "question",
    "summary": "Wants to export.",
    "citations": [{"article_key": "export", "quote": QUOTE}],
    "reply": "Choose Export.",
}
PRINTING = talk(problem_number=0, summary="Wants to print labels.")


@pytest.fixture(autouse=True)
def _export(product):
    ArticleFactory(product=product, key="export", problem_type="export", title="Export your syncing files")


def writes(desk, ticket, *outputs):
    desk.claude.script(*outputs)
    reply(ticket, "One more thing about syncing.")
    return ticket


def recovers(desk):
    """The check fails, and passes while the runbook's first question waits."""
    ticket = desk.diagnosed()
    desk.sync.state = "healthy"
    watch_for(60)
    return ticket


def rows(page, heading):
    return {name: "".join(cells) for name, cells in page.table(heading).items() if set(cells) != {"0"}}


def test_each_ending_is_counted_apart(desk, insights, sync):
    desk.says(desk.diagnosed(), "fixed")
    Product.objects.update(unproven_fixes="accept")
    desk.says(desk.diagnosed(), "fixed")
    desk.says(desk.diagnosed(proposal(**EXPORT)), "fixed", **EXPORT)
    assert "Fixes that held" not in insights().text
    sync.add_check()
    desk.says(desk.diagnosed(), "withdrawn")
    desk.fixes(desk.diagnosed())
    desk.claude.script(proposal())
    healthy = TicketFactory(product=sync.product)
    work()
    desk.says(healthy, "fixed")
    falls_silent(desk.diagnosed())
    desk.diagnosed(UNSURE)
    sync.add_runbook()
    recovers(desk)
    desk.diagnosed(proposal(**EXPORT))

    page = insights()

    assert page.counts("Outcomes") == {
        **dict.fromkeys(["Verified", "Recovered", "Answered", "Customer-confirmed", "Nothing wrong"], 1),
        **dict.fromkeys(["Withdrawn", "Silent", "Sent for review", "Handed off", "Still with the AI"], 1),
        "In all": 10,
    }
    # Questions, faults, unidentified.
    assert rows(page, "Problems") == {
        "Fixed, and proven by its check": "010",
        "Its check passed before any fix of ours": "010",
        "Solved, on the customer's word": "110",
        "Its check found nothing wrong": "010",
        "Withdrawn by the customer": "010",
        "The customer stopped answering": "010",
        "Left to staff": "011",
        "Still open": "100",
        "In all": "271",
    }
    assert page.headline("Verified fixes") == "10% 1 of the 10 that the AI had"
    assert page.headline("Ended with no staff") == "70% 2 on proof, 4 on the customer's word, 1 in silence"
    assert "divided by the 1 verified" in page.text
    assert page.table("Where runbooks") == {"icon": [*"1010000000"]}


def test_a_fix_that_staff_approved_is_verified_and_needed_staff(desk, insights, sync, admin):
    sync.add_check()
    sync.add_relink(risk="high")
    desk.diagnosed(using())
    approvals.approve(call=last_call(), actor=admin)
    work()

    page = insights()

    assert page.counts("Outcomes") == {"Verified": 1, "In all": 1}
    assert page.headline("Ended with no staff").startswith("0% 0 on proof")


def test_fixes_that_held_relapsed_were_disputed_or_were_not_checked(desk, insights, sync, client):
    sync.add_check()
    desk.fixes(desk.diagnosed())
    sync.state = "paused"
    watch_for(2 * HOUR)
    _held, disputed = (desk.fixes(desk.diagnosed()) for _ in range(2))
    watch_for(2 * HOUR)
    desk.says(disputed, "not_helped")
    sync.add_runbook()
    recovers(desk)

    page = insights()

    # Fixed, recovered.
    assert rows(page, "Fixes that held") == {
        **{"Held": "10", "Relapsed": "10", "Disputed": "10", "Not checked": "01"},
        "In all": "31",
    }
    assert page.counts("Outcomes") == {"Verified": 1, "Recovered": 1, "Reopened": 2, "In all": 4}
    assert "no longer counted as one: 2." in page.text
    metrics = client.get("/metrics").text
    assert 'proofdesk_relapses_total{tool="status"} 1.0' in metrics
    assert 'proofdesk_problems_ended_total{kind="fault",outcome="proven"} 3.0' in metrics
    assert 'proofdesk_problems_ended_total{kind="fault",outcome="recovered"} 1.0' in metrics
    assert 'decision="reopen"' not in metrics


def test_a_new_problem_leaves_the_proof_standing_until_it_goes_to_staff(desk, insights, sync):
    sync.add_check()
    ticket, question = desk.fixes(desk.diagnosed()), proposal(problem_number=0, **EXPORT)

    writes(desk, ticket, question, question)
    assert insights().counts("Outcomes") == {"Verified": 1, "In all": 1}
    desk.says(ticket, "fixed", **EXPORT)
    assert insights().counts("Outcomes") == {"Verified": 1, "In all": 1}
    writes(desk, ticket, PRINTING, PRINTING)

    page = insights()
    assert page.counts("Hand-off reasons") == {"Low confidence": 1, "In all": 1}
    assert rows(page, "Problems")["In all"] == "111"
    assert rows(page, "Fixes that held") == {"Not checked": "10", "In all": "10"}


def test_a_problem_that_was_handed_back_is_counted_once(desk, insights):
    unsure, taken = desk.diagnosed(UNSURE), desk.team(actions.take, desk.diagnosed())
    for ticket, output in [(unsure, proposal(**EXPORT)), (taken, proposal())]:
        desk.team(actions.hand_back, ticket)
        desk.claude.script(output)
        work()
    desk.says(taken, "withdrawn")

    page = insights()

    assert rows(page, "Problems") == {
        "Withdrawn by the customer": "010",
        "Still open": "100",
        "In all": "110",
    }
    assert page.headline("Ended with no staff").startswith("0%")


def test_a_runbook_does_not_lose_a_customer_to_another_problems_hand_off(desk, insights, sync):
    sync.add_runbook()
    writes(desk, desk.diagnosed(), PRINTING)

    page = insights()

    assert page.counts("Outcomes") == {"Handed off": 1, "In all": 1}
    assert "0 of 1 lost" in page.text


def test_thanks_and_spam_move_no_figure_but_the_cost(desk, insights, sync):
    def figures():
        page = insights()
        headings = ["Outcomes", "Problems", "Fixes that held", "Time to first", "Tokens and cost"]
        return [page.table(heading) for heading in headings], page.headline("Cost a ticket")

    sync.add_check()
    ticket = desk.fixes(desk.diagnosed())
    (*before, _), _ = figures()
    writes(desk, ticket, talk("thanks"))
    after_thanks = figures()
    assert after_thanks[0][:-1] == before

    writes(desk, desk.team(actions.close, ticket), talk("thanks"))
    spam = desk.diagnosed(talk("spam"))
    desk.team(actions.mark_spam, desk.diagnosed())

    assert (Ticket.objects.count(), figures()) == (4, after_thanks)
    assert "Reading 3 of them: $0.0084." in insights().text
    desk.customer(actions.mark_solved, desk.team(actions.mark_not_spam, spam))
    assert insights().counts("Hand-off reasons") == {"Taken out of spam": 1, "In all": 1}


def test_calibration_leaves_out_readings_talk_and_spam(desk, sync, product, staff, signed_in):
    sync.add_check()
    ticket = writes(desk, desk.diagnosed(talk("greeting")), proposal())
    first = Diagnosis.objects.latest("id")
    desk.fixes(ticket)
    for resolved in (ticket, desk.team(actions.resolve, desk.for_a_caller())):
        desk.says(resolved, "not_helped")
    reading = Diagnosis.objects.latest("id")
    desk.diagnosed(talk("spam"))
    junk = desk.diagnosed()
    marking.mark(diagnosis=Diagnosis.objects.latest("id"), actor=staff, verdict=Mark.Verdict.WRONG)
    desk.team(actions.mark_spam, junk)

    scope = evidence.Scope(product.pk)
    assert reading.session.only_reads
    assert evidence.first_diagnoses(scope, first.model) == [first]
    assert evidence.gather(scope, first.model).tickets == []
    assert f"mark:{reading.pk}:" not in signed_in(staff).get(resolved.get_absolute_url()).text
    with pytest.raises(Refused, match="takes no mark"):
        marking.mark(diagnosis=reading, actor=staff, verdict=Mark.Verdict.RIGHT)


def test_a_gap_is_what_the_ai_lacked_and_never_spam_or_a_greeting(desk, sync, signed_in, admin):
    sync.add_check()
    greeted = writes(desk, desk.diagnosed(talk("greeting"), subject="Hello", body="Hello"), PRINTING)
    proven = writes(desk, desk.fixes(desk.diagnosed()), PRINTING, PRINTING)
    desk.team(actions.mark_spam, desk.diagnosed(UNSURE))

    page = signed_in(admin).get(reverse("gaps"))

    assert [set(gap.tickets) for gap in page.context["page"]] == [{greeted, proven}]
    assert "Wants to print labels.</h2>" in page.text
