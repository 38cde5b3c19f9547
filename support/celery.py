import logging
import os
import threading
import time
from typing import Any

from celery import Celery, Task, signals
from django.db import transaction

from support import logs

# Importing `support` runs this, so it holds for the commands and the web server too.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "support.settings")

logger = logging.getLogger(__name__)

app = Celery("proofdesk")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

# This is set once the worker is told to stop. A task with more to do leaves it to the next worker.
stopping = threading.Event()

# A frozen broker blocks each caller and its database connection, so after a failure it is skipped briefly.
BROKER_REST_SECONDS = 3
_broker_rests_until = 0.0


def wake(task: str, *arguments: int) -> None:
    """Nudge a worker once the transaction commits. The work itself is a row, which a sweep finds anyway."""

    def publish() -> None:
        global _broker_rests_until
        if time.monotonic() < _broker_rests_until:
            return
        try:
            app.send_task(task, args=arguments, retry=False, ignore_result=True)
        except Exception as error:
            _broker_rests_until = time.monotonic() + BROKER_REST_SECONDS
            logger.warning("The broker did not take %s; it waits for the next sweep: %s", task, error)

    transaction.on_commit(publish)


@signals.setup_logging.connect
def _keep_djangos_logging(**kwargs: Any) -> None:
    """With a receiver here, Celery adds no handlers of its own."""
    logging.captureWarnings(True)


@signals.worker_shutting_down.connect
def _begin_to_stop(**kwargs: Any) -> None:
    stopping.set()


@signals.task_prerun.connect
def _begin_log(**kwargs: Any) -> None:
    logs.begin()


@signals.task_postrun.connect
def _end_log(task: Task, **kwargs: Any) -> None:
    if logs.noted():  # most tasks find nothing to do
        logger.info("Task %s ended.", task.name)
