from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import yaml
from django.db import connection

from agents.models import StepRecord
from policies.models import Tool
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps, write_steps
from runbooks.models import Runbook, Version
from runbooks.validation import calls, fields
from support.errors import Refused
from tests.factories import ProductFactory

STEPS = """
- {id: 1, ask: "Grey?", answers: {yes: 2, no: 3, maybe: }, help: Beside the clock.}
- {id: 2, ask: "Which?", answers: [yes, 10], then: End}
- {id: 3, tool: ticket_status, arguments: {ticket_id: 3}}
"""


def save(product, steps=STEPS, **changes):
    steps = read_steps(yaml.safe_load(steps))
    return save_runbook(product=product, steps=steps, **{"key": "paused", "title": "Paused"} | changes)


def test_the_authored_form_is_read_and_written_back(product):
    steps = save(product).versions.get().flow.steps
    assert write_steps(steps) == [
        {
            "id": "1",
            "ask": "Grey?",
            "answers": {"yes": "2", "no": "3", "maybe": ""},
            "help": "Beside the clock.",
        },
        {"id": "2", "ask": "Which?", "answers": ["yes", "10"], "then": "end"},
        {"id": "3", "tool": "ticket_status", "arguments": {"ticket_id": 3}},
    ]
    assert read_steps(write_steps(steps)) == steps


def test_only_changed_steps_make_a_version(product, admin):
    runbook = save(product)
    save(product)
    assert (runbook.versions.count(), runbook.history.count()) == (1, 1)
    save(product, key="Paused", title="New", enabled=False)
    assert (runbook.versions.count(), runbook.history.count()) == (1, 2)
    save(product, "[{id: a, say: Hi}]", actor=admin)
    assert list(Version.objects.values_list("number", "author")) == [(1, None), (2, admin.pk)]
    assert runbook.history.latest().history_user == admin


def test_a_released_version_accepts_no_earlier_answer_and_is_not_saved_again(product):
    version = save(product).versions.get()
    for step in version.steps:
        step.pop("accept_earlier_answer", None)
        step |= {"text": "", "tool": "", "arguments": {}, "answers": []} | step
    version.save()
    assert [each.steps for each in save(product).versions.all()] == [version.steps]
    assert not any(getattr(step, "accept_earlier_answer", False) for step in Version.objects.get().flow.steps)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("[{id: a, say: A, accept_earlier_answer: true}]", "Only an ask step can accept an earlier answer"),
        ("[{id: a, ask: A, accept_earlier_answer: often}]", "accept_earlier_answer must be true or false"),
        ("[]", "at least one step"),
        ("{id: a}", "steps must be a list"),
        ("[" + "{id: a, say: A}," * 501 + "]", "501 steps; the limit is 500"),
        ("[Restart]", "Step 1: A step must be a set of fields"),
        ("[{say: A}]", "Step 1: A step needs an id"),
        ("[{id: a, say: A}, {id: a, say: B}]", "Step 2 (“a”): Step 1 already has this id"),
        ("[{id: End, say: A}]", "“end” is reserved"),
        ("[{id: a->b, say: A}]", "An id cannot contain"),
        ("[{id: a}]", "(“a”): A step needs exactly one of ask, say, collect, tool, if, call, wait"),
        ("[{id: a, ask: A, say: B}]", "this has ask and say"),
        ("[{id: a, say: ' '}]", "There is no text to say"),
        ("[{id: a, say: {Note: this}}]", "say has a list or fields where text belongs"),
        ('[{id: a, say: "\\0"}]', "The text contains a NUL"),
        ("[{id: a, say: A, then: b}]", "The target “b” is unknown"),
        ("[{id: a, ask: A, answers: {yes: a}}]", "“a” is this step itself"),
        ("[{id: a, say: A}, {id: b, say: B, then: a}]", "(“b”): The target “a” is an earlier step"),
        ("[{id: a, say: A, then: end}, {id: b, say: B}]", "(“b”): This step is unreachable"),
        ("[{id: a, ask: A, answers: {x: end}, then: b}, {id: b, say: B}]", "(“b”): This step is unreachable"),
        ("[{id: a, tool: theirs}]", "The tool “theirs” is unknown"),
        ("[{id: a, tool: search_knowledge}]", "'query' is a required property"),
        ("[{id: a, tool: ticket_status, arguments: {ticket_id: '3'}}]", "is not of type 'integer'"),
        ("[{id: a, tool: ticket_status, arguments: {ticket_id: .nan}}]", "finite numbers"),
        ('[{id: a, tool: escalate, arguments: {reason: "\\0"}}]', "arguments contains a NUL"),
        ("[{id: a, tool: escalate, arguments: [x]}]", "arguments must be a set"),
        ("[{id: a, say: A, arguments: {x: 1}}]", "Only a tool step has arguments"),
        ("[{id: a, say: A, answers: [x]}]", "Only an ask step has answers"),
        ("[{id: a, ask: A, answers: [Red, red]}]", "“Red” and “red” are the same"),
        ("[{id: a, ask: A, answers: ['']}]", "one line of text"),
        ("[{id: a, ask: A, answers: red}]", "answers must be like"),
        ("[{id: a, ask: A, answers: [{red: end}]}]", "with no dash"),
        (f"[{{id: {'a' * 101}, say: A}}]", "The id has 101 characters; the limit is 100"),
        (f"[{{id: a, ask: A, answers: [{'a' * 201}]}}]", "An answer has 201 characters; the limit is 200"),
        ("[{id: a, ask: A, anwsers: [x]}]", "“anwsers” is not a field. Did you mean “answers”?"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals_name_the_step_and_the_cause(product, steps, expected):
    Tool.objects.create(product=ProductFactory(), key="theirs")
    with pytest.raises(Refused) as refusal:
        save(product, steps)
    assert expected in str(refusal.value)
    assert not Runbook.objects.exists()


def test_the_limits_are_those_of_a_walks_record():
    assert StepRecord._meta.get_field("step_id").max_length == calls.EXPANDED_ID_CHARACTERS
    assert StepRecord._meta.get_field("answer").max_length == fields.ANSWER_CHARACTERS


@pytest.mark.django_db(transaction=True)
def test_saves_at_the_same_moment_each_get_a_version():
    product, start = ProductFactory(), Barrier(4)

    def save_mine(number):
        start.wait()
        try:
            save(product, f"[{{id: a, say: Text {number}}}]")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save_mine, range(4)))
    assert [version.number for version in Runbook.objects.get().versions.all()] == [1, 2, 3, 4]
