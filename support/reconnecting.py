"""A worker and a beat that notice soon when the broker is back. Celery's own pauses grow to 30 s."""

import logging

from celery import beat
from celery.worker import consumer, state
from kombu import Connection

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2


def _wait_for(broker: Connection) -> Connection:
    def complain(error: Exception, pause: float) -> None:
        logger.error("The broker cannot be reached; trying again in %.0f s: %s", pause, error)

    return broker.ensure_connection(
        complain,
        interval_start=PAUSE_SECONDS,
        interval_max=PAUSE_SECONDS,
        interval_step=0,
        callback=state.maybe_shutdown,
    )


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Connection) -> Connection:
        return super().ensure_connected(_wait_for(conn))


class Scheduler(beat.Scheduler):
    # With no connection of its own to wait for, each task that it sends tries the broker afresh.
    producer = None
