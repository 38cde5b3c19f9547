"""Whatever the provider does, the ticket gets a retry or a hand-off."""

import pytest
from django.utils import timezone

from agents.models import ModelCall
from agents.reasoners import health
from policies.models import AskSettings, Budget, ModelSettings
from tests.agents.chats import chatting
from tests.agents.driving import handed_off, let_pass, proposal, said_by_ai, session_of, work, write
from tests.factories import TicketFactory
from tests.scripted_api import HANG_UP, MODELS, Held, Reply, error, message

TRANSIENT = {
    **{str(status): error(status) for status in (408, 409, 429, 500, 502, 503, 504, 529)},
    "a proxy's page": Reply(502, "<h1>Bad gateway</h1>"),
    "a dropped line": HANG_UP,
}
FINAL = {
    **{str(status): error(status) for status in (400, 401, 402, 403, 404, 413, 422)},
    "a spend limit": error(429, "rate_limit_error", code="enforced_spend_limit_reached"),
    "an HTML 200": Reply(200, "<html>Sign in to the Wi-Fi</html>"),
    "an empty 200": Reply(200, {}),
    "broken JSON": Reply(200, "{", {"Content-Type": "application/json"}),
}
STOPS = [
    "max_tokens",
    "stop_sequence",
    "tool_use",
    "pause_turn",
    "refusal",
    "model_context_window_exceeded",
    "one_not_invented_yet",
    None,
]
UNUSABLE = {
    **{str(stop): message(proposal(), stop_reason=stop) for stop in STOPS},
    "prose": message("I think that it is paused."),
    "nothing": message(""),
    "a missing field": message({"confidence": 0.9}),
    **{
        f"confidence {value}": message(proposal(confidence=value))
        for value in (85, -0.1, float("nan"), True, "0.9")
    },
    "an unknown severity": message(proposal(severity="dire")),
    "an endless reply": message(proposal(reply="x" * 100_001)),
}


