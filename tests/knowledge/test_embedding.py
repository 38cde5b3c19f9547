import threading

import pytest
from celery.signals import worker_ready

from knowledge import embedding, tasks
from knowledge.embedding import get_embedder
from knowledge.retrieval import is_hybrid
from tests.servers import eventually


@pytest.fixture
def downloads(monkeypatch):
    """A new process with no model. Each download fails until `downloads` holds something."""
    ready = []

    def fetch(name):
        if not ready:
            raise OSError("No network")
        return name

    monkeypatch.setattr(embedding, "_embedder", None)
    monkeypatch.setattr(embedding, "_tried_at", None)
    monkeypatch.setattr(embedding, "_cached", lambda name: None)
    monkeypatch.setattr(embedding, "_fetch", fetch)
    monkeypatch.setattr(embedding, "Embedder", lambda *paths: "the model")
    return ready


def test_a_failed_download_is_logged_and_tried_again_later(downloads, monkeypatch, caplog):
    assert get_embedder() is None
    assert caplog.messages[-1].endswith("using BM25 alone: No network")
    downloads.append(True)
    assert (get_embedder(), is_hybrid()) == (None, False)
    monkeypatch.setattr(embedding, "RETRY_SECONDS", 0)
    assert eventually(get_embedder) == "the model"
    assert is_hybrid()


def test_a_model_that_another_process_downloaded_counts(downloads, monkeypatch):
    assert not is_hybrid()
    monkeypatch.setattr(embedding, "_cached", lambda name: name)
    assert is_hybrid()


def test_a_starting_worker_fetches_the_model_on_another_thread(monkeypatch):
    threads = []
    monkeypatch.setattr(embedding, "get_embedder", lambda: threads.append(threading.current_thread()))
    assert tasks.fetch_embedding_model in dict(worker_ready.send(None))
    assert eventually(lambda: threads) != [threading.current_thread()]
