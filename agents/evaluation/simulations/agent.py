"""Oversees the process that plays an admin's run. Only its model calls and its results are stored."""

from django.utils import timezone

from agents.evaluation.playground.agent import leave_tokens_for_customers
from agents.evaluation.simulations import child
from agents.models import ModelCall, Session, SimulationRun, Status
from agents.reasoners.health import NEEDS_OPS
from agents.runner import Turn
from agents.subjects import Subject
from policies.models import Budget
from support.celery import stopping
from support.database import release_database
from tickets.models import HandoffReason

CHECK_SECONDS = 1


class SimulationsAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    def step(self) -> None:
        """One step is the whole run. If its worker stops, the next goes on after the last result."""
        run = SimulationRun.objects.filter(session=self.turn.session).select_related("product").first()
        why = self._oversee(run) if run else ""
        if why is not None:
            with self.turn.commit():
                end_run(self.turn.session, why)

    def _oversee(self, run: SimulationRun) -> str | None:
        """Returns why the run is over, which is empty if it finished, or None if this worker is stopping."""
        turn = self.turn
        with child.started(run) as process:
            while not stopping.is_set():
                release_database()
                message = process.listen(CHECK_SECONDS)
                if call := message.get("model_call"):
                    ModelCall.objects.create(session=turn.session, **call)
                    if call["failure"] in NEEDS_OPS:
                        return call["error"]
                if "error" in message or "finished" in message:
                    return message.get("error", "")
                # A commit raises once the run is stopped or the kill switch is on. It has no time limit.
                with turn.commit():
                    if not SimulationRun.objects.filter(pk=run.pk).exists():
                        return ""
                    if played := message.get("played"):
                        run.results.create(**played)
                if message:
                    if run.model and run.results.count() < run.total:
                        leave_tokens_for_customers(Budget.current())
                    process.go_on()
        return None


def end_run(session: Session, why: str) -> None:
    """The caller holds the session's lock."""
    session.move_to(Status.CANCELLED)  # It has resolved nothing, and handed nothing to staff.
    session.save()
    SimulationRun.objects.filter(session=session).update(ended_at=timezone.now(), stopped_because=why)


def _give_up(session: Session, reason: HandoffReason, detail: str) -> None:
    end_run(session, f"{reason.label}. {detail}".strip())


# No product's mode stops it: a run is how an admin tries a product before it goes live.
RUN = Subject(give_up=_give_up, product_id=lambda session: None)
