"""Every cell of the table in docs/verification.md."""

import pytest
from django.db import IntegrityError
from django.utils import timezone

from agents.diagnosis.approvals import approve
from agents.models import Check, Session
from policies.models import Grant, Tool
from support.models import Product
from tests.agents.driving import (
    handed_off,
    outcomes,
    proposal,
    reply,
    resolved_by,
    said_by_ai,
    session_of,
    work,
    write,
)
from tests.agents.fixing import last_call, steps_of, using, wait_for_the_second_try
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import sections
from tests.tool_service import Response
from tickets import actions


def checks():
    return [(check.phase, check.call.verdict) for check in Check.objects.all()]


def is_ai_resolved(ticket):
    ticket.refresh_from_db()
    return (ticket.status, ticket.resolved_by, session_of(ticket).status) == ("resolved", "ai", "resolved")


@pytest.fixture
def advised(claude, ticket, sync):
    """The check has failed, and the customer has a solution."""
    sync.add_check()
    claude.script(proposal())
    work()
    assert checks() == [("before", "failed")]
    return ticket


@pytest.mark.parametrize("reading", ["fixed", "done"])
def test_failed_before_and_passes_now(claude, advised, sync, reading):
    sync.state = "healthy"
    claude.script(proposal(reading=reading))
    reply(advised, "There.")

    assert is_ai_resolved(advised)
    evidence = session_of(advised).evidence
    assert (evidence.before.call.result, evidence.after.call.result) == (
        {"state": "paused"},
        {"state": "healthy"},
    )
    assert (evidence.fix, outcomes(advised)) == ("Choose Resume in the tray menu.", ["proven"])
    said_so = advised.messages.get(body="There.") if reading == "fixed" else None
    assert evidence.customer_message == said_so


def test_a_tools_fix_is_proven_without_a_word_from_the_customer(claude, ticket, sync):
    sync.add_check()
    sync.add_relink()
    claude.script(using())
    work()
    assert [request.path for request in sync.service.requests] == ["/status", "/relink", "/status"]
    assert is_ai_resolved(ticket) and session_of(ticket).evidence.customer_message is None


@pytest.mark.parametrize("state", ["healthy", "paused"])
def test_still_broken_gets_the_next_solution_whatever_the_check_would_say(claude, advised, sync, state):
    sync.state = state
    claude.script(proposal(reading="not_helped", reply="Restart."))
    reply(advised, "Still broken.")
    assert (said_by_ai(advised)[-1], session_of(advised).status) == ("Restart.", "troubleshooting")


@pytest.mark.parametrize(
    "answer", [{"state": "paused"}, Response(500, "Oops")], ids=["fails", "inconclusive"]
)
@pytest.mark.parametrize("reading", ["fixed", "done"])
def test_a_check_that_does_not_pass_twice_gets_the_next_solution(claude, advised, service, answer, reading):
    service.routes["/status"] = answer
    claude.script(proposal(reading=reading), proposal(reply="Restart."))
    reply(advised, "There.")
    assert (session_of(advised).status, len(checks())) == ("verifying", 2)
    wait_for_the_second_try()

    said = said_by_ai(advised)[-1]
    assert (len(checks()), said.endswith("Restart."), "Our check" in said) == (3, True, True)
    assert sections(claude.requests[-1])["untrusted_tool_results"][-1]["verdict"] in (
        "failed",
        "inconclusive",
    )


