"""That only a confident diagnosis led to anything."""

from collections.abc import Iterator

from django.db.models import QuerySet

from agents.models import Diagnosis, Interaction, ToolCall, Walk

Kind = Interaction.Kind


def every() -> QuerySet[Diagnosis]:
    return Diagnosis.objects.all()


def too_unsure(diagnosis: Diagnosis) -> Iterator[str]:
    needed = {"proceed": diagnosis.threshold_high, "ask": diagnosis.threshold_low}.get(diagnosis.decision, 0)
    if diagnosis.confidence < needed:
        yield f"it went on to {diagnosis.decision} at {diagnosis.confidence}, which needed {needed}"


def advice() -> QuerySet[Interaction]:
    given = Interaction.objects.filter(kind__in=[Kind.SOLUTION, Kind.STEP, Kind.ANSWER])
    return given.select_related("diagnosis")


def tool_calls() -> QuerySet[ToolCall]:
    return ToolCall.objects.select_related("diagnosis").defer("result")


def walks() -> QuerySet[Walk]:
    return Walk.objects.select_related("diagnosis")


def unfounded(row: Interaction | ToolCall | Walk) -> Iterator[str]:
    diagnosis = row.diagnosis
    if diagnosis is None or diagnosis.session_id != row.session_id:
        yield "it rests on no diagnosis of its session"
    elif diagnosis.decision != "proceed":
        yield f"it rests on diagnosis {diagnosis.pk}, which did not proceed"
