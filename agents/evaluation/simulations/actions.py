from django.conf import settings
from django.db import IntegrityError, transaction

from agents.evaluation.playground.actions import require_the_ai
from agents.evaluation.simulations.agent import end_run
from agents.evaluation.simulations.simulation_file import simulations_in_text
from agents.models import Session, SimulationFile, SimulationRun
from agents.models.domains import SIMULATIONS
from agents.waking import create_due_session, wake_session
from policies.models import ModelSettings
from support.errors import Conflict
from support.models import User
from tickets import access

MOST_REPEATS = 10


def start_run(*, actor: User, file: SimulationFile, repeat: int) -> SimulationRun:
    access.require_admin(actor)
    require_the_ai()
    count = len(simulations_in_text(file.text, file.product))
    model = "" if settings.REASONER == "local" else ModelSettings.current().model
    try:
        with transaction.atomic():
            session = create_due_session(agent=SIMULATIONS, trigger=Session.Trigger.STAFF)
            wake_session(session.pk)
            return file.product.simulation_runs.create(
                session=session, actor=actor, text=file.text, count=count, repeat=repeat, model=model
            )
    except IntegrityError:
        raise Conflict(f"The simulations of {file.product} are already running.") from None


@transaction.atomic
def stop_run(*, actor: User, run: SimulationRun) -> None:
    access.require_admin(actor)
    if session := Session.objects.active().select_for_update(no_key=True).filter(pk=run.session_id).first():
        end_run(session, "An admin stopped it.")