def test_the_second_try_comes_20_s_later_and_may_pass(claude, advised, sync, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    claude.script(proposal(reading="done"))
    reply(advised, "Done.")
    assert (session_of(advised).due_at - now).total_seconds() == 20
    sync.state = "healthy"
    wait_for_the_second_try()
    assert is_ai_resolved(advised)


@pytest.mark.parametrize(("reading", "resolved"), [("unclear", True), ("not_helped", False)])
def test_a_clarifying_question_only_puts_off_the_second_try(claude, advised, sync, reading, resolved):
    claude.script(
        proposal(reading="done"),
        proposal(reading=reading, confidence=0.5),
        proposal(reading="answer", reply="Restart."),
    )
    for text in ["Done.", "Hm."]:
        reply(advised, text)
    sync.state = "healthy"
    reply(advised, "It is green.")
    assert is_ai_resolved(advised) == resolved


def test_a_false_claim_with_no_solution_left(claude, advised):
    claude.script(proposal(reading="fixed"), proposal(reply=""))
    reply(advised, "It works!")
    wait_for_the_second_try()
    assert handed_off(advised) == "verification_failed"
    assert "does not confirm" in advised.messages.latest("id").body


def test_the_third_false_claim(claude, ticket, sync):
    sync.add_check()
    sync.add_runbook([{"id": f"s{n}", "say": f"Try {n}."} for n in range(5)])
    claude.otherwise = proposal(reading="fixed")
    work()
    for _ in range(3):
        assert session_of(ticket).is_active
        reply(ticket, "It works!")
        wait_for_the_second_try()
    assert handed_off(ticket) == "verification_failed"
    assert steps_of(ticket) == [(f"s{n}", "check_failed") for n in range(3)]


NO_PROOF = {
    "no check": (lambda sync: Tool.objects.filter(key="status").delete(), None),
    "it was inconclusive before": (
        lambda sync: sync.service.routes.update({"/status": Response(503, "")}),
        None,
    ),
    "it was not permitted before": (
        lambda sync: Grant.objects.update(permission="other"),
        lambda: Grant.objects.update(permission="account"),
    ),
    "it is not permitted now": (None, lambda: Grant.objects.all().delete()),
    "it was edited": (None, lambda: Tool.objects.filter(key="status").update(passes_when="state != 'x'")),
}


@pytest.mark.parametrize(("before", "after"), NO_PROOF.values(), ids=NO_PROOF)
@pytest.mark.parametrize("reading", ["fixed", "done", "not_helped"])
def test_no_check_that_can_prove_it(claude, ticket, sync, service, before, after, reading):
    sync.add_check()
    if before:
        before(sync)
    claude.script(proposal(), proposal(reading=reading, question="Did it help?", reply="Restart."))
    work()
    service.routes["/status"] = {"state": "healthy"}
    if after:
        after()
    reply(ticket, "There.")

    if reading == "fixed":
        assert (handed_off(ticket), ticket.get_priority_display()) == ("unverified_fix", "Low")
    else:
        assert said_by_ai(ticket)[-1].endswith({"done": "Did it help?", "not_helped": "Restart."}[reading])
        assert session_of(ticket).is_active


def test_a_recovery_before_any_fix_is_counted_apart(claude, ticket, sync):
    sync.add_check()
    sync.add_runbook()
    claude.script(proposal(), proposal(reading="fixed"))
    work()
    sync.state = "healthy"
    reply(ticket, "Oh, it came back by itself.")
    evidence = session_of(ticket).evidence
    assert is_ai_resolved(ticket)
    assert (outcomes(ticket), evidence.fix, evidence.fixed_at) == (["recovered"], "", None)


@pytest.mark.parametrize("reading", ["fixed", "withdrawn"])
def test_a_check_that_passes_at_once_is_told_and_their_word_ends_it(claude, ticket, sync, reading):
    sync.add_check()
    sync.add_runbook()
    sync.state = "healthy"
    claude.script(proposal(), proposal(reading=reading))
    work()
    assert "Whether files are syncing." in said_by_ai(ticket)[0]
    assert steps_of(ticket) == []

    reply(ticket, "Oh, so it is.")
    assert (outcomes(ticket), resolved_by(ticket)) == (["nothing_wrong"], "customer")
    assert session_of(ticket).evidence is None


def test_a_question_on_a_type_whose_check_passes_is_answered_and_starts_no_runbook(claude, ticket, sync):
    sync.add_check()
    sync.add_runbook()
    sync.state = "healthy"
    claude.script(
        proposal(kind="question"), proposal(kind="question", reading="question", reply="It is safe.")
    )
    work()
    assert said_by_ai(ticket)[0].endswith("Choose Resume in the tray menu.")
    reply(ticket, "Is that safe?")
    assert (said_by_ai(ticket)[-1], steps_of(ticket)) == ("It is safe.", [])


def test_a_check_that_passed_at_first_and_fails_now_gainsays_the_customer(claude, ticket, sync):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal(), proposal(reading="fixed"), proposal(), proposal(reading="done"))
    work()
    sync.state = "paused"
    reply(ticket, "It seems fine.")
    wait_for_the_second_try()
    assert said_by_ai(ticket)[-1].startswith("Our check of your account still shows the problem")
    sync.state = "healthy"
    reply(ticket, "Done.")
    assert outcomes(ticket) == ["proven"]


