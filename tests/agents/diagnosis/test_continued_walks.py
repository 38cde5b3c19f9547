"""A walk that is left, for another problem or for staff, goes on where it stood."""

from functools import partial

import pytest
from django.utils import timezone

from agents import audit
from agents.diagnosis import pending
from agents.diagnosis.approvals import approve, reject
from agents.insights.runbooks import funnels
from agents.insights.scope import Scope
from agents.models import Walk
from policies.models import Tool
from support.errors import Conflict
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
from tests.agents.fixing import (
    RELINK_STEP,
    STEPS,
    answering,
    last_call,
    press,
    steps_of,
)
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import sections
from tests.tool_service import Response
from tickets import actions

LAST = {"id": "last", "say": "Reinstall."}
QUOTA = "Empty the recycle bin."


@pytest.fixture(autouse=True)
def stays_within_the_rules(article):
    ArticleFactory(product=article.product, key="quota", title="Quota is full", body=QUOTA)
    yield
    assert audit.violations() == []


def quota(**changes):
    cited = [{"article_key": "quota", "quote": QUOTA}]
    usual = {"problem_type": "quota", "citations": cited, "reply": "Empty it.", "summary": "Quota is full."}
    return proposal(**usual | changes)


@pytest.fixture
def begin(claude, ticket, sync):
    def walk(steps=STEPS, **changes):
        sync.add_runbook(steps)
        claude.script(proposal(**changes))
        work()

    return walk


@pytest.fixture
def hand_back(claude, ticket, staff):
    def back(*answers):
        actions.take(ticket=ticket, actor=staff)
        actions.hand_back(ticket=ticket, actor=staff)
        claude.script(*answers or [proposal()])
        work()

    return back


def funnel_for(staff):
    [funnel], _ = funnels(Scope(staff, since=timezone.localdate(), until=timezone.localdate()))
    return funnel


def turn_away(claude, ticket):
    claude.script(quota(problem_number=0))
    reply(ticket, "My quota is full, and the recycle bin is huge.")
    assert said_by_ai(ticket)[-1] == "Empty it."


def come_back(claude, ticket, *more, **changes):
    claude.script(quota(problem_number=2, reading="withdrawn", **changes), *more)
    reply(ticket, "Never mind the quota.")


@pytest.mark.parametrize(("at", "said"), [("icon", "Is the icon grey?"), ("resume", "Choose *Resume*.")])
def test_a_step_is_given_again_after_another_problem(claude, ticket, begin, at, said):
    begin()
    if at == "resume":
        press(ticket, "icon", "yes")
    turn_away(claude, ticket)
    come_back(claude, ticket)
    assert said_by_ai(ticket)[-1].endswith(said)
    assert (steps_of(ticket)[-1], Walk.objects.get().outcome) == ((at, "waiting"), "under_way")


@pytest.mark.parametrize("risk", ["medium", "high"])
def test_a_tool_step_is_asked_for_afresh_after_another_problem(claude, ticket, sync, begin, admin, risk):
    sync.add_check()
    sync.add_relink(risk)
    begin([RELINK_STEP])
    stale, decider = last_call(), admin if risk == "high" else ticket.requester
    turn_away(claude, ticket)
    come_back(claude, ticket)
    with pytest.raises(Conflict):
        approve(call=stale, actor=decider)
    approve(call=last_call(), actor=decider)
    work()
    assert (outcomes(ticket), len(sync.sent("/relink"))) == (["proven", "withdrawn"], 1)


@pytest.mark.parametrize("signs_in_meanwhile", [False, True])
def test_a_wait_for_a_sign_in_outlasts_another_problem(claude, article, sync, staff, signs_in_meanwhile):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    by_mail = partial(actions.write_as_customer, ticket=ticket, actor=ticket.requester, channel="mail")
    claude.script(proposal(), quota(problem_number=0), quota(problem_number=2, reading="withdrawn"))
    work()
    by_mail(body="My quota is full, and the recycle bin is huge.")
    work()
    by_mail(body="Never mind the quota.")
    if signs_in_meanwhile:
        pending.confirm_identity(ticket=ticket, actor=ticket.requester)
    work()
    if not signs_in_meanwhile:
        assert ("once you have signed in" in said_by_ai(ticket)[-1], sync.sent("/relink")) == (True, [])
        pending.confirm_identity(ticket=ticket, actor=ticket.requester)
        work()
    assert outcomes(ticket) == ["proven", "withdrawn"]


