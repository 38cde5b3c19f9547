"""Braces in a step now hold expressions. A backslash keeps those that were saved before as the text they were."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

# This is what opened an expression when they were introduced. Doubled braces stayed text by themselves.
NAMES = "customer|ticket|today|arguments|chosen|results|steps|item"
FUNCTIONS = (
    "abs|avg|ceil|contains|days_since|ends_with|floor|join|keys|length|map|max|max_by|merge|min|min_by|"
    "money|not_null|only|price|repeats|reverse|sort|sort_by|starts_with|sum|times|to_array|to_number|"
    "to_string|type|values"
)
OPENING = rf"\{{(?=(?:{NAMES})(?:[.\[}}]|\s*[|&=!<>])|(?:{FUNCTIONS})\((?!\s*\w+\s*:))"


def escape(text: str) -> str:
    return re.sub(rf"(?<!\{{){OPENING}", r"\\{", text)


def unescape(text: str) -> str:
    return re.sub(rf"\\{OPENING}", "{", text)


def in_every_text(value: Any, change: Callable[[str], str]) -> Any:
    """An argument's name is never filled in, so it is left alone."""
    if isinstance(value, dict):
        return {name: in_every_text(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [in_every_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def rewrite(apps: Apps, schema_editor: object, *, change: Callable[[str], str]) -> None:
    versions = apps.get_model("runbooks", "Version").objects
    for pk in list(versions.values_list("pk", flat=True)):
        stored = versions.get(pk=pk).steps
        steps = [
            step | {name: in_every_text(step[name], change) for name in ("text", "arguments") if name in step}
            for step in stored
        ]
        if steps != stored:
            versions.filter(pk=pk).update(steps=steps)


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0001_initial")]

    operations = [migrations.RunPython(partial(rewrite, change=escape), partial(rewrite, change=unescape))]