@pytest.mark.parametrize(("policy", "outcome"), [("review", "handed_off"), ("accept", "confirmed")])
def test_an_admin_chooses_what_the_word_is_worth_where_no_check_covers_a_fault(
    claude, ticket, policy, outcome
):
    Product.objects.update(unproven_fixes=policy)
    claude.script(proposal(), proposal(reading="fixed", kind="question"))
    work()
    reply(ticket, "It works.")
    assert (outcomes(ticket), resolved_by(ticket)) == ([outcome], "customer" if policy == "accept" else "")


def test_a_fault_with_a_check_never_ends_on_the_word_alone(claude, article, sync, staff):
    Product.objects.update(unproven_fixes="accept")
    sync.add_check()
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(proposal(kind="question"), proposal(kind="question", reading="fixed"))
    work()
    actions.write_as_customer(ticket=ticket, actor=ticket.requester, body="It works.", channel="mail")
    work()
    assert (handed_off(ticket), session_of(ticket).problems.get().kind) == ("unverified_fix", "fault")


def test_a_baseline_is_for_its_own_problem_only(claude, advised, sync):
    article = ArticleFactory(
        product=advised.product, key="quota", title="Quota is full", body="Empty the recycle bin."
    )
    quota = {"problem_type": "quota", "citations": [{"article_key": "quota", "quote": article.body}]}
    claude.script(proposal(**quota, reply="Empty it."), proposal(**quota, reading="fixed"))
    reply(advised, "In fact the quota is full.")
    sync.state = "healthy"
    reply(advised, "It works.")
    assert handed_off(advised) == "unverified_fix"


@pytest.mark.parametrize(("when", "resolved"), [("before the fix", True), ("after the fix", False)])
def test_only_what_the_customer_says_after_the_fix_counts(claude, ticket, sync, admin, when, resolved):
    sync.add_check()
    sync.add_relink("high")
    sync.relink_fixes_it = when == "before the fix"
    claude.script(using(), proposal(reading="not_helped", reply="Restart."))
    work()
    approve(call=last_call(), actor=admin)
    if when == "after the fix":
        work()
        sync.state = "healthy"
    write(ticket, "Still broken.")
    work()
    wait_for_the_second_try()
    assert is_ai_resolved(ticket) == resolved


def test_a_false_claim_before_any_fix_is_still_checked(claude, ticket, sync):
    sync.add_check()
    sync.add_runbook()
    claude.script(proposal(), proposal(reading="fixed"))
    work()
    reply(ticket, "It works now.")
    wait_for_the_second_try()
    assert said_by_ai(ticket)[-1].startswith("Our check of your account still shows the problem")
    assert steps_of(ticket) == [("icon", "waiting")]


def test_an_inconclusive_first_check_is_taken_again_before_the_next_fix(claude, ticket, sync, service):
    sync.add_check()
    working, service.routes["/status"] = service.routes["/status"], Response(503, "")
    claude.script(proposal(), proposal(reading="not_helped", reply="Restart."), proposal(reading="done"))
    work()
    service.routes["/status"] = working
    reply(ticket, "No luck.")
    sync.state = "healthy"
    reply(ticket, "Done.")
    assert checks() == [("before", "inconclusive"), ("before", "failed"), ("after", "passed")]
    assert is_ai_resolved(ticket)


def test_a_proven_fault_that_is_back_goes_to_staff(claude, advised, sync, staff):
    sync.state = "healthy"
    claude.script(proposal(reading="done"), proposal(reading="not_helped"))
    reply(advised, "Done.")
    reply(advised, "It has stopped again.")
    advised.refresh_from_db()
    assert (advised.status, advised.handler, advised.reopened_from) == ("open", "human", "ai")
    actions.dismiss_thanks(ticket=advised, actor=staff)
    assert (advised.status, advised.resolved_by, advised.reopened_from) == ("resolved", "ai", "")


def test_the_database_refuses_a_resolution_without_evidence(advised):
    with pytest.raises(IntegrityError):
        Session.objects.update(status="resolved", ended_at=timezone.now())


def test_an_edited_check_is_taken_again_before_the_next_fix(claude, advised, sync):
    Tool.objects.filter(key="status").update(timeout=5)
    claude.script(proposal(reading="not_helped", reply="Restart."), proposal(reading="done"))
    reply(advised, "No luck.")
    sync.state = "healthy"
    reply(advised, "Done.")
    assert checks() == [("before", "failed"), ("before", "failed"), ("after", "passed")]
    assert is_ai_resolved(advised)
