"""Decides which walk a problem type gets: a new one, one that continues an earlier walk, or none."""

from collections.abc import Collection

from agents.diagnosis.context import TicketContext
from agents.models import Session, StepRecord, Walk
from runbooks.models import Version
from runbooks.steps import Call, HandOff, If, Step


def on_offer(context: TicketContext, problem_types: Collection[str]) -> list[Walk]:
    """Returns the walks that these types would get now, in their order. None of them is saved."""
    wanted = [key for key in map(str.casefold, problem_types) if key in context.runbooks]
    if not wanted:
        return []
    keys = [context.runbooks[key] for key in wanted]
    latest = Version.current(context.ticket.product_id).filter(runbook__key__in=keys)
    versions = {each.runbook.key.casefold(): each for each in latest}
    earlier = {walk.version.runbook_id: walk for walk in _earlier_walks(context)}
    walks = (
        _walk_after(earlier.get(version.runbook_id), version, context.session)
        for key in dict.fromkeys(wanted)
        if (version := versions.get(key))
    )
    return [walk for walk in walks if walk]


def record_for(context: TicketContext, step: Step) -> StepRecord:
    """A step that is taken again, such as a question that got no clear answer, keeps its record."""
    walk = context.walk
    assert walk
    if at := walk.position():
        return at
    if not isinstance(step, If | Call | HandOff):
        context.problem.claim_was_disproved = False
    walk.latest_record = StepRecord(walk=walk, step_id=step.id)
    if walk.pk is None:
        walk.unsaved_records.append(walk.latest_record)
    return walk.latest_record


def _walk_after(earlier: Walk | None, latest: Version, session: Session) -> Walk | None:
    if earlier is None:
        return Walk.through(latest, session=session)
    if earlier.outcome in (Walk.Outcome.INTERRUPTED, Walk.Outcome.ABANDONED):
        return Walk(
            session=session,
            version=earlier.version,
            called=earlier.called,
            continues=earlier,
            left_at=earlier.last_reached,
        )
    new = Walk.through(latest, session=session)
    # Steps that have all failed are worth taking again only once the runbook has been edited.
    has_failed = earlier.outcome == Walk.Outcome.EXHAUSTED and (earlier.version_id, earlier.called) == (
        latest.pk,
        new.called,
    )
    return None if has_failed or earlier.session_id == session.pk else new


def _earlier_walks(context: TicketContext) -> list[Walk]:
    if not context.turn.state.ticket_was_diagnosed:
        return []
    walks = Walk.objects.filter(session__in=[context.session.pk, *context.memory.earlier_sessions])
    return list(walks.select_related("version__runbook", "left_at__call"))
