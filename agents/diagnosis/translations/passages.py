"""Which of an admin's words a customer reads. None of them holds a customer's text or values."""

from collections.abc import Iterator
from contextlib import suppress

from agents.diagnosis import collecting
from agents.models.translations import Passage
from policies.expressions.errors import Undecided
from policies.expressions.scope import Scope
from policies.gate import only_looks
from policies.models import Tool
from runbooks.models import Version
from runbooks.steps import Collect, Spoken
from support.models import Product


def of_step(step: Spoken) -> Passage:
    return [step.text, *answers_of(step), step.help]


def answers_of(step: Spoken) -> list[str]:
    """Options that come from a service are the customer's own data, so they are left as they are."""
    if isinstance(step, Collect) and not step.choose_from:
        with suppress(Undecided):
            return [option["label"] for option in collecting.options(step, Scope())]
    return step.labels


def of_tool(tool: Tool) -> Passage:
    """It is empty for a look-up, which the customer is neither asked about nor told of."""
    is_named = bool(tool.verifies) or not only_looks(tool)
    return [tool.summary or tool.description] if is_named and tool.key != "escalate" else []


def in_version(version: Version) -> Iterator[tuple[str, Passage]]:
    """Yields each passage with the name of its place."""
    for step in version.flow.steps:
        if isinstance(step, Spoken):
            yield f"{version}: {step.id}", of_step(step)


def in_product(product: Product) -> Iterator[tuple[str, Passage]]:
    for version in Version.newest(product.pk).order_by("runbook__key"):
        yield from in_version(version)
    for tool in Tool.objects.for_product(product.pk):
        if passage := of_tool(tool):
            yield f"The tool {tool.key}", passage
