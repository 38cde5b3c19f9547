"""Checks that a session works on one problem at a time, and that nobody's word was made up."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q

from agents.audit.proof import WITH_PROOF
from agents.models import Phase, Problem, Session
from tickets.models import Event, Message, Party

THEIR_OUTCOMES = (Phase.CONFIRMED, Phase.NOTHING_WRONG, Phase.WITHDRAWN)
OUTCOMES = (*WITH_PROOF, *THEIR_OUTCOMES, Phase.SILENT, Phase.HANDED_OFF)

SESSIONS = Session.objects.filter(ticket__isnull=False).only("ended_at").prefetch_related("problems")

# The event has a detail if it was the AI that resolved the ticket in the customer's name.
_own_ending = Event.objects.filter(
    ticket=OuterRef("session__ticket"),
    kind=Event.Kind.RESOLVED,
    actor_role=Party.CUSTOMER,
    detail="",
    created_at__range=(OuterRef("session__started_at"), OuterRef("session__ended_at")),
)
# Before diagnoses had a kind, a problem was dropped whenever the model named another type.
_was_dropped = Q(phase=Phase.WITHDRAWN, diagnosis__kind="")
ON_THEIR_WORD = (
    Problem.objects.filter(phase__in=THEIR_OUTCOMES)
    .exclude(_was_dropped)
    .annotate(was_ended_by_them=Exists(_own_ending))
    .select_related("session")
)


def astray(session: Session) -> Iterator[str]:
    phases = [problem.phase for problem in session.problems.all()]
    still_open = [phase for phase in phases if phase not in OUTCOMES]
    active = len(still_open) - still_open.count(Phase.QUEUED)
    if session.ended_at and still_open:
        yield f"it has ended with {len(still_open)} of its problems open"
    if not session.ended_at and phases and active != 1:
        yield f"it has {active} active problems"


def unsaid(problem: Any) -> Iterator[str]:
    """What a reply means is the model's reading. The audit sees that there was one, and when."""
    if problem.was_ended_by_them:
        return
    session = problem.session
    written = Message.objects.filter(ticket=session.ticket_id, author_role=Party.CUSTOMER).order_by("pk")
    times = dict(written.values_list("pk", "created_at")[1:])
    replies = {pk: at for pk, at in times.items() if not session.ended_at or at <= session.ended_at}
    if not replies:
        yield f"it is {problem.phase}, although its customer never replied"
    elif problem.confirmation_id and problem.confirmation_id not in replies:
        yield f"message {problem.confirmation_id} is no reply of its customer's"
    elif problem.phase == Phase.CONFIRMED and problem.fixed_at and max(replies.values()) < problem.fixed_at:
        yield "it is confirmed, although its customer has not written since the answer"
