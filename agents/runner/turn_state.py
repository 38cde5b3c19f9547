"""Reads all that a turn must know before it goes on, together with its session, in one statement."""

from types import SimpleNamespace
from typing import Any

from django.db.models import Aggregate, Count, Exists, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, JSONObject

from agents.models import ModelCall, Session
from agents.reasoners.base import Failure
from agents.subjects import Subject
from policies.models import Budget, KillSwitch, ModelSettings
from support.models import Product, Singleton
from support.prepared import prepared


class TurnState(SimpleNamespace):
    """It also has an attribute for each of the subject's `annotations`."""

    kill_switch_is_on: bool
    product_mode: str | None
    calls_used: int
    tokens_used: int
    budget: Budget
    model_settings: ModelSettings


def reload(
    session: Session, subject: Subject, *, fence: int, product_id: int | None, lock: bool
) -> TurnState | None:
    """Refreshes the session in place. Returns None if it has ended, or another worker has claimed it."""
    row = _session_with_state.first(session.pk, fence, product_id, subject=subject, lock=lock)
    if row is None:
        return None
    values = {name: vars(row).pop(name) for name in (*TurnState.__annotations__, *subject.annotations)}
    values["budget"] = _from_json(Budget, values["budget"])
    values["model_settings"] = _from_json(ModelSettings, values["model_settings"])
    row.ticket = session.ticket  # It is kept, because the subject's lock refreshes it in place.
    vars(session).update(vars(row))  # This forgets the other related rows, as refresh_from_db does.
    return TurnState(**values)


@prepared
def _session_with_state(
    session_id: int, fence: int, product_id: int | None, *, subject: Subject, lock: bool
) -> QuerySet[Session]:
    sessions = Session.objects.select_for_update(no_key=True) if lock else Session.objects.all()
    sessions = sessions.active().filter(pk=session_id, fence=fence)
    return sessions.annotate(
        kill_switch_is_on=Exists(KillSwitch.objects.filter(on=True)),
        product_mode=Subquery(Product.objects.filter(Q(pk=product_id)).values("mode")),
        # A call that met an outage is not counted, because the time allowed for retries caps those.
        calls_used=_over_model_calls(Count("id", filter=~Q(failure=Failure.TRANSIENT.value))),
        tokens_used=_over_model_calls(Sum("budget_tokens")),
        budget=_as_json(Budget),
        model_settings=_as_json(ModelSettings),
        **subject.annotations,
    )


def _over_model_calls(total: Aggregate) -> Coalesce:
    calls = ModelCall.objects.filter(session=OuterRef("pk")).values("session")
    return Coalesce(Subquery(calls.annotate(total=total).values("total")), 0)


def _as_json(model: type[Singleton]) -> Subquery:
    """Selects the model's one row as a JSON object, or NULL while its defaults hold."""
    fields = JSONObject(**{field.name: field.name for field in model._meta.fields})
    return Subquery(model._default_manager.values(json=fields))


def _from_json(model: type[Singleton], stored: dict[str, Any] | None) -> Singleton:
    """JSON has fewer types than a model's fields. On SQLite it even gives a boolean as a number."""
    if stored is None:
        return model()
    return model(**{field.name: field.to_python(stored[field.name]) for field in model._meta.fields})
