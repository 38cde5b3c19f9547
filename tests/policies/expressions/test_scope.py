"""What expressions read, and that nothing missing or unseen ever decides one."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.expressions import interpreter
from policies.expressions.errors import Undecided
from policies.expressions.paging import Page
from policies.expressions.scope import Origin, Scope, names_in
from policies.expressions.syntax import syntax_error
from tests.policies.expressions.seeded import seeded

ITEMS = st.lists(st.fixed_dictionaries({"paid": st.booleans(), "amount": st.integers(0, 3)}), max_size=4)
ATOMS = [
    *("length(results.list[?paid]) == `0`", "length(results.list[?!paid || amount > `1`]) > `1`"),
    *("!results.list[?paid && amount == `2`]", "contains(results.list[*].amount, `3`)"),
    *("sum(results.list[].amount) < `4`", "results.list[0].paid", "results.list[-1].amount == `0`"),
    *("length(results.list[:2] | [?paid]) == `1`", "max_by(results.list, &amount).paid"),
    *("![{all: results.list}][?all[?paid]]", "contains(to_string({all: results.list}), 'true')"),
]
CONDITIONS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds("!({})".format, inner)
        | st.builds("({}) {} ({})".format, inner, st.sampled_from(["&&", "||"]), inner)
    ),
    max_leaves=3,
)


def holds(condition, items):
    with suppress(Undecided):
        return Scope({"results.list": items}).holds(condition)


@seeded
@given(CONDITIONS, ITEMS, st.data())
def test_taking_a_field_away_never_turns_an_answer_around(condition, items, data):
    partial = [{name: item[name] for name in item if data.draw(st.integers(0, 3))} for item in items]

    if "to_string" not in condition:  # It reads no field by name.
        assert holds(condition, partial) in (None, holds(condition, items))


@seeded
@given(CONDITIONS, ITEMS, ITEMS)
def test_a_page_decides_only_what_the_whole_list_would(condition, first, rest):
    assert holds(condition, Page(first)) in (None, holds(condition, first + rest))


@pytest.mark.parametrize("condition", ATOMS)
def test_a_whole_list_decides_and_a_short_page_does_not(condition):
    assert holds(condition, [{"paid": True, "amount": 2}]) is not None
    assert holds(condition, Page()) is None


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("results.my-tool.id", 7),
        ('results."my-tool".id > `6`', True),
        ("!steps.line.active", False),
        ("!steps.line.active == `false`", True),
        ("!results.lines[?id == `9`] && steps.line.active", True),
        ("results.lines[?id == steps.line.id].customer.id | [0]", "theirs"),
        ("results.lines[?customer.id == 'theirs'].id", [1]),
        ("results.lines[?ends < today].id", [1]),
        ("results.gone.id == `1` || steps.line.active", True),
    ],
)
def test_names_are_read(expression, value):
    lines = [{"id": 1, "ends": "2020-01-01", "customer": {"id": "theirs"}}]
    values = {"results.my-tool": {"id": 7}, "results.lines": lines, "steps.line": {"id": 1, "active": True}}

    assert Scope.starting_from(values | {"customer.id": 5}).value(expression) == value


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("results.gone.id == `1`", "^It failed.$"),
        ("results.one.size != `1`", "no field “size”"),
        ("results.one.nothing > `1`", "compared by size"),
        ("results.one.text > `1`", "a text with a number"),
        ("to_number(results.one.text) > `1`", "not a number"),
        ("length(results.one.nothing) == `0`", "not null"),
        ("results.one.nothing", "neither true nor false"),
        ("results.one.empty[0].id != `1`", "no field “id”"),
        ("only(results.one.empty) == `1`", "has none"),
        ("results.one ==", "not valid JMESPath"),
    ],
)
def test_an_undecided_condition_says_why(condition, cause):
    scope = Scope(
        {"results.one": {"nothing": None, "text": "nan", "empty": []}}, errors={"results.gone": "It failed."}
    )

    with pytest.raises(Undecided, match=cause):
        scope.holds(condition)


@pytest.mark.parametrize("others", ["results.ids", "results.ids[*]"])
def test_a_search_of_one_long_list_for_each_item_of_another_is_cut_off(monkeypatch, others):
    monkeypatch.setattr(interpreter, "MOST_OPERATIONS", 5000)
    scope = Scope({"results.ids": list(range(100))})

    assert scope.value("length(results.ids[?@ > `49`])") == 50
    with pytest.raises(Undecided, match="more than 5,000 operations"):
        scope.value(f"results.ids[?contains({others}, @)]")


def test_only_what_starts_a_path_is_a_name():
    found = names_in(
        "results.a[?x == steps.b.id].results.c | [0].today", "money(chosen.d[0].sum, item.unit)", "("
    )

    assert found == {"results.a", "steps.b", "chosen.d", "item"}


def test_one_typed_value_makes_the_whole_typed():
    scope = Scope.starting_from({"customer.email": "ann@example.com", "customer.name": "Ann"})
    names = ["today", "customer.email", "customer.name"]

    assert [scope.origin_of(names[:count]) for count in (1, 2, 3)] == [Origin.FIXED, Origin.OWN, Origin.TYPED]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("a >= 5", "backticks"),
        ("results.my-tool.id == `1`", "double quotes"),
        ("a == ‘paid’", "straight quotes"),
        ("a AND b", "&&"),
        ("a = 'b'", "=="),
        ("[&a]", "An & stands only"),
        ("sort_by(a, b)", "must start with &"),
        ("repeats(a, &b, &c, 'soon')", "not a length of time"),
        ("a" + "|a" * 3000, "1,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_common_mistake_is_explained(expression, cause):
    assert cause in syntax_error(expression)


@seeded
@given(
    st.lists(st.sampled_from([*"a.[]*?|&!(){}:,@<-0", "results.a", "`1`", "'x'", "only(", "=="]), max_size=8)
)
def test_any_text_has_a_value_or_is_undecided(tokens):
    syntax_error("".join(tokens))
    with suppress(Undecided):
        Scope({"results.a": [{"a": 1}]}).value("".join(tokens))
