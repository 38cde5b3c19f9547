"""Groups texts that ask the same thing, with no database. Time and memory grow with their number squared."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from agents.duplicates.ranking import vector_of
from knowledge.embedding import Embedder
from knowledge.scoring import Floats
from knowledge.terms import stems_of

CHARACTERS_EMBEDDED = 300  # A ticket says what is wrong at its start.
# The least cosine between a text and the centre of its group.
ALIKE_IN_MEANING, ALIKE_IN_WORDS = 0.6, 0.35


def group(texts: Sequence[str], embedder: Embedder | None) -> list[list[int]]:
    """Returns groups of indexes into `texts`, the largest first. Each starts with its most typical text.

    Each text is compared with its group's centre, so a chain of near misses cannot join two subjects.
    """
    if not texts:
        return []
    if embedder:
        vectors = np.array([meaning_of(text, embedder) for text in texts])
        alike = vectors @ vectors.T >= ALIKE_IN_MEANING
    else:
        alike = _cosines_of_words(texts) >= ALIKE_IN_WORDS
    np.fill_diagonal(alike, True)

    groups, left, neighbours = [], np.ones(len(texts), dtype=bool), alike.sum(axis=1)
    while left.any():
        centre = int(np.where(left, neighbours, 0).argmax())
        members = np.flatnonzero(alike[centre] & left)
        left[members] = False
        neighbours -= alike[:, members].sum(axis=1)
        groups.append([centre, *(place for place in members.tolist() if place != centre)])
    return groups


def meaning_of(text: str, embedder: Embedder) -> Floats:
    """Every use of a ticket shares one vector, since making it is most of the page's work."""
    return vector_of(embedder, text[:CHARACTERS_EMBEDDED])


def _cosines_of_words(texts: Sequence[str]) -> Floats:
    """A rare word in common counts for more."""
    places = defaultdict(list)
    for place, text in enumerate(texts):
        for stem in set(stems_of(text)):
            places[stem].append(place)
    products = np.zeros((len(texts), len(texts)), dtype=np.float32)
    for sharing in places.values():
        products[np.ix_(sharing, sharing)] += (1 + math.log(len(texts) / len(sharing))) ** 2
    lengths = np.sqrt(products.diagonal()).clip(min=1)
    return products / np.outer(lengths, lengths)
