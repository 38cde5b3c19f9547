import threading
from typing import Any

from celery.signals import worker_ready

from knowledge import embedding


@worker_ready.connect
def fetch_embedding_model(**kwargs: Any) -> None:
    """Ahead of the first ticket, and on a thread of its own, so that a slow download delays no other work."""
    threading.Thread(target=embedding.get_embedder, daemon=True).start()
