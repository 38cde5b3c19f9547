"""A ticket's problems and their proofs, in the portal, the desk and Admin."""

import pytest
from django.utils.html import escape

from agents.desk import customer_data
from agents.models import Escalation
from tests.agents.driving import QUOTE, proposal, reply, session_of, watch_for, work
from tests.agents.fixing import MARKUP, using
from tests.factories import ArticleFactory
from tickets import actions

IS_FIXED, WAS_FIXED = "How we know that it is fixed", "How we know that it was fixed on"


@pytest.fixture
def pages(signed_in, customer, admin, ticket):
    """pages() is the text of the ticket in the portal, in the desk, and of its session in Admin."""

    def read():
        session = f"/admin/agents/session/{session_of(ticket).pk}/change/"
        visits = [(customer, f"/tickets/{ticket.pk}/"), (admin, ticket.get_absolute_url()), (admin, session)]
        return [signed_in(user).get(path).text for user, path in visits]

    return read


@pytest.fixture
def one_of_two_proven(claude, article, sync, ticket):
    """The first problem is proven, and the second has had advice."""
    ArticleFactory(product=article.product, key="quota", title="Storage is full")
    sync.add_check()
    sync.service.routes["/quota"] = lambda request: {"state": "full"}
    sync.add_check(key="quota", url=f"{sync.service.url}/quota", verifies=["quota"])
    claude.script(proposal(other_problems=[f"No space {MARKUP}"]))
    work()
    sync.state = "healthy"
    citations = [{"article_key": "quota", "quote": QUOTE}]
    quota = proposal(problem_type="quota", citations=citations, summary="", reply="Empty the bin.")
    claude.script(proposal(reading="fixed"), quota)
    reply(ticket, "It syncs again")
    return quota


def test_each_proof_has_a_card_with_the_customers_word_only_if_given(
    one_of_two_proven, claude, sync, ticket, pages
):
    sync.service.routes["/quota"] = lambda request: {"state": "healthy"}
    claude.script(one_of_two_proven | {"reading": "done"})
    reply(ticket, "I emptied it")

    portal, desk, admin = pages()

    first, second = portal.split(IS_FIXED)[1:]
    assert "It syncs again" in first and "Storage is full" in second and "You told us" not in second
    assert (desk.count("Fix proven"), admin.count("Passed after the fix")) == (2, 2)
    assert "No space" not in portal and "<img src=x" not in desk + admin


@pytest.mark.parametrize("then", [None, actions.end_as_customer, actions.request_person])
def test_a_proof_is_history_on_a_ticket_that_it_did_not_resolve(one_of_two_proven, ticket, pages, then):
    if then:
        then(ticket=ticket, actor=ticket.requester)
    portal, desk, _ = pages()
    assert (portal.count(WAS_FIXED), IS_FIXED in portal, desk.count("Fix proven")) == (1, False, 1)


def test_a_proof_is_history_once_the_ticket_is_reopened(proven, ticket, pages):
    assert IS_FIXED in pages()[0]
    actions.request_person(ticket=ticket, actor=ticket.requester)
    portal, desk, _ = pages()
    assert WAS_FIXED in portal and IS_FIXED not in portal
    assert "<h2>Problems</h2>" not in desk


def test_a_relapse_is_added_to_the_proof(proven, sync, pages):
    sync.state = "paused"
    watch_for(2 * 3600)
    portal, desk, _ = pages()
    assert "Later, the check failed again" in portal and IS_FIXED not in portal
    assert "Did not hold" in desk and "Fix proven" not in desk


def test_a_recovery_claims_no_fix(asked, claude, sync, ticket, pages):
    sync.state = "healthy"
    claude.script(proposal(reading="fixed"))
    reply(ticket, "It came back")

    portal, desk, admin = pages()

    assert "How we know that it works again" in portal and "Recovered" in desk
    assert not any(claim in portal + desk + admin for claim in ("The fix", "Passed after the fix"))


def test_a_hand_off_says_which_problems_are_left(one_of_two_proven, ticket, pages):
    actions.request_person(ticket=ticket, actor=ticket.requester)

    card, problems = pages()[1].split("<h2>Hand-off</h2>")[1].split("<h2>Problems</h2>")

    assert (card.count("Still open"), card.count(escape(f"No space {MARKUP}"))) == (1, 1)
    assert problems.index("Fixed, and proven") < problems.index("Fault · quota") < problems.index("Left to")


def test_a_hand_off_that_lists_no_problems_still_opens(claude, ticket, pages):
    claude.script(proposal(confidence=0.1, other_problems=["No space"]))
    work()
    escalation = Escalation.objects.get()
    del escalation.summary["problems"]
    Escalation.objects.update(summary=escalation.summary, detail="Nothing fits.")

    card = pages()[1].split("<h2>Hand-off</h2>")[1].split("</section>")[0]

    assert all(part in card for part in ("Syncing is paused.", "Nothing fits.", "Also reported", "No space"))


def test_an_ending_on_the_customers_word_is_named_in_the_desk(claude, ticket, pages):
    claude.script(proposal(kind="question"))
    work()
    actions.mark_solved(ticket=ticket, actor=ticket.requester)
    assert escape("Solved, on the customer's word") in pages()[1]


def test_look_ups_and_small_talk_take_no_mark_and_no_place_in_a_hand_off(
    claude, sync, ticket, pages, signed_in, admin
):
    sync.add_check(verifies=[], passes_when="")
    sync.product.context = ["status"]
    sync.product.save()
    claude.script(using("status", {}), proposal(), proposal(reading="later", summary="Tonight."))
    work()
    reply(ticket, "I will try tonight")
    actions.request_person(ticket=ticket, actor=ticket.requester)
    session = session_of(ticket)

    _, desk, _ = pages()

    assert all(part in desk for part in ("As the product's context", "Made a look-up first", "Nothing new"))
    assert (desk.count("Was this right?"), session.escalation.summary["problem"]) == (1, "Syncing is paused.")
    mark = {"action": f"mark:{session.diagnoses.last().pk}:0:right", "seen": 0}
    assert signed_in(admin).post(ticket.get_absolute_url(), mark).status_code == 400
    context_call = f"/admin/agents/toolcall/{session.tool_calls.first().pk}/change/"
    assert signed_in(admin).get(context_call).status_code == 200
    assert len(customer_data.export(ticket.requester)["sessions"][0]["tool_calls"]) == 2
