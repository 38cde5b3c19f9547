import numpy as np
import pytest
from django.db import connection

from knowledge import embedding


class RecordingEmbedder:
    def __init__(self):
        self.texts = []
        self.held_a_connection = False
        self.meanwhile = []

    def embed(self, texts):
        self.texts += texts
        self.held_a_connection |= connection.connection is not None
        while self.meanwhile:
            self.meanwhile.pop()()
        return np.full((len(texts), embedding.DIMENSIONS), embedding.DIMENSIONS**-0.5, dtype=np.float32)

    def embed_query(self, text):
        return self.embed([text])[0]


@pytest.fixture
def embedder(monkeypatch):
    recorder = RecordingEmbedder()
    monkeypatch.setattr(embedding, "get_embedder", lambda: recorder)
    return recorder
