"""The two kinds of evidence that a text answers a query: shared terms and nearness in meaning."""

import math
from collections.abc import Sequence

import bm25s
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

# Indexed beside the real ones. Otherwise a word in both of two articles would be worth as little as "the".
BLANK_TEXTS = 10
# The larger these are, the less `Meanings` reshapes the model's space: at all, and on few texts.
SHRINKAGE = 0.006
PRIOR_TEXTS = 100


class Terms:
    """BM25, in units of the rarest term's weight, so that a score means the same for 2 texts or 10,000."""

    def __init__(self, texts: Sequence[list[str]]) -> None:
        typical_length = sum(map(len, texts)) // len(texts) + 1
        padded = [*texts, *[[""] * typical_length] * BLANK_TEXTS]
        self._bm25 = bm25s.BM25()
        self._bm25.index(padded, show_progress=False)
        self._rarest = math.log(1 + (len(padded) - 0.5) / 1.5)

    def scores(self, terms: set[str]) -> Floats:
        ids = sorted(self._bm25.get_tokens_ids(list(terms)))  # the same sum in every process
        return self._bm25.get_scores_from_ids(ids)[:-BLANK_TEXTS] / self._rarest


class Meanings:
    """Cosines after within-class whitening.

    A direction in which the texts of one article differ from each other is wording rather than topic,
    so it is made to count for less.
    """

    def __init__(self, articles: Sequence[Floats]) -> None:
        sizes = [len(vectors) for vectors in articles]
        self._starts = np.cumsum([0, *sizes[:-1]])
        texts = np.concatenate(articles, dtype=np.float32)
        centres = np.array([vectors.mean(axis=0, dtype=np.float32) for vectors in articles])
        wording = texts - np.repeat(centres, sizes, axis=0)
        variances, directions = np.linalg.eigh(wording.T @ wording / (len(texts) + PRIOR_TEXTS))
        self._whitening = directions / np.sqrt(variances + SHRINKAGE)
        self._texts, self._centres = self._whiten(texts), self._whiten(centres)

    def scores(self, query: Floats) -> tuple[Floats, Floats]:
        """For each article, the mean of the cosines to its nearest text and its centre; and each text's."""
        query = self._whiten(query)
        texts = self._texts @ query
        return (np.maximum.reduceat(texts, self._starts) + self._centres @ query) / 2, texts

    def _whiten(self, vectors: Floats) -> Floats:
        whitened = vectors @ self._whitening
        return whitened / np.linalg.norm(whitened, axis=-1, keepdims=True)
