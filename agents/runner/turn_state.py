"""Reads all that a turn must know before it goes on, together with its session, in one statement."""

from functools import cache
from types import SimpleNamespace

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
    last_customer_message_id: int
    calls_used: int
    tokens_used: int
    budget: Budget
    model_settings: ModelSettings


def reload(
    session: Session, subject: Subject, *, fence: int, product_id: int | None, lock: bool
) -> TurnState | None:
    """Refreshes the session in place. Returns None if it has ended, or another worker has claimed it."""
    row = _query(subject, lock).first(session.pk, fence, product_id)
    if row is None:
        return None
    values = {name: vars(row).pop(name) for name in (*TurnState.__annotations__, *subject.annotations)}
    values["budget"] = Budget(**values["budget"] or {})
    values["model_settings"] = ModelSettings(**values["model_settings"] or {})
    row.ticket = session.ticket  # It is kept, because the subject's lock refreshes it in place.
    vars(session).update(vars(row))  # This forgets the other related rows, as refresh_from_db does.
    return TurnState(**values)


@cache
def _query(subject: Subject, lock: bool) -> prepared[[int, int, int | None], Session]:
    @prepared
    def query(session_id: int, fence: int, product_id: int | None) -> QuerySet[Session]:
        sessions = (
            Session.objects.active()
            .filter(pk=session_id, fence=fence)
            .annotate(
                kill_switch_is_on=Exists(KillSwitch.objects.filter(on=True)),
                product_mode=Subquery(Product.objects.filter(Q(pk=product_id)).values("mode")),
                last_customer_message_id=subject.last_customer_message_id,
                # A call that met an outage is not counted, because the time allowed for retries caps those.
                calls_used=_over_model_calls(Count("id", filter=~Q(failure=Failure.TRANSIENT.value))),
                tokens_used=_over_model_calls(Sum("budget_tokens")),
                budget=_as_json(Budget),
                model_settings=_as_json(ModelSettings),
                **subject.annotations,
            )
        )
        return sessions.select_for_update(no_key=True) if lock else sessions

    return query


def _over_model_calls(total: Aggregate) -> Coalesce:
    calls = ModelCall.objects.filter(session=OuterRef("pk")).values("session")
    return Coalesce(Subquery(calls.annotate(total=total).values("total")), 0)


def _as_json(model: type[Singleton]) -> Subquery:
    """Selects the model's one row as a JSON object, or NULL while its defaults hold."""
    fields = JSONObject(**{field.name: field.name for field in model._meta.fields})
    return Subquery(model._default_manager.values(json=fields))
