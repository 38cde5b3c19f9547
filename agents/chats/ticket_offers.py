"""Ask and a chat cannot see an account. Where a ticket could, it is offered at once."""

from collections.abc import Sequence

from agents.tools.calls import usable_tools
from knowledge.retrieval import Hit
from runbooks.models import Runbook
from support.models import Product


def needs_a_ticket(product: Product, articles: Sequence[Hit]) -> bool:
    """Whether any of the articles' problems has a runbook to walk, or a check that can prove its fix."""
    if not articles:
        return False
    runbooks = Runbook.objects.filter(product=product, enabled=True).values_list("key", flat=True)
    checked = (name for tool in usable_tools(product.pk) if tool.can_be_a_check for name in tool.verifies)
    worked = {name.casefold() for name in (*runbooks, *checked)}
    return any(hit.problem_type.casefold() in worked for hit in articles)


def ticket_tools(product: Product) -> list[str]:
    """Describes the product's own look-ups and fixes. No row says which problem a fixing tool is for."""
    return [tool.description for tool in usable_tools(product.pk) if not tool.is_built_in]
