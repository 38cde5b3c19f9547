"""Ranks articles for a query. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass

import bm25s
import numpy as np
from numpy.typing import NDArray

from knowledge.terms import terms_of

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Document:
    key: str
    title: str
    problem_type: str
    feature: str
    passages: tuple[str, ...]
    examples: tuple[str, ...]

    @property
    def texts(self) -> list[str]:
        """What is embedded: the passages come first."""
        return [*(f"{self.title}\n{passage}" for passage in self.passages), *self.examples]


@dataclass(frozen=True)
class Hit:
    key: str
    title: str
    problem_type: str
    feature: str
    passage: str
    passages: tuple[str, ...]
    score: float
    confidence: float


class Ranker:
    def __init__(self, documents: Sequence[Document], vectors: Sequence[Floats] | None) -> None:
        self.documents = documents
        self.bm25 = bm25s.BM25()
        self.bm25.index([terms_of("\n".join(d.texts)) or [""] for d in documents], show_progress=False)
        self.vectors = vectors

    def rank(self, query: str, vector: Floats | None, *, limit: int, keep: Sequence[str] = ()) -> list[Hit]:
        words = self.bm25.get_scores_from_ids(self.bm25.get_tokens_ids(terms_of(query)))
        scores = words / (words.max() or 1)
        if self.vectors is not None and vector is not None:
            scores = 0.15 * scores + 0.85 * np.array([(v @ vector).max() for v in self.vectors])
        order = [int(row) for row in np.argsort(-scores, kind="stable")]
        rows = [row for row in order[:limit] if scores[row] > 0]
        rows += [row for row in order if self.documents[row].key in keep and row not in rows]
        second = scores[order[1]] if len(order) > 1 else 0
        return [self._hit(row, float(scores[row]), float(second)) for row in rows]

    def _hit(self, row: int, score: float, second: float) -> Hit:
        d = self.documents[row]
        confidence = min(1.0, max(0.0, 0.5 * score + score - second))
        return Hit(
            d.key, d.title, d.problem_type, d.feature, d.passages[0], d.passages[:4], score, confidence
        )
