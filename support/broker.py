"""Adapts Celery to its broker: a safe filesystem transport, and quick reconnection after an outage."""

import logging
import time
import uuid
from pathlib import Path
from typing import Any

from celery import beat
from celery.worker import consumer, state
from kombu import Connection
from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2  # Celery's own pauses between tries grow to 30 s.


class Channel(filesystem.Channel):
    # Without fanout there is no control file for processes that start together to race over.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        # kombu creates the file and then fills it; a worker that reads it in between exits.
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        draft.write_text(dumps(payload), encoding="utf-8")
        draft.rename(draft.with_suffix(f".{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel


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
