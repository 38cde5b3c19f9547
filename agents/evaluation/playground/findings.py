"""What a trial leaves for the playground to show. As JSON, because the rows that it made are rolled back."""

from dataclasses import asdict
from typing import Any

from django.forms import model_to_dict

from agents.diagnosis.task import DiagnosisTask
from agents.evaluation.playground.preview import Rehearsal
from agents.models import Diagnosis
from policies import gate
from policies.models import ConfidencePolicy, Tool


def of(work: Rehearsal, brief: DiagnosisTask, diagnosis: Diagnosis, *, searched_for: str) -> dict[str, Any]:
    ticket, walk = work.ticket, work.session.walks.first()
    return {
        "articles": [asdict(hit) for hit in brief.articles],
        "searched_for": searched_for,
        "repaired": brief.grounding_errors,
        "diagnosis": model_to_dict(diagnosis, exclude=["id", "session", "created_at"]),
        "priority": ticket.get_priority_display(),
        "policy": str(ConfidencePolicy.ruling(product_id=ticket.product_id, category_id=ticket.category_id)),
        "runbook": walk and {"id": walk.version.runbook_id, "name": str(walk.version)},
        "effects": work.effects,
        "tools": _rulings(work, brief),
    }


def _rulings(work: Rehearsal, brief: DiagnosisTask) -> list[dict[str, Any]]:
    """On each of the product's tools, were it proposed with arguments that fit."""
    permitted, rulings = Tool.objects.permitted(work.ticket.product_id), []
    for tool in Tool.objects.for_product(work.ticket.product_id):
        tool.arguments = {}
        facts = gate.Facts(
            tool=tool,
            arguments={},
            in_product=True,
            is_permitted=tool in permitted,
            identity_confirmed=work.ticket.identity_confirmed,
        )
        ruling = gate.rule(facts)
        rulings.append(
            {
                "key": tool.key,
                "risk": tool.risk,
                "is_offered": tool in brief.tools,
                "ruling": ruling.label,
                "is_refused": ruling not in gate.BY_RISK.values(),
            }
        )
    return rulings
