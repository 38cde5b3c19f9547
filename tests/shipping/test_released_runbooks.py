"""A runbook that was saved when braces were only text still says and sends what it did."""

from importlib import import_module

import pytest
from django.core.management import call_command
from hypothesis import example, given, settings
from hypothesis import strategies as st

from policies.expressions.functions import Functions
from policies.expressions.scope import ROOTS, Scope
from policies.expressions.templates import fill_arguments, fill_words
from policies.models import Tool
from runbooks.actions import save_runbook
from runbooks.models import Runbook, Version
from tests.factories import ProductFactory

migration = import_module("runbooks.migrations.0002_escape_braces")

OPENINGS = [*(f"{{{name}" for name in ROOTS), *(f"{{{name}(" for name in Functions.FUNCTION_TABLE)]
MARKS = [*"{}\\.[(:|= \n'`a", "{today}", "{steps."]
TEXTS = st.lists(st.sampled_from(MARKS) | st.sampled_from(OPENINGS), max_size=12).map("".join)


@settings(deadline=None, derandomize=True, database=None, max_examples=500)
@given(TEXTS)
@example(r"\{today} \\{today} {{today}} {\{today} \{{today}} {today.{steps.a")
@example(" ".join(f"{opening}}}" for opening in OPENINGS))  # A new name needs a migration of its own.
def test_filling_an_escaped_text_gives_the_original(text):
    escaped = migration.escape(text)
    assert fill_words(escaped, Scope()) == fill_arguments(escaped, Scope()) == text
    assert migration.unescape(escaped) == text


@pytest.mark.django_db(transaction=True)
def test_released_versions_keep_their_meaning_and_can_be_saved_again():
    product = ProductFactory()
    Tool.objects.create(product=product, key="send", arguments={"properties": {"body": {}}})
    arguments = {"body": {"{today}": ["{ticket.number}", 1, r"\{item}", "{{customer.name}}", '{"a": 1}']}}
    empty = {"text": "", "tool": "", "arguments": {}, "answers": [], "then": "", "help": "{today}"}
    released = [
        empty | {"id": "a", "kind": "ask", "text": "Do you see {customer.name}?"},
        empty | {"id": "b", "kind": "say", "text": "Type {today."},
        empty | {"id": "c", "kind": "tool", "tool": "send", "arguments": arguments},
    ]
    runbook = Runbook.objects.create(product=product, key="old", title="Old")
    Version.objects.create(runbook=runbook, number=1, steps=[])
    call_command("migrate", "runbooks", "0001", verbosity=0)
    Version.objects.update(steps=released)

    call_command("migrate", "runbooks", verbosity=0)

    ask, say, send = steps = Version.objects.get().flow.steps
    assert [fill_words(step.text, Scope()) for step in (ask, say)] == [row["text"] for row in released[:2]]
    assert (fill_arguments(send.arguments, Scope()), ask.help) == (arguments, "{today}")
    save_runbook(product=product, key="old", title="Old", steps=steps)

    call_command("migrate", "runbooks", "0001", verbosity=0)
    reverted = Version.objects.values_list("steps", flat=True).get()
    call_command("migrate", "runbooks", verbosity=0)
    assert reverted == released
