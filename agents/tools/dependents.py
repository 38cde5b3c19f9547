"""Finds what relies on a tool, so that an edit or a deletion cannot break it unnoticed."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypeGuard

from django.db.models import OuterRef, Q, Subquery

from agents.models import Walk
from knowledge.models import Article
from policies.arguments import argument_error
from policies.models import Tool
from policies.vocabulary import did_you_mean
from runbooks.models import Version
from runbooks.steps import Step, UseTool
from runbooks.validation.tools import misfits
from support.models import Product

MOST_TICKETS_NAMED = 10
NOT_CONTEXT = "“{key}” is not one of this product's low-risk, read-only tools that need no argument."


@dataclass(frozen=True)
class Use:
    """A runbook's step that calls the tool, or reads its result."""

    version: Version
    step: Step
    tickets: list[int]  # These tickets are still walking the version, if it is an earlier one.

    def __str__(self) -> str:
        runbook = self.version.runbook
        text = f"step “{self.step.id}” of the runbook “{runbook.title}” ({runbook.key})"
        if not self.tickets:
            return text
        named = ", ".join(f"#{number}" for number in self.tickets[:MOST_TICKETS_NAMED])
        more = " and more" if len(self.tickets) > MOST_TICKETS_NAMED else ""
        return f"{text}, whose version {self.version.number} is still under way on {named}{more}"


def uses_of(tool: Tool) -> list[Use]:
    """Searches each runbook's latest version, enabled or not, and any version that a ticket is walking."""
    walks = Walk.objects.filter(outcome=Walk.Outcome.UNDER_WAY)
    walking = defaultdict(list)
    for version_id, called, ticket_id in walks.values_list("version", "called", "session__ticket"):
        for pinned in (version_id, *called.values()):
            walking[pinned].append(ticket_id)

    newest = Version.objects.filter(runbook=OuterRef("runbook")).order_by("-number").values("pk")[:1]
    versions = Version.objects.annotate(newest_id=Subquery(newest)).select_related("runbook")
    if not tool.is_built_in:
        versions = versions.filter(runbook__product=tool.product_id)
    return [
        Use(version, step, [] if version.pk == version.newest_id else walking[version.pk])
        for version in versions.filter(Q(pk=Subquery(newest)) | Q(pk__in=list(walking)))
        for step in version.flow.steps
        if _calls(step, tool) or f"results.{tool.key}" in step.names
    ]


def _calls(step: Step, tool: Tool) -> TypeGuard[UseTool]:
    return isinstance(step, UseTool) and step.tool == tool.key


def tools_reading(tool: Tool) -> list[Tool]:
    """Returns the tools that read its result in their request, their rules or their summary."""
    others = Tool.objects.filter(product=tool.product_id) if tool.product_id else Tool.objects.all()
    return [other for other in others if f"results.{tool.key}" in other.names]


def broken_by(saved: Tool, edited: Tool) -> list[str]:
    """Says which steps the edit would break. A step that is broken already does not count."""
    if (edited.arguments, edited.read_only) == (saved.arguments, saved.read_only):
        return []
    errors = []
    for use in uses_of(saved):
        if not _calls(use.step, saved):
            continue
        if (found := misfits(use.step, edited.arguments)) and not misfits(use.step, saved.arguments):
            errors.append(f"These arguments of {saved.key} would break {use}: {found[0]}.")
        if use.step.each and saved.read_only and not edited.read_only:
            errors.append(f"{saved.key} must stay read-only, because {use} runs it for each item of a list.")
    return errors


def products_with_context(tool: Tool) -> list[Product]:
    """Returns the products that make this look-up before their first diagnosis."""
    products = Product.objects.filter(pk=tool.product_id) if tool.product_id else Product.objects.all()
    return [product for product in products if tool.key in product.context]


def unmet_as_context(tool: Tool) -> str:
    """A context look-up runs before anyone can decide on it, and before the model can fill anything in."""
    needs = {
        "be low-risk": tool.is_always_low_risk,
        "be read-only": tool.read_only,
        "need no argument": not argument_error(tool.arguments, {}),
        "look something up": tool.key != "escalate",
    }
    return " and ".join(need for need, is_met in needs.items() if not is_met)


def unknown_problem_types(tool: Tool) -> dict[str, str]:
    """Returns a warning for each name in `verifies` that no article has as its problem type."""
    if not tool.verifies:
        return {}
    types = Article.objects.filter(product=tool.product_id).order_by().values_list("problem_type", flat=True)
    known = {name.casefold(): name for name in types.distinct()}
    warnings = {}
    for name in tool.verifies:
        if name.casefold() not in known:
            hint = did_you_mean(name, known.values())
            warnings[name] = (
                f"The check {tool.key} verifies “{name}”, but no article has that problem type.{hint}"
            )
    return warnings
