import re
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from policies.conditions import reshape
from policies.expressions.errors import Undecided
from tests.policies.expressions.seeded import seeded

REPEATS = "repeats(@, &[amount, currency], &created, '1h')[].id"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("money(`123456`, 'usd')", "$1,234.56"),
        ("money(`-5`, 'EUR')", "-€0.05"),
        ("money(`1900`, 'cad')", "CA$19.00"),
        ("money(`1900`, 'jpy')", "¥1,900"),
        ("money(`1900`, 'kwd')", "KWD 1.900"),
        ("money(`0`, 'chf')", "CHF 0.00"),
        ("price(`19.5`, 'usd')", "$19.50"),
        ("price('0.125', 'usd')", "$0.125"),
        ("times(`0.1`, `3`)", 0.3),
        ("only(`[false]`)", False),
    ],
)
def test_a_function_gives_its_value(expression, value):
    assert reshape(expression, {}) == value


@seeded
@given(st.integers(0, 10**15), st.sampled_from([("usd", 2), ("krw", 0), ("bhd", 3)]))
def test_money_keeps_every_digit(amount, currency):
    code, decimals = currency
    shown = reshape(f"money(@, '{code}')", amount)

    assert (int(re.sub(r"\D", "", shown)), len(shown.partition(".")[2])) == (amount, decimals)


@pytest.mark.parametrize(
    "expression",
    [
        *("money(`500`, 'isk')", "money(`500`, 'UGX')"),
        *("money(`19.5`, 'usd')", "money('1900', 'usd')", "money(`true`, 'usd')", "money(`1`, `null`)"),
        *("money(`1`, 'see evil.example')", "money(to_number('inf'), 'usd')", "price('a lot', 'usd')"),
        *(
            "only(`[]`)",
            "only(`[1, 1]`)",
            "days_since('yesterday')",
            "days_since(`null`)",
            "days_since(`1e30`)",
        ),
        'repeats(`[{"key": null, "at": 1}]`, &key, &at, \'1h\')',
        'repeats(`[{"key": 1, "at": null}]`, &key, &at, \'1h\')',
        "repeats(`[{\"at\": 1}]`, &key, &at, '1h')",
    ],
)
def test_a_function_never_guesses(expression):
    with pytest.raises(Undecided):
        reshape(expression, {})


def test_days_are_counted_from_any_common_form_of_time():
    then = timezone.now() - timedelta(days=90, hours=1)
    seconds = int(then.timestamp())
    forms = [seconds, seconds * 1000, str(seconds), str(seconds * 1000), then.isoformat(), f"{then:%FT%TZ}"]

    assert reshape("map(&days_since(@), @)", forms) == [90] * len(forms)


@seeded
@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(1, 2), st.sampled_from(["usd", "eur"])),
        unique_by=lambda row: row[0],
    )
)
def test_repeats_are_the_items_with_an_equal_one_shortly_before(rows):
    charges = [
        {"id": at, "created": at * 1800, "amount": amount, "currency": unit} for at, amount, unit in rows
    ]
    expected = [at for at, *key in sorted(rows) if any((at - gap, *key) in rows for gap in (1, 2))]

    assert reshape(REPEATS, charges) == expected


def test_of_two_charges_in_one_second_only_one_is_a_repeat():
    charges = [{"id": each, "created": 5, "amount": 1, "currency": "usd"} for each in "ab"]

    assert len(reshape(REPEATS, charges)) == 1
