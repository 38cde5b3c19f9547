"""Holds the recipe to its page's table, with the model proposing the refund and with the runbook doing it."""

from copy import deepcopy
from functools import partial
from threading import Barrier

import pytest

from agents.models import ToolCall
from agents.runner import run_turn
from tests.agents.driving import handed_off, outcomes, resolved_by, said_by_ai, session_of, work
from tests.factories import UserFactory
from tests.recipes.ledger import calling, charge_twice, diagnosis, refunding
from tests.recipes.stripe import DAY, MINUTE
from tests.threads import at_once
from tests.tool_service import Response


def refunded(stripe):
    """Every refund that Proofdesk asked for, whether or not Stripe made it."""
    return [request.form["charge"] for request in stripe.refund_requests]


def is_proven(ticket):
    return (resolved_by(ticket), outcomes(ticket)) == ("ai", ["proven"])


def why_handed_off(ticket):
    return handed_off(ticket), session_of(ticket).escalation.detail


def test_a_small_duplicate_is_refunded_and_proven_with_no_staff(desk, stripe):
    charge_twice(stripe, "someone.else@example.com")
    _, duplicate = desk.charge_twice()

    ticket = desk.complain(duplicate)

    assert is_proven(ticket)
    [request] = stripe.refund_requests
    assert request.form == {"charge": duplicate["id"], "amount": "1250", "reason": "duplicate"}
    assert request.headers["Idempotency-Key"]
    assert "done this for you:\n\n> Refund the duplicate charge of $12.50." in said_by_ai(ticket)[-1]


def test_the_model_finds_the_charge_with_one_look_up(by_model, claude, stripe):
    _, duplicate = by_model.charge_twice()
    claude.script(calling("charges"))

    assert is_proven(by_model.complain(duplicate))
    assert [duplicate["id"] in str(request) for request in claude.requests] == [False, True]


@pytest.mark.parametrize(
    ("amount", "currency", "shown", "rule"),
    [(10_000, "usd", "$100.00", "amount >="), (500, "jpy", "¥500", "currency !=")],
)
def test_a_large_or_foreign_one_is_refunded_after_approval(desk, stripe, amount, currency, shown, rule):
    _, duplicate = desk.charge_twice(amount, currency=currency)

    ticket = desk.complain(duplicate)

    [call] = desk.awaiting_approval()
    assert (call["summary"], refunded(stripe)) == (f"Refund the duplicate charge of {shown}.", [])
    assert rule in call["raised_because"]
    assert desk.approve().status_code == 200
    assert (is_proven(ticket), refunded(stripe)) == (True, [duplicate["id"]])


def test_of_three_equal_charges_the_first_is_kept_and_the_second_refund_needs_approval(desk, stripe):
    _, second = desk.charge_twice()
    third = stripe.add_charge(stripe.customers[0], ago=DAY - 2 * MINUTE)

    ticket = desk.complain(third, second)
    desk.wait()

    assert "limit of 1 a day for each customer" in desk.awaiting_approval()[0]["raised_because"]
    assert (resolved_by(ticket), refunded(stripe)) == ("", [third["id"]])
    desk.approve()
    assert (is_proven(ticket), refunded(stripe)) == (True, [third["id"], second["id"]])


def test_a_duplicate_is_found_behind_more_charges_than_stripe_lists_by_default(desk, stripe):
    _, duplicate = desk.charge_twice(ago=40 * DAY)
    for days in range(1, 30):
        stripe.add_charge(stripe.customers[0], ago=days * DAY)

    assert (is_proven(desk.complain(duplicate)), refunded(stripe)) == (True, [duplicate["id"]])


