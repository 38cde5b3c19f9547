from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

from django.db import models
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.functional import cached_property
from simple_history.models import HistoricalRecords

from runbooks.engine import Flow
from runbooks.steps import from_stored
from support.languages import LONGEST_TAG
from support.models import Product, User


class Runbook(models.Model):
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="runbooks")
    key = models.CharField(max_length=200, help_text="The problem type that it is walked for.")
    title = models.CharField(max_length=500)
    enabled = models.BooleanField(default=True, help_text="Walks under way carry on either way.")
    history = HistoricalRecords()

    class Meta:
        ordering = ["product_id", "key"]
        constraints = [
            models.UniqueConstraint(
                fields=["product", "key"],
                name="runbook_key_unique_in_product",
                violation_error_message="This product already has a runbook with that key.",
            )
        ]

    def __str__(self) -> str:
        return self.title


class Version(models.Model):
    """A version never changes. An edit adds the next one, and a walk keeps the one that it started with."""

    runbook = models.ForeignKey(Runbook, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    steps = models.JSONField()
    language = models.CharField(
        max_length=LONGEST_TAG, blank=True, help_text="That of its steps. If empty, English is assumed."
    )
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["runbook", "number"], name="version_number_unique")]

    def __str__(self) -> str:
        return f"{self.runbook.key}, version {self.number}"

    @cached_property
    def flow(self) -> Flow:
        return Flow(from_stored(self.steps))

    def flow_calling(self, called: Mapping[str, int]) -> Flow:
        """Its steps with those that it calls. `called` has a version's id for each runbook's key."""
        # A version may have been deleted since, and SQLite gives a rolled-back row's id to the next one.
        made = dict(Version.objects.filter(pk__in=called.values()).values_list("pk", "created_at").order_by())
        return _joined(
            self, self.created_at, frozenset((key, pk, made.get(pk)) for key, pk in called.items())
        )

    def called_versions(self) -> dict[str, "Version"]:
        """Returns the current version of each runbook that this one calls, directly or not."""
        if not self.flow.calls:
            return {}
        current = {each.runbook.key.casefold(): each for each in self.current(self.runbook.product_id)}
        found: dict[str, Version] = {}
        wanted = self.flow.calls
        while wanted := (wanted & current.keys()) - found.keys():
            found |= {key: current[key] for key in wanted}
            wanted = {inner for key in wanted for inner in found[key].flow.calls}
        return found

    @classmethod
    def newest(cls, product_id: int) -> QuerySet["Version"]:
        """The latest version of each of the product's runbooks."""
        versions = cls.objects.filter(runbook__product=product_id)
        ids = versions.values("runbook").annotate(newest=Max("pk")).values("newest")
        return cls.objects.filter(pk__in=ids).select_related("runbook")

    @classmethod
    def current(cls, product_id: int) -> QuerySet["Version"]:
        """The versions that a new walk can use."""
        return cls.newest(product_id).filter(runbook__enabled=True)

    @classmethod
    def to_walk(cls, *, product_id: int, problem_type: str) -> "Version | None":
        runbooks = Runbook.objects.filter(product=product_id, key__iexact=problem_type, enabled=True)
        return cls.objects.filter(runbook__in=runbooks).last()


@lru_cache(maxsize=256)  # Each step of a turn needs the flow, and versions never change.
def _joined(version: Version, made: datetime, called: frozenset[tuple[str, int, datetime | None]]) -> Flow:
    versions = Version.objects.in_bulk([pk for _, pk, _ in called])
    return Flow(version.flow.steps, {key: versions[pk].flow.steps for key, pk, _ in called if pk in versions})
