"""Decides which walk a problem type gets: a new one, one that continues an earlier walk, or none."""

from collections.abc import Collection

from django.db.models import Max, QuerySet

from agents.diagnosis.context import TicketContext
from agents.models import Session, Walk
from runbooks.models import Version


def on_offer(context: TicketContext, problem_types: Collection[str]) -> list[Walk]:
    """Returns the walks that these types would get now, in their order. None of them is saved."""
    wanted = [key for key in map(str.casefold, problem_types) if key in context.runbooks]
    if not wanted:
        return []
    versions = {each.runbook.key.casefold(): each for each in _latest(context, wanted)}
    earlier = {walk.version.runbook_id: walk for walk in _earlier_walks(context)}
    walks = (
        _walk_after(earlier.get(version.runbook_id), version, context.session)
        for key in dict.fromkeys(wanted)
        if (version := versions.get(key))
    )
    return [walk for walk in walks if walk]


def _walk_after(earlier: Walk | None, latest: Version, session: Session) -> Walk | None:
    if earlier is None:
        return Walk(session=session, version=latest)
    if earlier.outcome in (Walk.Outcome.INTERRUPTED, Walk.Outcome.ABANDONED):
        return Walk(session=session, version=earlier.version, continues=earlier, left_at=earlier.last_reached)
    # Steps that have all failed are worth taking again only once the runbook has been edited.
    has_failed = earlier.outcome == Walk.Outcome.EXHAUSTED and earlier.version_id == latest.pk
    return None if has_failed or earlier.session_id == session.pk else Walk(session=session, version=latest)


def _latest(context: TicketContext, keys: list[str]) -> QuerySet[Version]:
    enabled = Version.objects.filter(
        runbook__product=context.ticket.product_id,
        runbook__key__in=[context.runbooks[key] for key in keys],
        runbook__enabled=True,
    )
    newest = enabled.values("runbook").annotate(newest=Max("pk")).values("newest")
    return Version.objects.filter(pk__in=newest).select_related("runbook")


def _earlier_walks(context: TicketContext) -> list[Walk]:
    if not context.turn.state.ticket_was_diagnosed:
        return []
    walks = Walk.objects.filter(session__in=[context.session.pk, *context.memory.earlier_sessions])
    return list(walks.select_related("version__runbook", "left_at__call"))
