"""The audit of several problems, look-ups, watches, spam and replies to a resolved ticket."""

import pytest
from django.db.models import F

from agents import audit
from agents.models import Check, Diagnosis, Evidence, Interaction, Problem, Session, ToolCall, Watch
from support.models import Product
from tests.agents.audit.test_audit import HOUR, assert_each_is_caught, change, copy
from tests.agents.driving import outcomes, proposal, reply, watch_for, work
from tests.agents.fixing import using
from tests.factories import ArticleFactory, TicketFactory
from tickets import actions
from tickets.models import Event, Message

PROVEN, RECOVERED, CONFIRMED, WITHDRAWN, WAITING, QUEUED = (
    Problem.objects.filter(phase=phase)
    for phase in ["proven", "recovered", "confirmed", "withdrawn", "await_reply", "queued"]
)
CONTEXT, LOOK_UP, WATCHED = (ToolCall.objects.filter(source=each) for each in ["context", "model", "watch"])
READER, SPAM = Session.objects.filter(agent="reader"), Session.objects.filter(diagnoses__decision="spam")
BY_AI = Message.objects.filter(author_role="ai")


@pytest.fixture
def history(claude, ticket, sync, product):
    """Two faults that a watch proves, and that come back; a question; spam; and a ticket that waits."""

    def about(key, **changes):
        article = ArticleFactory(product=product, key=key)
        cited = [{"article_key": key, "quote": article.body}]
        return proposal(problem_type=key, citations=cited, reply=f"Mind the {key}.", **changes)

    sync.add_check(verifies=["sync_paused", "quota"])
    sync.add_check(key="account", verifies=[], passes_when="")
    sync.add_runbook([{"id": "full", "ask": "Is it full?"}], "quota")
    Product.objects.update(context=["account"])
    claude.script(using("account", {}, confidence=0.5), proposal(other_problems=["A bill"]))
    work()
    claude.script(about("quota", problem_number=0, updates=[{"problem_number": 2, "reading": "withdrawn"}]))
    reply(ticket, "Forget the bill. It also says that it is full.")
    sync.state = "healthy"
    watch_for(60)
    assert outcomes(ticket) == ["proven", "withdrawn", "recovered"]
    claude.script(proposal(small_talk="thanks"))
    reply(ticket, "Thanks!")
    sync.state = "paused"
    watch_for(2 * 3600)

    answer = about("invoice", kind="question")
    claude.script(answer, answer | {"reading": "fixed"}, proposal(small_talk="spam", confidence=0.1))
    asked = TicketFactory(product=product)
    work()
    reply(asked, "That helped.")
    TicketFactory(product=product)
    work()
    claude.script(proposal(other_problems=["A bill"]))
    TicketFactory(product=product)
    work()


def moved(rows, sessions):
    return lambda: rows.filter(pk=rows.last().pk).update(session=sessions.get())


def replies_to(problems):
    written = Message.objects.filter(author_role="customer", ticket=problems.get().session.ticket)
    return written.exclude(pk=written.first().pk)


def with_each_others_evidence():
    proven, recovered = PROVEN.get(), RECOVERED.get()
    PROVEN.update(problem_type=recovered.problem_type)
    RECOVERED.update(problem_type=proven.problem_type)


def with_one_failure():
    last_runs = Watch.objects.values("call").exclude(call=None)
    WATCHED.filter(verdict="failed").exclude(pk__in=last_runs).update(verdict="inconclusive")
    WATCHED.filter(pk=WATCHED.filter(verdict="failed").first().pk).update(verdict="inconclusive")


def written_by_the_reader():
    reader = READER.get()
    copy(BY_AI.filter(ticket=reader.ticket), created_at=reader.ended_at)()


PLANTED = [
    ("for different problem types", with_each_others_evidence),
    (
        "did not pass",
        lambda: WATCHED.filter(as_check=RECOVERED.get().evidence.after).update(verdict="failed"),
    ),
    ("called proven, with no fix", change(Evidence.objects, fixed_at=None)),
    ("called recovered, with a fix", change(PROVEN, phase="recovered")),
    (r"although problem \d+ is confirmed", change(WITHDRAWN, phase="confirmed")),
    (r"although problem \d+ is handed_off", change(RECOVERED, phase="handed_off")),
    ("no evidence of a problem that was proven", change(PROVEN | RECOVERED, phase="withdrawn")),
    ("ended with 1 of its problems open", change(WITHDRAWN, phase="queued")),
    ("has 2 active problems", change(QUEUED, phase="diagnose")),
    ("has 0 active problems", change(WAITING, phase="queued")),
    ("withdrawn, although its customer never replied", change(QUEUED, phase="withdrawn")),
    ("confirmed, although its customer never", lambda: replies_to(CONFIRMED).update(author_role="staff")),
    ("no reply of its customer's", lambda: CONFIRMED.update(confirmation=BY_AI.last())),
    ("not written since the answer", change(CONFIRMED, fixed_at=F("fixed_at") + HOUR)),
    ("before a confident diagnosis", change(CONTEXT, read_only=False)),
    ("before a confident diagnosis", change(LOOK_UP, risk="medium")),
    ("background, although it is not low-risk", change(WATCHED, read_only=False)),
    ("repeats no check", change(WATCHED, arguments={"device": "all"})),
    ("repeats no check", change(LOOK_UP, source="watch")),
    ("repeats no check", change(Check.objects.filter(phase="watch"), condition="`true`")),
    ("repeats no check", lambda: WATCHED.filter(pk=WATCHED.last().pk).update(fingerprint="another")),
    ("second failed run", with_one_failure),
    ("second failed run", lambda: WATCHED.filter(pk=WATCHED.last().pk).update(verdict="passed")),
    ("never proven", change(Watch.objects, result="relapsed")),
    ("with no relapse", change(Watch.objects, result="held")),
    ("made a tool call", moved(CONTEXT, READER)),
    ("made a tool call", moved(WATCHED, SPAM)),
    ("wrote to the customer", moved(Interaction.objects.filter(kind="solution"), SPAM)),
    ("no active session", written_by_the_reader),
    ("has a problem on record", moved(CONFIRMED, READER)),
]


def test_each_planted_violation_is_caught(history, subtests):
    assert_each_is_caught(PLANTED, subtests)


def test_a_customer_who_ends_the_ticket_themselves_need_not_have_written(claude, ticket):
    claude.script(proposal())
    work()
    actions.end_as_customer(ticket=ticket, actor=ticket.requester)
    assert (outcomes(ticket), audit.violations()) == (["confirmed"], [])

    Event.objects.filter(kind="resolved").update(detail="(the AI took their word)")
    assert "never replied" in audit.violations()[0]


def test_a_problem_that_an_earlier_release_dropped_needs_nobodys_word(history):
    QUEUED.update(phase="withdrawn", diagnosis=WAITING.get().diagnosis)
    Diagnosis.objects.update(kind="")
    assert audit.violations() == []


def test_a_check_may_rest_on_the_diagnosis_from_before_a_hand_back(claude, ticket, sync, staff):
    sync.add_check()
    claude.script(proposal(), proposal(confidence=0.5))
    work()
    actions.take(ticket=ticket, actor=staff)
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    sync.state = "healthy"
    actions.mark_solved(ticket=ticket, actor=ticket.requester)
    work()
    assert (outcomes(ticket), ToolCall.objects.last().diagnosis) == (["nothing_wrong"], None)
    assert audit.violations() == []

    Check.objects.update(problem_type="quota")
    assert "rests on no diagnosis" in audit.violations()[0]
