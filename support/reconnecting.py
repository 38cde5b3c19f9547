"""Lets the worker and beat notice soon when the broker is back after an outage."""

import logging

from celery import beat
from celery.worker import consumer, state
from kombu import Connection

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2  # Celery's own pauses between tries grow to 30 s.


def _log_retry(error: Exception, pause: float) -> None:
    logger.error("The broker cannot be reached; trying again in %.0f s: %s", pause, error)


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Connection) -> Connection:
        conn.ensure_connection(
            _log_retry,
            interval_start=PAUSE_SECONDS,
            interval_max=PAUSE_SECONDS,
            interval_step=0,
            callback=state.maybe_shutdown,
        )
        return super().ensure_connected(conn)


class Scheduler(beat.Scheduler):
    # With no connection of its own to wait for, each task that it sends tries the broker afresh.
    producer = None
