"""Plays many tasks, in several processes, on a database in memory."""

import gc
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest.mock import patch

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from agents import audit
from agents.folders import load_product
from knowledge import embedding
from support.celery import app
from tests.telecom.play import CREDENTIAL, FOLDER, connect, play
from tests.telecom.world import Task
from tests.tool_service import ToolService

BATCH = 20
# Playing this before the fork saves each process the imports and the writing of SQL.
WARM_UP = Task("mms_issue", ["data_usage_exceeded", "bad_wifi_calling"])


def run(tasks, *, processes):
    """Yields each batch's results, and what the audit found in its history.

    Each batch starts from a desk with no tickets, so the audit reads each ticket once.
    """
    os.environ[CREDENTIAL] = "for-the-simulator"
    # The connection is never closed, and the engine has more statements than SQLite keeps by default.
    connection.settings_dict["OPTIONS"]["cached_statements"] = 1000
    batches = [tasks[start : start + BATCH] for start in range(0, len(tasks), BATCH)]
    # The player takes the turns itself, so no worker is woken. Without embeddings, every machine ranks alike.
    with (
        patch.object(app, "send_task", lambda *_, **__: None),
        patch.object(embedding, "get_embedder", lambda: None),
    ):
        call_command("migrate", verbosity=0)
        product = load_product(FOLDER).product
        play_batch = partial(_play_batch, product, connection.connection.serialize())
        play_batch([WARM_UP])
        gc.freeze()
        with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
            yield from pool.map(play_batch, batches)


def _play_batch(product, empty_desk, tasks):
    connection.connection.deserialize(empty_desk)
    with ToolService() as service:
        settings.OUTBOUND_ALLOWED_HOSTS = [service.host]
        connect(product, service)
        return [play(task, product, service) for task in tasks], audit.violations()
