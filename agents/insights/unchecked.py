"""The problem types that tickets often have, and that no tool can prove fixed."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from agents.insights.scope import USUAL_DAYS, Scope, first_of, midnight
from agents.models import Diagnosis, ProblemKind
from policies.models import Band, Risk, Tool
from support.models import Product, User

MOST_SHOWN = 10


@dataclass
class Unchecked:
    product_id: int
    product_name: str
    problem_type: str
    tickets: int = 0
    faults: int = 0  # This many of the tickets were about a fault, and not a question.

    @property
    def new_check_url(self) -> str:
        key = f"check_{slugify(self.problem_type).replace('-', '_')}"[:100]
        fields = {"product": self.product_id, "key": key, "verifies": self.problem_type}
        return (
            f"{reverse('admin:policies_tool_add')}?{urlencode(fields | {'risk': Risk.LOW, 'read_only': 1})}"
        )


def unchecked_types(viewer: User, product: Product | None = None) -> list[Unchecked]:
    """Counts confident diagnoses and not problems, so that tickets in draft mode count too."""
    today = timezone.localdate()
    scope = Scope(viewer, first_of(USUAL_DAYS, until=today), today, product)
    checked = {
        (product_id, name.casefold())
        for product_id, names in Tool.objects.values_list("product", "verifies")
        for name in names
    }
    groups = (
        Diagnosis.objects.filter(scope.tickets("session__ticket"), band=Band.HIGH)
        .filter(created_at__gte=midnight(scope.since))  # This one has an index.
        .exclude(problem_type="")
        .values_list("session__ticket__product", "session__ticket__product__name", "problem_type")
        .annotate(
            tickets=Count("session__ticket", distinct=True),
            faults=Count("session__ticket", distinct=True, filter=~Q(kind=ProblemKind.QUESTION)),
        )
        .order_by("problem_type")
    )
    found: dict[tuple[int, str], Unchecked] = {}
    for product_id, product_name, problem_type, tickets, faults in groups:
        if (key := (product_id, problem_type.casefold())) not in checked:
            row = found.setdefault(key, Unchecked(product_id, product_name, problem_type))
            row.tickets += tickets
            row.faults += faults
    return sorted(found.values(), key=lambda row: (-row.faults, -row.tickets))[:MOST_SHOWN]
