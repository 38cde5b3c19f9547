import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.expressions import templates
from policies.expressions.errors import Undecided
from policies.expressions.paging import Page
from policies.expressions.scope import Scope
from policies.vocabulary import Vocabulary
from tests.policies.expressions.seeded import seeded

VOCABULARY = Vocabulary(arguments=["device-id", "a.b"], required=[], chosen=[], tools=["account"])


@pytest.mark.parametrize(
    ("text", "expressions"),
    [
        ("{ viewer { id } }", []),
        ("query { customer(id: 1) { results { today } } }", []),
        ("{viewer{customer}}", []),
        ("{keys(first: 10){ id }}", []),
        ("{sum(amount)}", []),
        ("Hello {{ first_name }}, {{ steps.next }}", []),
        ('errors{customer="{customer.id}", item!="x"}', ["customer.id"]),
        ('{"id":{customer.id}}', ["customer.id"]),
        ("{arguments.device-id}/{arguments.a.b}", ["arguments.device-id", "arguments.a.b"]),
        ("{today} {days_since(today)}", ["today", "days_since(today)"]),
        ("{results.account.lines[?name == '}'] | [0].id}", ["results.account.lines[?name == '}'] | [0].id"]),
        ("{to_string({id: results.account.id})}", ["to_string({id: results.account.id})"]),
    ],
)
def test_a_request_s_braces_hold_an_expression_only_if_it_reads_a_value(text, expressions):
    assert templates.expressions_in(text) == expressions
    assert VOCABULARY.template_error(text) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{email}", "Did you mean “customer.email”?"),
        ('{"to": "{email}"}', "{email} is not a placeholder"),
        ("{user(id: {custmer.id}) { name }}", "Did you mean “customer.id”?"),
        ("{Customer.Email}", "Did you mean “customer.email”?"),
        ("{reslts.account.lines[0]}", "Did you mean “results”?"),
        ("{results}", "not a placeholder"),
    ],
)
def test_a_mistyped_placeholder_is_not_sent_as_text(text, cause):
    assert cause in VOCABULARY.template_error(text)


@seeded
@given(st.lists(st.sampled_from([*"{}'\\ ", "{customer.id}", "{today", "only(", "results.a"])).map("".join))
def test_splitting_a_request_loses_nothing(text):
    try:
        assert "".join(map(str, templates.split(text))) == text
    except Undecided as error:
        assert "never closed" in str(error)


@pytest.mark.parametrize("value", [None, "", " ", [], {}, ["a", None], Page(["a"])])
def test_an_empty_or_partial_value_is_not_sent(value):
    with pytest.raises(Undecided):
        templates.fill_arguments({"id": "{steps.id}"}, Scope({"steps.id": value}))


def test_a_whole_value_keeps_its_type_and_is_filled_only_once():
    scope = Scope({"steps.zero": 0, "steps.no": False, "steps.said": "{steps.zero}"})
    template = ["{steps.zero}", "{steps.no}", "{steps.zero} GB", "{steps.said}", r"\{steps.no}"]

    assert templates.fill_arguments(template, scope) == [0, False, "0 GB", "{steps.zero}", "{steps.no}"]


def test_words_are_one_line_and_never_a_whole_object():
    scope = Scope({"steps.all": [2.0, True, "a\n b"], "steps.object": {"secret": 1}})

    assert templates.fill_words("Got {steps.all}.", scope) == "Got 2, yes, a b."
    with pytest.raises(Undecided, match="an object"):
        templates.fill_words("{steps.object}", scope)