@pytest.mark.parametrize(
    "difference",
    [
        *[{"status": "failed"}, {"status": "pending"}, {"captured": False}, {"currency": "eur"}],
        *[{"description": "Order 2"}, {"ago": DAY - 61 * MINUTE}],
    ],
    ids=str,
)
def test_a_second_charge_that_is_no_duplicate_is_left_alone(by_model, stripe, difference):
    account = stripe.add_customer(by_model.customer.email)
    stripe.add_charge(account)

    ticket = by_model.complain(stripe.add_charge(account, **difference))

    assert ("shows nothing wrong" in said_by_ai(ticket)[-1], refunded(stripe)) == (True, [])


def test_with_no_charge_at_all_nothing_is_refunded(desk, stripe):
    stripe.add_customer(desk.customer.email)

    ticket = desk.complain({"id": "ch_guessed"})

    assert ("shows nothing wrong" in said_by_ai(ticket)[-1], refunded(stripe)) == (True, [])


def test_only_this_customers_duplicate_can_be_named(by_model, stripe):
    _, someone_elses = charge_twice(stripe, "someone.else@example.com")
    first, duplicate = by_model.charge_twice()

    ticket = by_model.complain(someone_elses, first, duplicate)

    rulings = ToolCall.objects.filter(tool_key="refund").values_list("ruling", flat=True)
    assert list(rulings) == ["not_listed", "not_listed", "run"]
    assert (is_proven(ticket), refunded(stripe)) == (True, [duplicate["id"]])


@pytest.mark.parametrize(
    ("both", "first_only", "words"),
    [
        ({"ago": 92 * DAY}, {}, "The charge is over 90 days old."),
        ({}, {"disputed": True}, "disputed or partly refunded"),
        ({}, {"amount_refunded": 500}, "disputed or partly refunded"),
        ({"currency": "isk"}, {}, "The charge is in isk"),
    ],
    ids=["old", "disputed", "partly refunded", "currency"],
)
def test_an_unmet_requirement_goes_to_staff_in_its_own_words(desk, stripe, both, first_only, words):
    first, duplicate = desk.charge_twice(**both)
    first |= first_only

    reason, detail = why_handed_off(desk.complain(duplicate))

    assert (reason, refunded(stripe)) == ("requirement_unmet", [])
    assert words in detail


def no_customer(stripe):
    stripe.customers[0]["email"] = "another@example.com"


def two_customers(stripe):
    stripe.add_customer(stripe.customers[0]["email"])


def over_a_page_of_charges(stripe):
    for days in range(2, 101):
        stripe.add_charge(stripe.customers[0], ago=days * DAY)


def a_missing_field(stripe):
    del stripe.charges[0]["refunded"]


def a_huge_answer(stripe):
    stripe.charges[0]["description"] = "x" * 2**20


def a_wrong_key(stripe):
    stripe.key_header = "X-Other"


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (no_customer, "has none"),
        (two_customers, "has 2"),
        (over_a_page_of_charges, "only one page"),
        (a_missing_field, "no field “refunded”"),
        (a_huge_answer, "1 MB"),
        (a_wrong_key, "401"),
    ],
)
def test_what_cannot_be_known_goes_to_staff_with_its_cause(desk, stripe, trouble, cause):
    _, duplicate = desk.charge_twice()
    trouble(stripe)

    ticket = desk.complain(duplicate)
    desk.wait()

    assert cause in why_handed_off(ticket)[1]
    assert refunded(stripe) == []
    assert all(
        request.query.get("email") or request.query.get("customer") for request in stripe.service.requests
    )


@pytest.mark.parametrize("which", [0, 1], ids=["the first", "the duplicate"])
def test_nothing_is_sent_if_staff_refunded_by_hand_while_the_approval_waited(desk, stripe, which):
    charges = desk.charge_twice(25_000)
    ticket = desk.complain(charges[1])
    stripe.refund(charges[which])

    desk.approve()

    assert (outcomes(ticket), refunded(stripe)) == (["recovered"], [])
    assert "did not carry this out" in said_by_ai(ticket)[-1]


