import threading
from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from knowledge import embedding
from knowledge.importing import work

shared_task(work.take_step, name="knowledge.work_on_imports")
shared_task(work.tidy_up, name="knowledge.tidy_imports")


@worker_ready.connect
def fetch_embedding_model(**kwargs: Any) -> None:
    """Loads the model before the first ticket, on a thread, so that a slow download delays no other work."""
    threading.Thread(target=embedding.get_embedder, daemon=True).start()
