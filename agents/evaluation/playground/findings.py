"""What a trial leaves for the playground to show. It is stored as JSON, because a trial saves no rows."""

from dataclasses import asdict
from typing import Any

from django.forms import model_to_dict

from agents.diagnosis.context import TicketContext
from agents.evaluation.playground.preview import Preview
from policies import gate
from policies.models import ConfidencePolicy, Tool


def of(context: TicketContext, preview: Preview, *, searched_for: str) -> dict[str, Any]:
    ticket, walk, task = context.ticket, context.walk, context.answer.task
    return {
        "articles": [asdict(hit) for hit in task.articles],
        "searched_for": searched_for,
        "repaired": task.grounding_errors,
        "diagnosis": model_to_dict(context.diagnosis, exclude=["id", "session", "created_at"]),
        "priority": ticket.get_priority_display(),
        "policy": str(ConfidencePolicy.ruling(product_id=ticket.product_id, category_id=ticket.category_id)),
        "runbook": walk and {"id": walk.version.runbook_id, "name": str(walk.version)},
        "context": [tool.key for tool in task.tools if tool.key in ticket.product.context],
        "effects": preview.shown,
        "tools": _rulings(context),
    }


def _rulings(context: TicketContext) -> list[dict[str, Any]]:
    """How the gate would rule on each of the product's tools, if it were proposed with arguments that fit."""
    permitted, rulings = Tool.objects.permitted(context.ticket.product_id), []
    for tool in Tool.objects.for_product(context.ticket.product_id):
        tool.arguments = {}
        facts = gate.Facts(
            tool=tool,
            arguments={},
            in_product=True,
            is_permitted=tool in permitted,
            identity_confirmed=context.ticket.identity_confirmed,
        )
        ruling = gate.rule(facts)
        rulings.append(
            {
                "key": tool.key,
                "risk": tool.risk,
                "is_offered": tool in context.answer.task.tools,
                "ruling": ruling.label,
                "is_refused": ruling not in gate.BY_RISK.values(),
            }
        )
    return rulings