@pytest.mark.parametrize("change", [{"disputed": True}, {"amount_refunded": 500}], ids=str)
def test_the_requirements_are_checked_again_after_the_approval(desk, stripe, change):
    first, duplicate = desk.charge_twice(25_000)
    ticket = desk.complain(duplicate)
    first |= change

    desk.approve()

    assert (handed_off(ticket), refunded(stripe)) == ("requirement_unmet", [])


def test_an_edit_to_the_connection_cancels_what_waited_for_approval(desk, claude, stripe):
    _, duplicate = desk.charge_twice(25_000)
    ticket = desk.complain(duplicate)
    [before] = desk.awaiting_approval()
    desk.load(("2024-06-20", "2024-04-10"))
    claude.otherwise = refunding(duplicate)

    assert (desk.approve().status_code, refunded(stripe)) == (409, [])

    assert desk.awaiting_approval()[0]["id"] != before["id"]
    lookups = [request for request in stripe.service.requests if request.path == "/v1/customers"]
    assert lookups[-1].headers["Stripe-Version"] == "2024-04-10"
    desk.approve()
    assert (is_proven(ticket), refunded(stripe)) == (True, [duplicate["id"]])


def test_a_refund_that_stripe_refuses_is_reported_as_failed(by_runbook, stripe, service):
    _, duplicate = by_runbook.charge_twice()
    create = service.routes["/v1/refunds"]
    service.routes["/v1/refunds"] = lambda request: stripe.refund(duplicate) and create(request)

    ticket = by_runbook.complain()

    assert (handed_off(ticket), len(stripe.refunds)) == ("tool_failed", 1)
    assert "it did not work" in said_by_ai(ticket)[-1]
    assert ToolCall.objects.get(tool_key="refund").result["error"]["code"] == "charge_already_refunded"


def test_a_pending_refund_is_not_called_done_and_the_check_decides(desk, stripe, service):
    _, duplicate = desk.charge_twice()
    service.routes["/v1/refunds"] = lambda request: stripe.refund(duplicate) | {"status": "pending"}

    ticket = desk.complain(duplicate)

    assert is_proven(ticket)
    assert "no confirmation" in said_by_ai(ticket)[-1]


def test_a_refund_that_got_a_server_error_is_not_sent_again(desk, stripe, service):
    _, duplicate = desk.charge_twice()
    service.routes["/v1/refunds"] = Response(500, {"error": {"type": "api_error"}})

    ticket = desk.complain(duplicate)
    desk.wait()

    reason, detail = why_handed_off(ticket)
    assert (reason, refunded(stripe)) == ("tool_failed", [duplicate["id"]])
    assert "$12.50" in detail


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("is_one_customer", [True, False])
def test_two_tickets_that_race_cannot_both_take_the_last_refund_of_the_day(
    by_runbook, claude, stripe, service, is_one_customer
):
    by_runbook.load(("per_day: 50", "per_day: 50" if is_one_customer else "per_day: 1"))
    second = by_runbook.customer if is_one_customer else UserFactory()
    for customer in {by_runbook.customer, second}:
        charge_twice(stripe, customer.email)
    for account in stripe.customers:  # A duplicate is left for the loser, even if both picked the same one.
        stripe.add_charge(account, ago=DAY - 2 * MINUTE)
    # Both have seen their duplicate before either refunds it.
    together, list_charges = Barrier(2), service.routes["/v1/charges"]

    def answer_both_at_once(request):
        answer = deepcopy(list_charges(request))
        together.wait(30)
        service.routes["/v1/charges"] = list_charges
        return answer

    service.routes["/v1/charges"] = answer_both_at_once
    claude.otherwise = diagnosis()
    tickets = [by_runbook.open(), by_runbook.open(second)]

    assert at_once(*(partial(run_turn, session_of(ticket).pk) for ticket in tickets)) == [None, None]
    work()

    assert len(refunded(stripe)) == 1
    assert "limit of 1 a day" in by_runbook.awaiting_approval()[0]["raised_because"]
