from functools import cache

import numpy as np
import pytest
from django.db import connection

from knowledge import embedding
from knowledge.embedding import get_embedder
from knowledge.ranking import Ranker
from knowledge.readers import read_articles
from support.file_errors import ErrorReport
from tests.needs import missing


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


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        report = ErrorReport()
        entries = read_articles([tmp_path / name], report)
        read.errors, read.warnings = (
            "\n".join(texts).replace(f"{tmp_path}/", "") for texts in (report.errors, report.warnings)
        )
        return [entry.fields for entry in entries]

    return read


@cache
def vectors_of(document, embedder):
    return embedder.embed(document.texts)


@pytest.fixture(params=["bm25", "hybrid"])
def rank(request):
    embedder = None
    if request.param == "hybrid":
        embedder = get_embedder() or missing("The embedding model cannot be downloaded here.")

    def rank(documents, query, **options):
        vectors = embedder and [vectors_of(each, embedder) for each in documents]
        return Ranker(documents, vectors).rank(query, embedder and embedder.embed([query])[0], **options)

    return rank
