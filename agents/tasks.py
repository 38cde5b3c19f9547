import logging
from typing import Any

from celery import shared_task
from celery.signals import worker_init, worker_ready

from agents import runner
from agents.chats import actions as chats
from agents.diagnosis import approvals
from agents.duplicates import offers
from agents.evaluation.playground import actions as playground
from agents.insights import counters
from agents.reasoners import get_reasoner, health
from policies.models import ModelSettings

logger = logging.getLogger(__name__)


@shared_task(name="agents.run_turn")
def run_turn(session_id: int) -> None:
    runner.run_turn(session_id)


@shared_task(name="agents.tick")
def tick() -> None:
    runner.tick()


@shared_task(name="agents.sweep")
def sweep() -> None:
    runner.sweep()
    approvals.sweep()
    chats.sweep()
    playground.sweep()
    offers.match_new_tickets()


@shared_task(name="agents.offer_known_issues")
def offer_known_issues() -> None:
    offers.match_new_tickets()


@shared_task(name="agents.settle_counters")
def settle_counters() -> None:
    counters.settle()


@worker_init.connect
def load_reasoner(**kwargs: Any) -> None:
    """Imports the SDK early, so that the first turns do not wait for it while holding every connection."""
    get_reasoner(ModelSettings())


@worker_ready.connect
def warn_of_missing_key(**kwargs: Any) -> None:
    if health.key_is_missing():
        logger.warning(health.NO_KEY)
