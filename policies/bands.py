from dataclasses import dataclass

from django.db import models


class Band(models.TextChoices):
    HIGH = "high"
    MIDDLE = "middle"
    LOW = "low"


@dataclass(frozen=True)
class Thresholds:
    high: float
    low: float

    def band(self, confidence: float) -> Band:
        if confidence >= self.high:
            return Band.HIGH
        return Band.LOW if confidence < self.low else Band.MIDDLE
