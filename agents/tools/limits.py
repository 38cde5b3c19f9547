"""The limits on a call that are not in its tool's own schema."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from agents.models import CallStatus, ToolCall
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
        for name, step_id in _collected_arguments(steps, tool):
            # A called runbook may be given the value by its caller.
            for step in _collects(steps, step_id) or _collects(everywhere, step_id):
                if name in arguments and (error := step.value_error(arguments[name])):
                    return f"{name}: {error.message[:200]}"
    return None


def _collected_arguments(steps: list[Step], tool: Tool) -> Iterator[tuple[str, str]]:
    """Yields each argument that is exactly a step's value, with that step's id."""
    for step in steps:
        for name, template in (
            step.arguments.items() if isinstance(step, UseTool) and step.tool == tool.key else ()
        ):
            for step_id in members(names_read_by(template, escapes=True), "steps"):
                if template in (f"{{steps.{step_id}}}", f'{{steps."{step_id}"}}'):
                    yield name, step_id


def _collects(steps: list[Step], step_id: str) -> list[Collect]:
    return [step for step in steps if isinstance(step, Collect) and step.id == step_id]