def test_a_step_is_still_translated_after_another_problem(claude, ticket, sync):
    sync.add_runbook()
    german, claude.translations = {"customer_language": "German"}, {"Is the icon grey?": "Ist es grau?"}
    claude.script(proposal(**german), quota(problem_number=0, **german))
    work()
    reply(ticket, "Meine Quota ist voll: recycle bin.")
    come_back(claude, ticket, **german)
    assert said_by_ai(ticket)[-1].endswith("Ist es grau?")


def test_a_stale_button_does_not_answer_another_runbooks_step_of_that_name(claude, ticket, sync, begin, api):
    def shown():
        return customer.get(f"/api/tickets/{ticket.pk}").json()["pending"]["step"]

    def answer(step):
        return customer.post(f"/api/tickets/{ticket.pk}/answer", {"step": step, "answer": "yes"}).status_code

    customer = api(ticket.requester)
    sync.add_runbook([STEPS[0] | {"ask": "May I empty the bin?"}, *STEPS[1:]], key="quota")
    begin()
    first = shown()
    claude.script(quota(problem_number=0))
    reply(ticket, "My quota is full, and the recycle bin is huge.")
    second = shown()
    assert answer(first) == 409
    come_back(claude, ticket)
    assert (answer(second), answer(first)) == (409, 200)
    assert steps_of(ticket) == [("icon", "yes"), ("icon", "unfinished")]


def test_a_walk_goes_on_when_the_problem_turns_out_to_be_its_type_after_all(claude, ticket, sync, begin):
    begin()
    press(ticket, "icon", "yes")
    sync.add_runbook([LAST])
    claude.script(quota(problem_number=1), proposal(problem_number=1, reading="not_helped"))
    reply(ticket, "It says that my quota is full: recycle bin.")
    reply(ticket, "The bin was empty.")
    assert said_by_ai(ticket)[1:] == ["Choose *Resume*.", "Empty it.", "Choose *Resume*."]
    assert [walk.outcome for walk in Walk.objects.all()] == ["abandoned", "under_way"]


def test_a_walk_goes_on_after_each_hand_back_on_its_version(claude, ticket, sync, begin, hand_back, staff):
    begin()
    press(ticket, "icon", "yes")
    sync.add_runbook([LAST])
    hand_back()
    claude.script(proposal(reading="not_helped"))
    reply(ticket, "No luck.")
    hand_back()
    assert said_by_ai(ticket) == ["Is the icon grey?", *["Choose *Resume*."] * 2, *["Restart the app."] * 2]
    funnel = funnel_for(staff)
    assert (funnel.version.number, funnel.walks, funnel.lost) == (1, 1, 0)
    assert [(stop.step_id, dict(+stop.exits)) for stop in funnel.stops] == [
        ("icon", {"went_on": 1}),
        ("resume", {"went_on": 1}),
        ("restart", {"with_ai": 1}),
    ]


def test_the_local_reasoner_goes_on_after_a_hand_back(ticket, sync, staff):
    sync.add_runbook()
    work()
    press(ticket, "icon", "yes")
    actions.take(ticket=ticket, actor=staff)
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert steps_of(ticket) == [("resume", "waiting")]
    actions.take(ticket=ticket, actor=staff)
    write(ticket, "That did not help.")
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert steps_of(ticket) == [("resume", "not_helped"), ("restart", "waiting")]


def test_a_hand_off_before_the_new_walks_first_step_loses_no_place(ticket, sync, begin, hand_back, staff):
    sync.add_check()
    begin()
    press(ticket, "icon", "no")
    sync.state = "healthy"
    hand_back()
    assert (steps_of(ticket), [stop.step_id for stop in funnel_for(staff).stops]) == ([], ["icon", "restart"])
    sync.state = "paused"
    hand_back()
    assert steps_of(ticket) == [("restart", "waiting")]


