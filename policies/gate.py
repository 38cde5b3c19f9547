"""Rules on a proposed tool call. It reads only stored facts, and never the model's reasons."""

from dataclasses import dataclass

from django.db import models

from policies.arguments import argument_error
from policies.models import Risk, Tool


class Ruling(models.TextChoices):
    RUN = "run", "It may run at once."
    NEEDS_CONSENT = "needs_consent", "The customer must consent."
    NEEDS_APPROVAL = "needs_approval", "Staff must approve."
    OVER_BUDGET = "over_budget", "The session has used its tool calls."
    UNKNOWN = "unknown", "There is no such tool."
    OTHER_PRODUCT = "other_product", "The tool is not enabled for this product."
    OFF = "off", "The tool is switched off."
    NOT_PERMITTED = "not_permitted", "The product has not granted the tool's permission."
    ONLY_DRAFTING = "only_drafting", "A draft may use only low-risk tools that change nothing."
    UNCONFIRMED = "unconfirmed", "The customer has not signed in."
    BAD_ARGUMENTS = "bad_arguments", "The arguments do not fit the tool."
    REPEAT = "repeat", "The same change has already been sent."
    DECLINED = "declined", "The customer has already declined this."
    CHECK_PASSES = "check_passes", "The problem's check already passes, so there is nothing to fix."
    NOT_LISTED = "not_listed", "An argument is not among those listed for this customer."
    UNMET = "unmet", "A requirement of the tool is not met."
    MISSING_VALUE = "missing_value", "A value that the tool needs is missing."


BY_RISK: dict[str, Ruling] = {
    Risk.LOW: Ruling.RUN,
    Risk.MEDIUM: Ruling.NEEDS_CONSENT,
    Risk.HIGH: Ruling.NEEDS_APPROVAL,
}


@dataclass(frozen=True)
class Facts:
    tool: Tool | None
    arguments: object
    in_product: bool
    is_permitted: bool  # See ToolQuerySet.permitted.
    identity_confirmed: bool
    is_drafting: bool = False
    over_budget: bool = False
    same_was_started: bool = False
    same_was_declined: bool = False
    check_passes: bool = False
    # policies/assessment.py works these out from the tool's own rules.
    obstacle: Ruling | None = None
    raised_risk: str = Risk.LOW


def rule(facts: Facts) -> Ruling:
    tool = facts.tool
    if facts.over_budget:
        return Ruling.OVER_BUDGET
    if tool is None:
        return Ruling.UNKNOWN
    if not facts.in_product:
        return Ruling.OTHER_PRODUCT
    if not tool.enabled:
        return Ruling.OFF
    if not facts.is_permitted:
        return Ruling.NOT_PERMITTED
    if facts.is_drafting and not only_looks(tool):
        return Ruling.ONLY_DRAFTING
    if facts.check_passes and not tool.read_only:
        return Ruling.CHECK_PASSES
    if argument_error(tool.arguments, facts.arguments):
        return Ruling.BAD_ARGUMENTS
    if waits_for_identity(tool, confirmed=facts.identity_confirmed):
        return Ruling.UNCONFIRMED
    if facts.same_was_started and not tool.read_only:
        return Ruling.REPEAT
    if facts.same_was_declined:
        return Ruling.DECLINED
    if facts.obstacle:
        return facts.obstacle
    rulings = [BY_RISK.get(risk, Ruling.NEEDS_APPROVAL) for risk in (tool.risk, facts.raised_risk)]
    return max(rulings, key=list(BY_RISK.values()).index)


def waits_for_identity(tool: Tool, *, confirmed: bool) -> bool:
    """Every change waits too, since its arguments or the ticket's number may stand for the customer."""
    return not confirmed and (tool.uses_identity or not tool.read_only)


def only_looks(tool: Tool) -> bool:
    return tool.read_only and tool.is_always_low_risk
