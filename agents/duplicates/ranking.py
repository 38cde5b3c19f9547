"""Ranks earlier reports against a new one, with the knowledge base's ranker and no database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from knowledge import embedding
from knowledge.ranking import Document, Ranker
from knowledge.scoring import Floats
from support.database import release_database

# A report says what is wrong at its start; the rest is mostly logs.
CHARACTERS_READ = 1000
# These are scores, because two reports of one problem would halve the ranker's confidence between them.
LIKELY_HYBRID, LIKELY_BM25 = 0.57, 0.3
MOST_MATCHES = 5


@dataclass(frozen=True)
class Report:
    ticket_id: int
    title: str  # This is the ticket's subject, or a known issue's public title.
    body: str = ""
    is_own: bool = False  # The ticket belongs to the customer who is searching.
    # `rank` fills these in. A likely report is close enough to offer as the same problem.
    score: float = 0
    is_likely: bool = False


def rank(text: str, reports: Sequence[Report]) -> list[Report]:
    if not reports:
        return []
    release_database()  # The first call may download the model.
    embedder = embedding.get_embedder()
    query = text[:CHARACTERS_READ]
    documents = [_document(place, report) for place, report in enumerate(reports)]
    vectors = query_vector = None
    if embedder:
        vectors = [np.array([vector_of(embedder, text) for text in each.texts]) for each in documents]
        query_vector = vector_of(embedder, query)
    # Reports of different problems share versions and codes, so these count only as words.
    hits = Ranker(documents, vectors, codes_lead=False).rank(query, query_vector, limit=MOST_MATCHES)
    likely = LIKELY_HYBRID if embedder else LIKELY_BM25
    return [replace(reports[int(hit.key)], score=hit.score, is_likely=hit.score >= likely) for hit in hits]


def _document(place: int, report: Report) -> Document:
    body = report.body[:CHARACTERS_READ].strip() or report.title
    return Document(key=str(place), title=report.title, problem_type="", feature="", body=body, examples=())


@lru_cache(maxsize=5000)  # A full cache takes about 12 MB.
def vector_of(embedder: embedding.Embedder, text: str) -> Floats:
    return embedder.embed([text])[0]
