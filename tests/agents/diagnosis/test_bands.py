import pytest

from agents.models import Diagnosis
from policies.models import ConfidencePolicy
from tests.agents.driving import QUOTE, handed_off, proposal, reply, said_by_ai, session_of, work
from tests.factories import CategoryFactory, ProductFactory, TicketFactory
from tickets import actions
from tickets.models import Priority


@pytest.mark.parametrize(
    ("confidence", "band", "status", "said"),
    [
        (1, "high", "troubleshooting", ["Choose Resume in the tray menu."]),
        (0.75, "high", "troubleshooting", ["Choose Resume in the tray menu."]),
        (0.7499, "middle", "asking", ["What colour is the tray icon?"]),
        (0.40, "middle", "asking", ["What colour is the tray icon?"]),
        (0.3999, "low", "escalated", []),
        (0, "low", "escalated", []),
    ],
)
def test_confidence_picks_the_band(claude, ticket, confidence, band, status, said):
    claude.script(proposal(confidence=confidence))
    work()

    session = session_of(ticket)
    assert (session.diagnoses.get().band, session.status, said_by_ai(ticket)) == (band, status, said)
    if band == "low":
        assert handed_off(ticket) == "low_confidence"
    else:
        ticket.refresh_from_db()
        assert (ticket.status, ticket.handler) == ("waiting", "ai")


def test_a_diagnosis_keeps_what_judged_it(claude, ticket, article):
    claude.script(proposal(feature="Tray"))
    work()

    diagnosis = Diagnosis.objects.get()
    citations = [{"key": "sync_paused", "title": article.title, "quote": QUOTE}]
    assert (diagnosis.problem_type, diagnosis.feature, diagnosis.model) == (
        "sync_paused",
        "Tray",
        "claude-sonnet-5-6",
    )
    assert (diagnosis.threshold_high, diagnosis.threshold_low, diagnosis.citations) == (0.75, 0.40, citations)
    answer = ticket.messages.latest("id")
    assert (answer.citations, answer.offers_solution, answer.mail.state) == (citations, True, "pending")


def test_the_category_rules_then_the_product_then_the_default(claude, article, product):
    billing, devices = CategoryFactory.create_batch(2, product=product)
    ConfidencePolicy.objects.update_or_create(product=None, defaults={"high": 0.6, "low": 0.1})
    ConfidencePolicy.objects.create(product=ProductFactory(), high=0.01, low=0)
    claude.otherwise = proposal(confidence=0.7)

    def band_for(category):
        ticket = TicketFactory(product=product, category=category)
        work()
        return session_of(ticket).diagnoses.get().band

    assert band_for(billing) == "high"
    ConfidencePolicy.objects.create(product=product, high=0.8, low=0.1)
    assert band_for(billing) == "middle"
    ConfidencePolicy.objects.create(product=product, category=billing, high=0.9, low=0.8)
    assert [band_for(billing), band_for(devices), band_for(None)] == ["low", "middle", "middle"]


@pytest.mark.parametrize("limit", [0, 1, 2])
def test_questions_run_out(claude, ticket, limit):
    if limit != 2:
        ConfidencePolicy.objects.create(product=ticket.product, max_questions=limit)
    claude.otherwise = proposal(confidence=0.5, citations=[], problem_type="")
    work()
    for number in range(limit):
        assert session_of(ticket).status == "asking"
        reply(ticket, f"Answer {number}")

    assert handed_off(ticket) == "questions_exhausted"
    assert session_of(ticket).diagnoses.count() == limit + 1
    assert session_of(ticket).escalation.summary["questions"] == [
        {"question": "What colour is the tray icon?", "answer": f"Answer {number}"} for number in range(limit)
    ]


@pytest.mark.parametrize(
    "rule", [{"person_problem_types": ["Sync_Paused"]}, {"person_severities": ["medium"]}]
)
@pytest.mark.parametrize(
    ("confidence", "reason"), [(0.9, "policy"), (0.5, "policy"), (0.1, "low_confidence")]
)
def test_always_a_person(claude, ticket, rule, confidence, reason):
    ConfidencePolicy.objects.create(product=ticket.product, **rule)
    claude.script(proposal(confidence=confidence))
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == (reason, [])


def test_a_request_for_a_person_comes_before_everything(claude, ticket):
    claude.script(proposal(wants_person=True, confidence=0.1, search_query="more", problem_type="invented"))
    work()
    assert handed_off(ticket) == "human_requested"


def test_severity_sets_only_the_first_priority(claude, ticket):
    claude.script(proposal(severity="critical", confidence=0.5), proposal(severity="low"))
    work()
    reply(ticket, "Grey.")
    ticket.refresh_from_db()
    assert ticket.priority == Priority.URGENT


def test_a_priority_set_by_staff_stands(claude, ticket, staff):
    actions.set_priority(ticket=ticket, actor=staff, priority=Priority.HIGH)
    claude.script(proposal(severity="low"))
    work()
    ticket.refresh_from_db()
    assert ticket.priority == Priority.HIGH
