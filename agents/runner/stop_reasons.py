"""Decides whether the kill switch or a product's mode stops an agent."""

from django.db.models import QuerySet

from agents.registry import find_agent
from policies.models import KillSwitch
from support.errors import Conflict, Refused, Unavailable
from support.models import Product
from support.prepared import prepared
from tickets.models import HandoffReason as Reason


def reason_to_stop(*, is_killed: bool, mode: str | None, for_staff: bool) -> Reason | None:
    """Draft mode stops every agent that could speak to a customer."""
    if is_killed:
        return Reason.KILL_SWITCH
    if mode == Product.Mode.OFF:
        return Reason.AI_OFF
    if mode == Product.Mode.DRAFT and not for_staff:
        return Reason.DRAFT_MODE
    return None


def why_stopped(product_id: int, *, agent: str) -> Reason | None:
    """Reads the switch and the mode from the database. The caller needs no lock."""
    mode = mode_of.first(product_id)
    return reason_to_stop(is_killed=KillSwitch.stops_the_ai(), mode=mode, for_staff=is_for_staff(agent))


@prepared
def mode_of(product_id: int) -> QuerySet[Product, str]:
    return Product.objects.filter(pk=product_id).values_list("mode", flat=True)


def is_for_staff(domain: str) -> bool:
    agent = find_agent(domain)
    return agent is not None and agent.for_staff


def refusal(reason: Reason, product: Product) -> Refused:
    """Builds the error that staff see when they ask for work which this reason stops."""
    if reason == Reason.KILL_SWITCH:
        return Unavailable("The kill switch is on, so the AI takes no work.")
    if reason == Reason.DRAFT_MODE:
        return Conflict(f"{product} is in draft mode, so the AI only drafts replies for staff.")
    return Conflict(f"The AI is off for {product}.")
