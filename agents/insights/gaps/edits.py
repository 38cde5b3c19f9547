"""Decides whether an edit to an article bears on a ticket. It reads no database."""

import math
from dataclasses import dataclass

from agents.grounding.wording import sentences
from agents.insights.gaps.clusters import meaning_of
from knowledge.embedding import Embedder
from knowledge.terms import stems_of

ALIKE_IN_MEANING = 0.5  # This is the least cosine between a new sentence and the ticket.
MOST_EMBEDDED = 30  # At most this many sentences of one edit are embedded.


@dataclass(frozen=True)
class Addition:
    sentence: str
    stems: frozenset[str]
    new_stems: frozenset[str]  # The sentence that it replaces did not have these.


def additions(before: str, after: str) -> list[Addition]:
    """Returns the sentences with new words. Punctuation, letter case, order and deletions add none."""
    old, new = _sentences(before), _sentences(after)
    replaced = frozenset().union(*(old.keys() - new.keys()))
    added = (Addition(text, stems, stems - replaced) for stems, text in new.items() if stems not in old)
    return [each for each in added if each.new_stems]


def bear_on(added: list[Addition], words: str, embedder: Embedder | None) -> bool:
    asked = set(stems_of(words))
    shared = {stem for each in added if each.new_stems & asked for stem in each.stems & asked}
    # A long ticket shares a few words with any text.
    if shared and len(shared) >= round(math.sqrt(len(asked))):
        return True
    if embedder is None:
        return False
    # A sentence with one word corrected means what it meant before.
    rewritten = [each.sentence for each in added if 2 * len(each.new_stems) > len(each.stems)]
    vector = meaning_of(words, embedder)
    return any(meaning_of(text, embedder) @ vector >= ALIKE_IN_MEANING for text in rewritten[:MOST_EMBEDDED])


def _sentences(text: str) -> dict[frozenset[str], str]:
    return {frozenset(stems_of(sentence)): sentence for sentence in sentences(text)}
