"""What is refused when a runbook is saved, and what comes close to that and is not."""

import pytest

from support.errors import Refused

ASK = "{id: q, ask: Q, answers: [x, y]}"


def refuel(arguments):
    return f"{ASK}, {{id: a, tool: refuel_data, arguments: {{line_id: L1, {arguments}}}}}"


def collect(schema):
    return f"{{id: a, collect: A, schema: {{{schema}}}}}"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("{id: a, hand_off: A, team: Billing}", "There are no teams"),
        ("{id: a, say: A, each: today}", "Only a tool step has “each”"),
        ("{id: a, say: A, else: end}", "Only an if step has “else”"),
        ("{id: a, ask: A, schema: {type: string}}", "Only a collect step has a schema"),
        ("{id: a, ask: A, choose_from: {list: today}}", "Only a collect step has a list"),
        ("{id: a, collect: A, answers: [x]}", "Only an ask step has answers"),
        ("{id: a, collect: }", "There is no text to ask"),
        ("{id: a, if: }", "needs a condition"),
        ("{id: a, call: }", "No runbook is named"),
        ("{id: a, hand_off: }", "needs a reason"),
        ("{id: a, hand_off: A, then: end}", "has no “then”"),
        ("{id: a, hand_off: A}, {id: b, say: B}", "(“b”): This step is unreachable"),
        ("{id: a, if: today, then: end, else: end}, {id: b, say: B}", "(“b”): This step is unreachable"),
        ("{id: a, if: today, else: a}", "“a” is this step itself"),
        ("{id: a, wait: }", "Say how long"),
        ("{id: a, wait: 6}", "“6” is not a length of time"),
        ("{id: a, wait: 0.5s}", "from 1 second to 7 days"),
        ("{id: a, wait: 7d 1s}", "from 1 second to 7 days"),
        ("{id: a, if: \"today == '\\0'\"}", "The condition contains a NUL"),
        ('{id: a, collect: A, choose_from: {list: "\\0"}}', "contains a NUL"),
        # These are about expressions.
        ("{id: a, if: 'today > 2'}", "not valid JMESPath"),
        ("{id: a, if: '{today == today}'}", "without the braces"),
        ("{id: a, if: 'today == true'}", "with the backticks"),
        (f"{{id: a, if: 'today{'[]' * 497}'}}", "nested too deeply"),
        (f"{{id: a, if: 'today{' || today' * 200}'}}", "the limit is 1,000"),
        ("{id: a, say: 'Hi {customer.name'}", "never closed. To keep braces as text"),
        ("{id: a, hand_off: 'Of {ticket.number}'}", "“ticket.number” is unknown"),
        ("{id: a, if: status}", "“status” is unknown"),
        ("{id: a, if: 'keys(steps)'}", "“steps” is unknown"),
        ("{id: a, if: results.acount.open}", "names no tool of this product. Did you mean “account”?"),
        (f"{ASK}, {{id: a, if: steps.Q}}", "names no step of this runbook"),
        (f"{ASK}, {{id: a, if: \"steps.q == 'X'\"}}", "never has that value. It is one of 'x', 'y'"),
        (f"{ASK}, {{id: a, if: 'steps.q != `true`'}}", "never has"),
        (f"{{id: a, if: steps.q}}, {ASK}", "it is a later step"),
        ("{id: a, collect: 'Is it {steps.a}?'}", "it is this step itself"),
        ("{id: a, say: A}, {id: b, if: steps.a}", "steps.a is a say step, which has no value"),
        ("{id: a, wait: 1h}, {id: b, if: steps.a}", "is a wait step"),
        ("{id: a, ask: A}, {id: b, if: steps.a}", "an ask step without answers"),
        (
            "{id: a, if: today, else: c}, {id: b, collect: B, then: end}, {id: c, if: steps.b}",
            "no path passes",
        ),
        ("{id: a, tool: get_line, arguments: {id: '{item}'}}", "with “each” can read item"),
        ("{id: a, tool: get_line, each: item.ids, arguments: {id: L1}}", "with “each” can read item"),
        ("{id: a, say: '{arguments.id}'}", "Only a tool's own definition can read arguments"),
        ("{id: a, if: 'results.account.ids[?id == chosen.id]'}", "can read chosen"),
        # These are about tools.
        ("{id: a, tool: refuel_data, each: results.account}", "only for read-only tools"),
        ("{id: a, tool: escalate, each: results.account}", "only for read-only tools"),
        (refuel("plan: '{steps.q}'"), "'gb_amount' is a required property"),
        (refuel("gb_amount: '{steps.q}', extra: '{steps.q}'"), "'extra' was unexpected"),
        (refuel("gb_amount: 6, plan: '{steps.q}'"), "6 is greater than the maximum"),
        (refuel("gb_amount: '{steps.q} GB'"), "is not of type 'number'"),
        (refuel("gb_amount: 1, notify: ['{steps.q}', x]"), "'x' is not of type 'integer'"),
        (refuel("gb_amount: 1, notify: ['{steps.q}', 1, 2]"), "is too long"),
        # These are about collecting.
        ("{id: a, collect: A, choose_from: results.account}", "choose_from must be like"),
        ("{id: a, collect: A, choose_from: {label: name}}", "needs a list"),
        ("{id: a, collect: A, choose_from: {list: today, name: x}}", "and no “name”"),
        ("{id: a, collect: A, choose_from: {list: today, label: 'a b'}}", "“a b”: This is not valid"),
        ("{id: a, collect: A, choose_from: {list: today}, schema: {type: string}}", "not both"),
        (collect("type: text"), "not a valid JSON Schema"),
        (collect("type: string, pattern: '('"), "not a valid JSON Schema"),
        (collect("type: object"), "needs a type of string"),
        (collect("type: [string, number]"), "needs a type of string"),
        (collect("maximum: 2"), "needs a type of string"),
        (collect("type: number, maximun: 2"), "Did you mean “maximum”?"),
        (collect("type: string, maximum: 2"), "“maximum” only limits the type number"),
        (collect("type: number, maximum: .inf"), "finite numbers"),
        (collect("type: string, $ref: 'https://schemas.example/a'"), "must point to a place inside"),
        (collect("type: string, $ref: '#'"), "leads back to itself"),
        (collect("type: string, format: phone"), "“phone” cannot be checked"),
        (collect("enum: []"), "from 1 to 20 values"),
        (collect(f"enum: {list(range(21))}"), "this has 21"),
        (collect("enum: [[1]]"), "can hold only texts"),
        (collect("enum: [Red, red]"), "are the same"),
        (collect("type: integer, enum: [1, x]"), "'x' is not of type 'integer'"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_refusal_names_the_cause(save, steps, expected):
    with pytest.raises(Refused) as refusal:
        save(f"[{steps}]")
    assert expected in str(refusal.value)


@pytest.mark.parametrize(
    "steps",
    [
        "{id: a, wait: 1s}, {id: b, wait: 7 Days}",
        "{id: a, if: today, else: c}, {id: b-1, collect: B}, {id: c, say: '{steps.b-1} for {customer.name}'}",
        r"{id: a, say: '\{steps.b} {{steps.b}} { a } \{today'}",
        "{id: a, tool: get_line, each: results.account.ids, arguments: {id: 'x{item.id}'}}",
        "{id: a, collect: A, choose_from: {List: results.account.ids, Value: id}}",
        refuel(r"gb_amount: '{steps.q}', plan: '\{today}', notify: '{results.account.ids}'"),
        f"{ASK}, {{id: a, if: \"steps.q == 'x' && today > '2020'\"}}",
        collect("type: string, format: email"),
        collect("enum: [1, two, true]"),
        collect("type: number, $ref: '#/$defs/small', $defs: {small: {maximum: 2}}"),
    ],
    ids=lambda value: value[-40:],
)
def test_these_are_saved(save, steps):
    assert save(f"[{steps}]").versions.count() == 1
