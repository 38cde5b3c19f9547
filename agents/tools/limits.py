"""The limits on a call that are not in its tool's own schema."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from agents.models import CallStatus, ToolCall
from policies.arguments import as_type
from policies.assessment import Usage
from policies.expressions.scope import members
from policies.expressions.templates import names_read_by
from policies.models import Tool
from runbooks.models import Version
from runbooks.steps import Collect, Step, UseTool


def usage(tool: Tool, customer_id: int) -> Usage:
    """Counts the calls of the last 24 hours that did something, or may have."""
    if not tool.limit:
        return Usage()
    sent = ToolCall.objects.filter(tool=tool, started_at__gt=timezone.now() - timedelta(days=1))
    theirs = Q(session__ticket__requester=customer_id)
    counts = sent.exclude(status=CallStatus.FAILED).aggregate(
        by_customer=Count("pk", filter=theirs), by_all=Count("pk")
    )
    return Usage(**counts)


def collected_limit_error(tool: Tool, arguments: dict[str, Any], *, product_id: int) -> str | None:
    """What a runbook lets a customer ask for binds the model too, when it proposes the same change itself."""
    runbooks = [version.flow.steps for version in Version.current(product_id)] if arguments else []
    everywhere = [step for steps in runbooks for step in steps]
    for steps in runbooks:
        for name, template, value in _given_for(steps, tool, arguments):
            for step_id in members(names_read_by(template, escapes=True), "steps"):
                # A called runbook may be given the value by its caller.
                for step in _collects(steps, step_id) or _collects(everywhere, step_id):
                    if step.choose_from and not _is_listed(tool, name):
                        return f"{name}: only the customer can pick this, in a runbook's step “{step.id}”."
                    if error := _error(step, template, value):
                        return f"{name}: {error[:200]}"
    return None


def _given_for(steps: list[Step], tool: Tool, arguments: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """Yields the name, a step's template and the model's value, for each field that both of them have."""
    for step in steps:
        if isinstance(step, UseTool) and step.tool == tool.key:
            for name in step.arguments.keys() & arguments.keys():
                yield from ((name, *pair) for pair in _paired(step.arguments[name], arguments[name]))


def _paired(template: Any, value: Any) -> list[tuple[Any, Any]]:
    if isinstance(template, dict) and isinstance(value, dict):
        return [pair for name in template if name in value for pair in _paired(template[name], value[name])]
    if isinstance(template, list) and isinstance(value, list) and len(template) == len(value):
        return [pair for each in zip(template, value, strict=True) for pair in _paired(*each)]
    return [(template, value)]


def _is_listed(tool: Tool, name: str) -> bool:
    """Whether the tool itself holds the argument to a list."""
    schema = tool.arguments.get("properties", {}).get(name)
    return name in tool.choose_from or (isinstance(schema, dict) and "enum" in schema)


def _error(step: Collect, template: Any, value: Any) -> str | None:
    if template in (f"{{steps.{step.id}}}", f'{{steps."{step.id}"}}'):
        error = step.value_error(as_type(value, step.value_schema.get("type")))
        return error.message if error else None
    # What a step makes of the value, such as "2GB", cannot be held against the schema.
    has_a_limit = step.value_schema.keys() - {"type", "title", "description", "default", "examples"}
    return f"only a runbook can give this, from its step “{step.id}”." if has_a_limit else None


def _collects(steps: list[Step], step_id: str) -> list[Collect]:
    return [step for step in steps if isinstance(step, Collect) and step.id == step_id]