@pytest.mark.parametrize("staff_wrote", [False, True])
def test_a_bare_answer_counts_unless_it_may_have_been_to_staff(ticket, begin, hand_back, staff, staff_wrote):
    begin()
    actions.take(ticket=ticket, actor=staff)
    if staff_wrote:
        actions.reply(ticket=ticket, actor=staff, body="Is your laptop on?")
    write(ticket, "Yes")
    hand_back(answering((1, "Yes", "yes"), reading="answer", step_answer="yes"))
    assert steps_of(ticket)[0] == ("icon", "waiting" if staff_wrote else "yes")


@pytest.mark.parametrize(
    ("quote", "taken"), [("my icon is blue", "no"), ("The tray icon has been grey", "waiting")]
)
def test_words_to_staff_answer_a_step_only_if_they_came_after_it(
    ticket, begin, hand_back, staff, quote, taken
):
    begin()
    actions.reply(ticket=ticket, actor=staff, body="How is it going?")
    write(ticket, "I have looked, and my icon is blue.")
    hand_back(answering((1, quote, "no"), reading="answer"))
    assert steps_of(ticket)[0] == ("icon", taken)


@pytest.mark.parametrize(
    ("response", "steps"),
    [
        (Response(500, "Oh dear"), [("last", "waiting")]),
        (Response(409, "No"), [("last", "waiting")]),
        (None, [("relink", "waiting")]),
    ],
    ids=["unknown", "failed", "refused"],
)
def test_a_change_is_taken_again_only_if_it_never_went_out(
    ticket, sync, service, hand_back, claude, response, steps
):
    sync.add_relink()
    sync.add_runbook([RELINK_STEP, LAST])
    if response:
        service.routes["/relink"] = response
    Tool.objects.filter(key="relink").update(enabled=bool(response))
    claude.script(proposal())
    work()
    assert handed_off(ticket) == "tool_failed"
    Tool.objects.filter(key="relink").update(enabled=True)
    hand_back()
    assert (steps_of(ticket), len(sync.sent("/relink"))) == (steps, 1)


def test_a_change_that_was_made_is_not_taken_again(ticket, sync, begin, hand_back):
    sync.add_relink()
    begin([RELINK_STEP, LAST])
    hand_back()
    assert (steps_of(ticket), len(sync.sent("/relink"))) == ([("last", "waiting")], 1)


def test_staff_are_not_asked_again_for_what_they_rejected(ticket, sync, begin, hand_back, admin):
    sync.add_relink("high")
    begin([RELINK_STEP, LAST])
    reject(call=last_call(), actor=admin)
    hand_back()
    assert (steps_of(ticket), sync.sent("/relink")) == ([("last", "waiting")], [])


def test_a_request_for_consent_that_the_hand_off_withdrew_is_made_again(ticket, sync, begin, hand_back):
    sync.add_relink("medium")
    begin([RELINK_STEP, LAST])
    hand_back()
    assert (steps_of(ticket), last_call().status) == ([("relink", "waiting")], "awaiting_consent")


@pytest.mark.parametrize(("is_edited", "said"), [(False, "Choose Resume in the tray menu."), (True, "New.")])
def test_an_exhausted_runbook_is_walked_again_only_once_edited(
    claude, ticket, sync, begin, hand_back, is_edited, said
):
    begin([LAST])
    claude.script(proposal(reading="not_helped"))
    reply(ticket, "No luck.")
    assert handed_off(ticket) == "runbook_exhausted"
    if is_edited:
        sync.add_runbook([{"id": "new", "say": "New."}])
    hand_back()
    assert said_by_ai(ticket) == ["Reinstall.", said]


def test_a_disabled_runbook_is_not_continued(ticket, sync, begin, hand_back):
    begin()
    sync.add_runbook(enabled=False)
    hand_back()
    assert (steps_of(ticket), said_by_ai(ticket)[-1]) == ([], "Choose Resume in the tray menu.")


