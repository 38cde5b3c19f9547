import logging
from typing import Any

from celery import shared_task
from celery.signals import worker_init, worker_ready

from agents import runner
from agents.chats import actions as chats
from agents.desk import customer_data
from agents.diagnosis import approvals, reports, waits
from agents.diagnosis.watches import pacing
from agents.duplicates import offers
from agents.evaluation.playground import actions as playground
from agents.insights import counters
from agents.reasoners import get_reasoner, health
from policies.models import ModelSettings

logger = logging.getLogger(__name__)

run_turn = shared_task(runner.run_turn, name="agents.run_turn")
tick = shared_task(runner.tick, name="agents.tick")
run_watches = shared_task(pacing.run_in_background, name="agents.run_watches")
offer_known_issues = shared_task(offers.match_new_tickets, name="agents.offer_known_issues")
settle_counters = shared_task(counters.settle, name="agents.settle_counters")
delete_strangers_chats = shared_task(
    customer_data.delete_strangers_chats, name="agents.delete_strangers_chats"
)


@shared_task(name="agents.sweep")
def sweep() -> None:
    runner.sweep()
    approvals.sweep()
    reports.sweep()
    waits.sweep()
    chats.sweep()
    playground.sweep()
    offers.match_new_tickets()


@worker_init.connect
def load_reasoner(**kwargs: Any) -> None:
    """Imports the SDK early, so that the first turns do not wait for it while holding every connection."""
    get_reasoner(ModelSettings())


@worker_ready.connect
def warn_of_missing_key(**kwargs: Any) -> None:
    if health.key_is_missing():
        logger.warning(health.NO_KEY)
