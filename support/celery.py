import logging
import os

from celery import Celery
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "support.settings")

logger = logging.getLogger(__name__)

app = Celery("proofdesk")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def wake(task: str, *arguments: int) -> None:
    """Nudge a worker once the transaction commits. The work itself is a row, which a sweep finds anyway."""

    def publish() -> None:
        try:
            app.send_task(task, args=arguments, retry=False, ignore_result=True)
        except Exception as error:
            logger.warning("The broker did not take %s; it waits for the next sweep: %s", task, error)

    transaction.on_commit(publish)