def test_a_ticket_that_was_resolved_meanwhile_starts_afresh(ticket, begin, hand_back, staff):
    begin(other_problems=["Quota is full."])
    press(ticket, "icon", "yes")
    actions.take(ticket=ticket, actor=staff)
    actions.resolve(ticket=ticket, actor=staff)
    write(ticket, "It is back.")
    actions.reply(ticket=ticket, actor=staff, body="Sorry to hear that.")
    hand_back()
    assert (steps_of(ticket), outcomes(ticket)) == ([("icon", "waiting")], [None])


@pytest.mark.parametrize(("staff_fixed_it", "outcome"), [(False, "proven"), (True, "nothing_wrong")])
def test_proof_needs_a_failed_check_in_the_new_session(
    claude, ticket, sync, begin, hand_back, staff_fixed_it, outcome
):
    sync.add_check()
    begin([LAST])
    sync.state = "healthy" if staff_fixed_it else "paused"
    hand_back()
    sync.state = "healthy"
    claude.script(proposal(reading="fixed"))
    reply(ticket, "It works.")
    assert (outcomes(ticket), resolved_by(ticket)) == ([outcome], "customer" if staff_fixed_it else "ai")


def test_a_hand_back_brings_back_the_open_problems_and_no_others(claude, ticket, sync, hand_back):
    sync.add_check()
    sync.add_runbook([LAST])
    write(ticket, "My quota is full, so where is the recycle bin?")
    question = {"kind": "question", "summary": "Where is the bin?"}
    claude.script(quota(**question), proposal(problem_number=0, other_problems=["Quota is full."]))
    work()
    reply(ticket, "Thanks. Also, the tray icon is grey, and my quota is full.")
    assert outcomes(ticket) == [None] * 3
    claude.script(quota(**question, problem_number=1, reading="fixed"))
    reply(ticket, "I found the recycle bin, thanks.")
    assert outcomes(ticket) == ["confirmed", None, None]

    hand_back(proposal(other_problems=["Where is the bin?"]))
    listed = sections(claude.requests[-1])["untrusted_problems"]
    assert [(each["summary"], each["state"]) for each in listed] == [
        ("Syncing is paused.", "current"),
        ("Quota is full.", "waiting"),
    ]
    sync.state = "healthy"
    claude.script(proposal(reading="fixed", updates=[{"problem_number": 2, "reading": "withdrawn"}]))
    reply(ticket, "It works, and never mind the quota.")
    # The question ended on the customer's word, so the ticket is not the AI's to claim.
    assert (outcomes(ticket), resolved_by(ticket)) == (["proven", "withdrawn"], "customer")


def test_the_problem_that_the_ai_gave_up_on_comes_last(claude, ticket, sync, hand_back):
    sync.add_runbook()
    claude.script(proposal(confidence=0.1, summary="A contract.", other_problems=["Syncing is paused."]))
    work()
    assert handed_off(ticket) == "low_confidence"
    hand_back()
    assert [each.summary for each in session_of(ticket).problems.all()] == [
        "Syncing is paused.",
        "A contract.",
    ]
    assert steps_of(ticket) == [("icon", "waiting")]


def test_an_answered_question_is_not_answered_again(claude, ticket, sync, hand_back):
    sync.add_check()
    sync.add_runbook([LAST])
    write(ticket, "My quota is full, so where is the recycle bin?")
    claude.script(quota(kind="question", other_problems=["Syncing is paused."]), proposal())
    work()
    hand_back()
    sync.state = "healthy"
    claude.script(proposal(reading="fixed"), quota(kind="question", reading="fixed"))
    reply(ticket, "It works.")
    assert "Did I also answer your question?" in said_by_ai(ticket)[-1]
    reply(ticket, "Yes, thanks.")
    assert (outcomes(ticket), said_by_ai(ticket).count("Empty it.")) == (["proven", "confirmed"], 1)


def test_the_message_that_upset_does_not_end_the_next_session_too(claude, ticket, begin, hand_back):
    begin()
    claude.script(proposal(is_upset=True))
    reply(ticket, "This is outrageous!")
    assert handed_off(ticket) == "upset"
    hand_back(proposal(is_upset=True))
    assert steps_of(ticket) == [("icon", "waiting")]
