"""Finding a quote in a look-up's result, and the figures that a result supports."""

import json

import pytest

from agents.grounding import look_ups
from agents.grounding.evidence import Evidence
from agents.models import ToolCall

RESULT = {
    "plan": {"name": "Team Plus", "trial": False},
    "free_mb": 1800,
    "ratio": 2.0,
    "devices": ["laptop", "Zoë's phone"],
    "unlinked": [],
    "note": 'Says "call me", twice: {sic}',
    "owner": "ann@example.com",
    "charges": [{"id": "ch_1", "amount": 500}, {"id": "ch_2", "amount": -900}],
}


def found(quote, result=RESULT):
    quoted = look_ups.find(quote, ToolCall(tool_key="account", result=result))
    return quoted and quoted.citation["quote"]


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        ('"free_mb": 1800', "Free MB: 1800"),
        ('{"free_mb":1800}', "Free MB: 1800"),
        (r"\"free_mb\": 1800,", "Free MB: 1800"),
        ("free_mb: 1800", "Free MB: 1800"),
        ("'trial': False", "Trial: no"),
        ('"ratio": 2', "Ratio: 2.0"),
        ('"free_mb": 1800, "name": "Team Plus"', "Free MB: 1800; Name: Team Plus"),
        ('"plan": {"name": "Team Plus"}', "Name: Team Plus"),
        (r'"devices": ["laptop", "Zo\u00eb' + "'s phone\"]", "Devices: laptop, Zoë's phone"),
        ('"unlinked": [ ]', "Unlinked: none"),
        ('"owner": "[email]"', "Owner: [email]"),
        ('"charges": [{"amount": 500}, {"id": "ch_2"}]', "Amount: 500; ID: ch_2"),
    ],
)
def test_a_quote_may_be_spelled_in_any_way(quote, shown):
    assert found(quote) == shown


def test_a_plain_text_result_is_quoted_as_a_passage_is():
    result = "Plan: Plus. You have 1800 MB free."
    assert found("you have 1800 MB free", result) == "You have 1800 MB free."
    assert found("You have 180 MB free", result) is None


def test_the_whole_result_may_be_copied_as_the_model_saw_it():
    result = {name: value for name, value in RESULT.items() if name != "owner"}
    text = json.dumps(result, ensure_ascii=False)
    assert found(text, result) == found(json.dumps(text)[1:-1].replace("\\u00eb", "ë"), result)
    assert 'Note: Says "call me", twice: {sic}' in found(text, result)


@pytest.mark.parametrize(
    "quote",
    [
        *["", "{}", "1800", '"free_mb"', '"plan": {', "You have 1800 MB free."],
        *['"free_mb": 180', '"free_mb": 18000', '"free_mb": 1.800', '"free_mb": -1800', '"free_gb": 1800'],
        *['"amount": 900', '"ratio": 1800', '"name": "Team"', '"trial": true', '"devices": ["laptop"]'],
        *['"devices": []', '"free_mb": 1800, "vip": true', '"id": "ch_1", "amount": -900'],
    ],
)
def test_a_value_that_differs_or_belongs_elsewhere_is_not_found(quote):
    assert found(quote) is None


@pytest.mark.parametrize(
    ("free_mb", "said", "is_supported"),
    [
        *[(1800, said, True) for said in ("1800 MB", "1,800 MB", "1.8 GB", "1,8 GB", "1.76 GB")],
        *[(1843, said, True) for said in ("1.8 GB", "1.84 GB")],
        *[(1843, said, False) for said in ("1.9 GB", "2 GB", "18 GB", "1.8 TB", "1843 GB", "1.8 days")],
    ],
)
def test_a_size_may_be_converted_and_rounded(free_mb, said, is_supported):
    assert (not Evidence(lookups=[{"free_mb": free_mb}]).faults(f"You have {said} left.")) == is_supported
