"""Whatever the provider does, the ticket gets a retry or a hand-off."""

import pytest
from django.utils import timezone

from agents import health
from agents.models import ModelCall
from policies.models import Budget, ModelSettings
from tests.agents.driving import handed_off, let_pass, proposal, said_by_ai, session_of, work, write
from tests.factories import TicketFactory
from tests.scripted_api import HANG_UP, Held, Reply, error, message

PASSING = {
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
    "schema_enforcement_failed",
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


@pytest.mark.parametrize("failure", PASSING.values(), ids=PASSING)
def test_a_passing_error_gets_three_tries(claude, ticket, still_clock, failure):
    claude.otherwise = failure
    for tries, delay in [(1, 2), (2, 8)]:
        work()
        assert (len(claude.requests), (session_of(ticket).due_at - still_clock).total_seconds()) == (
            tries,
            delay,
        )
        let_pass(delay)
    work()
    assert (handed_off(ticket), len(claude.requests), said_by_ai(ticket)) == ("provider_failed", 3, [])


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
    ("failure", "words"), [(FINAL["401"], "ANTHROPIC_API_KEY"), (FINAL["a spend limit"], "spend limit")]
)
def test_a_banner_stands_until_a_call_succeeds(claude, ticket, staff, signed_in, failure, words):
    claude.script(failure, proposal())
    work()
    assert words in signed_in(staff).get("/desk/").text
    assert health.notices(ticket.requester) == []
    TicketFactory(product=ticket.product)
    work()
    assert words not in signed_in(staff).get("/desk/").text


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
