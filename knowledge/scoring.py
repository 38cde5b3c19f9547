"""The two kinds of evidence that a text answers a query: shared terms and nearness in meaning."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
# A text's distinct terms, as hashes, and how often each occurs. Compact enough to keep for every article.
Bag = NDArray[np.void]
BAG = np.dtype([("term", np.int64), ("count", np.int32)])

K1, B = 1.5, 0.75  # BM25's usual constants
# Counted beside the real ones. Otherwise a word in both of two articles would be worth as little as "the".
BLANK_TEXTS = 10
# The larger these are, the less `Meanings` reshapes the model's space: at all, and on few texts.
SHRINKAGE = 0.006
PRIOR_TEXTS = 100
ROWS_AT_ONCE = 4096  # so that no temporary matrix is as large as the index


def bag_of(terms: Iterable[str]) -> Bag:
    counts = Counter(terms)
    bag = np.empty(len(counts), dtype=BAG)
    bag["term"] = np.fromiter(map(hash, counts), np.int64)
    bag["count"] = np.fromiter(counts.values(), np.int32)
    return bag


class Terms:
    """BM25, in units of the rarest term's weight, so that a score means the same for 2 texts or 10,000.

    It is built anew after each edit, so building is one sort and has no loop over terms.
    """

    def __init__(self, bags: Sequence[Bag]) -> None:
        found = np.frombuffer(b"".join(bag.tobytes() for bag in bags), dtype=BAG)
        texts = np.repeat(np.arange(len(bags), dtype=np.int32), [len(bag) for bag in bags])
        lengths = np.bincount(texts, weights=found["count"], minlength=len(bags))
        self._size = len(bags) + BLANK_TEXTS
        mean_length = (lengths.sum() + BLANK_TEXTS * (lengths.sum() // len(bags) + 1)) / self._size
        self._saturation = K1 * (1 - B + B * lengths / mean_length)
        order = np.argsort(found["term"])
        self._terms, self._counts, self._texts = found["term"][order], found["count"][order], texts[order]

    def scores(self, terms: set[str]) -> Floats:
        # No loop: numpy lets go of the GIL at each step, and a busy worker is slow to give it back.
        hashes = np.array([*map(hash, sorted(terms))], dtype=np.int64)  # the same sum in every process
        starts, ends = self._terms.searchsorted(hashes), self._terms.searchsorted(hashes, side="right")
        sizes = ends - starts
        found = np.arange(sizes.sum()) + np.repeat(ends - sizes.cumsum(), sizes)
        texts, counts = self._texts[found], self._counts[found]
        weights = np.repeat(self._rarity(sizes), sizes) * counts / (counts + self._saturation[texts])
        return np.bincount(texts, weights, minlength=len(self._saturation)) / self._rarity(1)

    def _rarity(self, texts_with_term: int | NDArray[np.intp]) -> Floats:
        return np.log(1 + (self._size - texts_with_term + 0.5) / (texts_with_term + 0.5))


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
        owners = np.repeat(np.arange(len(articles)), sizes)
        blocks = [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(texts), ROWS_AT_ONCE)]
        wordings = (texts[block] - centres[owners[block]] for block in blocks)
        spread = sum(wording.T @ wording for wording in wordings)
        variances, directions = np.linalg.eigh(spread / (len(texts) + PRIOR_TEXTS))
        self._whitening = directions / np.sqrt(variances + SHRINKAGE)
        for block in blocks:
            texts[block] = self._whiten(texts[block])
        self._texts, self._centres = texts, self._whiten(centres)

    def scores(self, query: Floats) -> tuple[Floats, Floats]:
        """For each article, the mean of the cosines to its nearest text and its centre; and each text's."""
        query = self._whiten(query)
        texts = self._texts @ query
        return (np.maximum.reduceat(texts, self._starts) + self._centres @ query) / 2, texts

    def _whiten(self, vectors: Floats) -> Floats:
        whitened = vectors @ self._whitening
        return whitened / np.linalg.norm(whitened, axis=-1, keepdims=True)