@pytest.fixture
def still_clock(monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    return now


def waits_until_it_stops(ticket, now):
    """The seconds between one try and the next."""
    waits = []
    work()
    while (session := session_of(ticket)).is_active and session.due_at:
        waits.append(round((session.due_at - now).total_seconds()))
        let_pass(60)
        work()
    return waits


@pytest.mark.parametrize("failure", TRANSIENT.values(), ids=TRANSIENT)
def test_a_transient_error_is_tried_again(claude, ticket, still_clock, failure):
    claude.script(failure, failure, failure, proposal())
    assert waits_until_it_stops(ticket, still_clock) == [2, 8, 15]
    assert len(said_by_ai(ticket)) == 1


def test_an_outage_is_waited_out_for_two_minutes(claude, ticket, still_clock):
    claude.otherwise = error(529)
    waits = waits_until_it_stops(ticket, still_clock)
    assert waits[:6] == [2, 8, 15, 20, 20, 20]
    assert 110 < sum(waits) <= 120  # the calls themselves took the rest
    assert (handed_off(ticket), said_by_ai(ticket)) == ("provider_failed", [])


@pytest.mark.parametrize(("seconds", "tries"), [(0, 1), (9, 3)])
def test_an_admin_sets_how_long_to_keep_trying(claude, ticket, still_clock, seconds, tries):
    Budget(retry_seconds=seconds).save()
    claude.otherwise = error(529)
    waits_until_it_stops(ticket, still_clock)
    assert (handed_off(ticket), len(claude.requests)) == ("provider_failed", tries)


def test_an_outage_spends_none_of_the_session_s_calls(claude, ticket, still_clock):
    Budget(model_calls=1).save()
    claude.script(error(529), error(529), proposal())
    waits_until_it_stops(ticket, still_clock)
    assert len(said_by_ai(ticket)) == 1


def test_health_shows_an_outage_until_a_call_succeeds(claude, ticket, admin, signed_in):
    claude.script(error(529), error(529, text="Overloaded"), proposal())
    shown = []
    for _ in range(3):
        work()
        let_pass(60)
        shown.append("Anthropic is not answering" in signed_in(admin).get("/admin/").text)
    assert shown == [False, True, False]


@pytest.mark.parametrize(("failures", "answers"), [(1, 1), (2, 1), (3, 0)])
def test_an_answer_that_broke_its_schema_gets_three_calls(claude, ticket, failures, answers):
    broken = message(proposal(reply="Never this."), stop_reason="schema_enforcement_failed")
    claude.script(*[broken] * failures, *[proposal()] * answers)
    work()
    assert said_by_ai(ticket) == ["Choose Resume in the tray menu."] * answers
    assert [call.budget_tokens for call in ModelCall.objects.all()] == [1000] * (failures + answers)
    assert answers or handed_off(ticket) == "unusable_output"


@pytest.mark.parametrize(
    ("header", "delay"), [("30", 30), ("3600", 60), ("inf", 60), ("nan", 2), ("soon", 2)]
)
def test_retry_after_is_obeyed_up_to_a_minute(claude, ticket, still_clock, header, delay):
    claude.script(error(429, "rate_limit_error", headers={"retry-after": header}), proposal())
    work()
    write(ticket, "Hello?")
    assert (session_of(ticket).due_at - still_clock).total_seconds() == delay
    let_pass(delay)
    work()
    assert len(said_by_ai(ticket)) == 1


def test_an_answer_starts_the_count_of_tries_afresh(claude, ticket):
    claude.script(*[error(529), error(529), proposal(search_query="tray")] * 2)
    for _ in range(5):
        work()
        let_pass(8)
    assert len(said_by_ai(ticket)) == 1


def test_a_call_that_hangs_is_given_up_and_tried_again(claude, ticket):
    Budget(call_seconds=1).save()
    slow = Held(proposal(reply="Too late."))
    claude.script(slow)
    work()
    slow.release.set()
    assert "within 1 s" in ModelCall.objects.get().error

    Budget.objects.update(call_seconds=60)
    claude.script(proposal())
    let_pass(2)
    work()
    assert said_by_ai(ticket) == ["Choose Resume in the tray menu."]


@pytest.mark.parametrize("failure", FINAL.values(), ids=FINAL)
def test_any_other_error_hands_off_at_once(claude, ticket, failure):
    claude.script(failure)
    work()
    assert (handed_off(ticket), len(claude.requests)) == ("provider_failed", 1)
    assert session_of(ticket).escalation.summary["problem"].startswith(ticket.subject)


@pytest.mark.parametrize("answer", UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_answer_hands_off_at_once_and_is_paid_for(claude, ticket, answer):
    claude.script(answer)
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == ("unusable_output", [])
    assert ModelCall.objects.get().budget_tokens == 1000


def test_a_nul_from_the_model_is_dropped(claude, ticket):
    claude.script(proposal(reply="Choose\0 Resume.", summary="\0", possible_causes=["\0"]))
    work()
    assert said_by_ai(ticket) == ["Choose Resume."]


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (FINAL["401"], "ANTHROPIC_API_KEY"),
        (FINAL["a spend limit"], "spend limit"),
        (error(400, text="You have reached your specified workspace API usage limits."), "spend limit"),
        (error(400, text="This workspace has been disabled."), "This workspace has been disabled."),
        (error(403, text="This organization has been disabled."), "This organization has been disabled."),
        (error(400, text="Worded anew.", code="workspace_human_review_disabled"), "Worded anew."),
        (error(400, text="Its key is off.", code="cmek_key_disabled"), "Its key is off."),
        (error(404, "not_found_error", "model: claude-sonet"), "does not know the model"),
    ],
)
def test_a_banner_stands_until_a_call_succeeds(claude, ticket, staff, signed_in, failure, words):
    claude.script(failure, proposal())
    work()
    assert words in signed_in(staff).get("/desk/").text
    assert health.notices(ticket.requester) == []
    TicketFactory(product=ticket.product)
    work()
    assert words not in signed_in(staff).get("/desk/").text


def test_a_refusal_of_any_other_kind_raises_a_banner_once_it_repeats(claude, ticket, staff, signed_in):
    claude.otherwise = error(400, text="This model does not take effort.")
    work()
    assert "does not take effort" not in signed_in(staff).get("/desk/").text
    TicketFactory(product=ticket.product)
    work()
    assert "does not take effort" in signed_in(staff).get("/desk/").text


def test_health_names_an_unknown_model_though_others_answer(claude, ticket, admin, signed_in):
    AskSettings(supervisor_model="claude-sonet").save()
    claude.otherwise = lambda request: proposal() if request["model"] in MODELS else error(404)
    chatting.start(ticket.requester, ticket.product, chatting.QUESTION)
    TicketFactory(product=ticket.product)
    work()
    assert "does not know the model claude-sonet" in signed_in(admin).get("/admin/").text
    AskSettings.objects.update(supervisor_model="")
    assert "claude-sonet" not in signed_in(admin).get("/admin/").text


def test_with_no_key_the_local_reasoner_does_not_stand_in(claude, ticket, settings, admin, signed_in):
    settings.ANTHROPIC_API_KEY = ""
    work()
    assert (handed_off(ticket), said_by_ai(ticket), claude.requests) == ("provider_failed", [], [])
    assert "Set ANTHROPIC_API_KEY" in signed_in(admin).get("/admin/").text


def test_the_model_is_the_one_set_in_admin(claude, ticket):
    ModelSettings(model="claude-haiku-5-5", effort="", max_output_tokens=2000).save()
    claude.script(proposal())
    work()
    [request] = claude.requests
    assert (request["max_tokens"], list(request["output_config"])) == (2000, ["format"])
    assert session_of(ticket).diagnoses.get().model == "claude-haiku-5-5"
