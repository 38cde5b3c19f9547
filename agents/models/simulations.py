"""A product's simulations, and their runs. The conversations themselves happen in a throwaway database."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from simple_history.models import HistoricalRecords

from agents.models.sessions import Session
from support.models import Product, User


class SimulationFile(models.Model):
    """It is kept as text, with its comments. Each run reads it again, since the tools may have changed."""

    product = models.OneToOneField(Product, on_delete=models.CASCADE, related_name="simulation_file")
    text = models.TextField("simulations.yaml", blank=True)
    history = HistoricalRecords()

    class Meta:
        verbose_name, verbose_name_plural = "simulations file", "simulations"

    def __str__(self) -> str:
        return f"Simulations of {self.product}"


class SimulationRun(models.Model):
    """Its session has the lease, ends with the kill switch, and holds the model calls for the daily cap."""

    session = models.OneToOneField(Session, on_delete=models.CASCADE, related_name="simulation_run")
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="simulation_runs")
    actor = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    text = models.TextField(help_text="The file as it was when the run began.")
    count = models.PositiveSmallIntegerField("simulations")
    repeat = models.PositiveSmallIntegerField("times each")
    model = models.CharField(max_length=100, blank=True, help_text="Empty for the local reasoner.")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)
    stopped_because = models.TextField(blank=True, help_text="Empty if it played every conversation.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["product"], condition=Q(ended_at=None), name="one_active_simulation_run"
            )
        ]

    def __str__(self) -> str:
        return f"Simulation run {self.pk}"

    @property
    def total(self) -> int:
        return self.count * self.repeat


class SimulationResult(models.Model):
    """One conversation. It passed if it has no errors."""

    run = models.ForeignKey(SimulationRun, on_delete=models.CASCADE, related_name="results")
    name = models.TextField()
    line = models.PositiveIntegerField(null=True, blank=True)
    attempt = models.PositiveSmallIntegerField()
    errors = models.JSONField(default=list, blank=True)
    transcript = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.name} ({self.attempt})"
