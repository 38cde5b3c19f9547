import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.assessment import Usage, assess
from policies.expressions.paging import Page
from policies.expressions.scope import Origin, Scope
from policies.gate import Ruling
from policies.models import Risk, Tool
from tests.policies.expressions.seeded import seeded

CHARGE = {"id": "ch_1", "amount": 1900, "currency": "usd"}
REFUND = {
    "risk": "low",
    "arguments": {"properties": {"charge": {}, "note": {}, "state": {"enum": ["open"]}}},
    "choose_from": {"charge": {"list": "results.charges", "value": "id"}},
    "form": {"charge": "{arguments.charge}"},
}
UNUSED = Usage()


def assessed(arguments, listed=(CHARGE,), *, origin=Origin.OWN, usage=UNUSED, **fields):
    listed = listed if isinstance(listed, list) else list(listed)
    scope = Scope.starting_from({"customer.email": "ann@example.com"}).adding(
        "results.charges", listed, origin
    )
    return assess(Tool(**REFUND | fields), arguments, scope=scope, origins={}, usage=usage)


def test_the_summary_and_the_inputs_come_from_the_listed_item():
    summary = "Refund {money(chosen.charge.amount, chosen.charge.currency)}."

    found = assessed({"charge": "ch_1"}, summary=summary, form={"sum": "{chosen.charge.amount}"})

    assert (found.summary, found.inputs, found.obstacle) == (
        "Refund $19.00.",
        {"chosen.charge.amount": 1900},
        None,
    )


IDS = st.sampled_from(["a", "A", "a ", "", 1, "1", 0, True, None, {"a": 1}])


@seeded
@given(IDS | st.lists(IDS, max_size=3), st.lists(st.sampled_from(["a", 1, "", None]), max_size=3))
def test_only_listed_values_pass(wanted, ids):
    found = assessed({"charge": wanted}, [{"id": each} for each in ids])

    named = [str(each) for each in (wanted if isinstance(wanted, list) else [wanted])]
    is_allowed = named and len(set(named)) == len(named) and set(named) <= {str(each) for each in ids if each}
    assert found.obstacle == (None if is_allowed else Ruling.NOT_LISTED)


@pytest.mark.parametrize(
    ("listed", "origin", "obstacle"),
    [
        (Page([CHARGE]), Origin.OWN, None),
        ([CHARGE], Origin.TYPED, Ruling.NOT_LISTED),
        (Page([{"id": "ch_2"}]), Origin.OWN, Ruling.MISSING_VALUE),
        ([CHARGE, {"amount": 1}], Origin.OWN, Ruling.MISSING_VALUE),
        ([CHARGE, CHARGE | {"amount": 1}], Origin.OWN, Ruling.MISSING_VALUE),
    ],
)
def test_a_list_must_be_the_customer_s_own_and_leave_no_doubt(listed, origin, obstacle):
    assert assessed({"charge": "ch_1"}, listed, origin=origin).obstacle == obstacle


@pytest.mark.parametrize(
    ("that", "obstacle"),
    [
        ("chosen.charge.amount < `2000`", None),
        ("chosen.charge.amount < `1000`", Ruling.UNMET),
        ("!chosen.charge.refunded", Ruling.MISSING_VALUE),
        ("!results.charges[?disputed]", Ruling.MISSING_VALUE),
        ("arguments.note != 'x'", Ruling.MISSING_VALUE),
        ("!contains(keys(arguments), 'note') || arguments.note != 'x'", None),
    ],
)
def test_a_requirement_must_be_known_to_hold(that, obstacle):
    assert assessed({"charge": "ch_1"}, requires=[{"that": that}]).obstacle == obstacle


WHEN = {"`true`": True, "chosen.charge.amount > `5000`": False, "chosen.charge.missing": True, "(": True}


@seeded
@given(
    st.sampled_from(Risk.values),
    st.lists(st.tuples(st.sampled_from(list(WHEN)), st.sampled_from(["medium", "high"])), max_size=3),
    st.dictionaries(st.sampled_from(["per_customer_per_day", "per_day"]), st.integers(0, 3)),
    st.builds(Usage, st.integers(0, 2), st.integers(0, 2)),
)
def test_the_risk_is_the_highest_that_anything_asks_for(risk, rules, limit, usage):
    raise_risk = [{"when": when, "to": to} for when, to in rules]

    found = assessed({"charge": "ch_1"}, risk=risk, raise_risk=raise_risk, limit=limit, usage=usage)

    asked = [risk, *(to for when, to in rules if WHEN[when])]
    if usage.by_customer >= limit.get("per_customer_per_day", 9) or usage.by_all >= limit.get("per_day", 9):
        asked.append("high")
    assert found.risk == max(asked, key=Risk.values.index)
    assert found.raised_because or found.risk == risk


@pytest.mark.parametrize(
    ("url", "arguments", "origin"),
    [
        ("/plans", {}, Origin.FIXED),
        ("/plans?state={arguments.state}", {"state": "open"}, Origin.FIXED),
        ("/charges/{arguments.charge}", {"charge": "ch_1"}, Origin.OWN),
        ("/charges?of={customer.email}&about={arguments.note}", {"note": "x"}, Origin.OWN),
        ("/charges?of={arguments.note}", {"note": "x"}, Origin.TYPED),
        ("/charges?of={arguments.note}", {}, Origin.TYPED),
        ("/charges/{arguments.note}?by={customer.email}", {"note": "x"}, Origin.TYPED),
        ("/search?q={customer.email}+{arguments.note}", {"note": "x"}, Origin.TYPED),
        ("/charges?like={results.charges[0].id}&about={arguments.note}", {"note": "x"}, Origin.OWN),
        ("/charges?of={arguments.note}&in={results.charges[0].currency}", {"note": "x"}, Origin.TYPED),
        ("/charges?of={arguments.note}&for={ticket.id}", {"note": "x"}, Origin.TYPED),
    ],
)
def test_a_result_is_the_customer_s_own_only_if_nothing_typed_picks_it(url, arguments, origin):
    assert assessed(arguments, url=url, form=None).origin == origin


@pytest.mark.parametrize(
    ("form", "origin"),
    [
        ({"of": ["{customer.email}"], "about": ["{arguments.note}"]}, Origin.OWN),
        ({"of": ["{customer.email}", "{arguments.note}"]}, Origin.TYPED),
        ({"where": {"or": [{"of": "{customer.email}"}, {"id": "{arguments.note}"}]}}, Origin.TYPED),
    ],
)
def test_a_typed_value_beside_the_customer_in_a_list_may_widen_the_request(form, origin):
    assert assessed({"note": "x"}, form=form).origin == origin
