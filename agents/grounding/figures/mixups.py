"""Finds a figure that a reply has from the wrong place in its source, such as the next row's price.

Words are a poor guide to meaning, so only a reply that clearly restates the other place is held to it.
"""

import math
import re
from dataclasses import dataclass

from agents.grounding.figures.mentions import Mention
from agents.grounding.figures.sources import Sources

MOST_COMPARISONS = 100_000  # This bounds the time spent comparing a reply's figures with its sources'.
MOST_RIVALS = 5
# A lead is how much better the rival's place fits than the figure's own, in the weight of shared words.
LEAST_LEAD = 0.4
LEAST_SHARE = 0.35  # This is a share of the words around the rival.
CLOSE_FIT = 4  # If the figure's own place fits this well, a mere lead in words does not count.
# Such a sentence names one thing and gives the figure of another: "Faster than Standard is 8 euros".
_CONTRAST = re.compile(r"(?i)\b(?:than|instead|unlike|beyond|not|(?:upgrad|switch|mov)\w* (?:from|your))\b")


@dataclass(frozen=True)
class Mixups:
    reply: list[Mention]
    cited: Sources
    quoted: Sources

    def rival_of(self, claim: Mention) -> Mention | None:
        """Returns the place that the reply restates, if it has another figure of the same kind."""
        if len(self.reply) * len(self.cited.mentions) > MOST_COMPARISONS:
            return None
        places = self.cited.places_of(claim.figure)
        if not places or claim.figure.is_wordlike or _CONTRAST.search(claim.sentence):
            return None
        own = max(places, key=claim.fit)
        rivals = [
            each
            for each in self.cited.mentions
            if each.kinds & claim.kinds
            and not (each.figure.is_wordlike or each.figure.gives & claim.figure.needs)
            and claim.fit(each) >= claim.fit(own)
        ]
        for rival in sorted(rivals, key=claim.fit, reverse=True)[:MOST_RIVALS]:
            is_meant = (
                self._restates(claim, rival, own)
                or self._is_repeated_for(claim, rival, own)
                or (claim.fit(own) < CLOSE_FIT and _follows_its_subject(claim, rival, places))
            )
            if is_meant and not self._is_stated_elsewhere(rival, claim):
                return rival
        return None

    def _restates(self, claim: Mention, rival: Mention, own: Mention) -> bool:
        fit = claim.fit(rival)
        lead = fit - claim.fit(own)
        if lead < LEAST_LEAD:
            return False
        near = claim.near_words
        if own.names and near & (rival.names - own.names) and not near & (own.names - rival.names):
            return True  # The reply names the rival's row or column, and not its own.
        if fit >= max(2, 0.85 * claim.weight) and not near & (own.near_words - rival.near_words):
            return True  # The reply says next to nothing that the rival's place does not.
        if claim.fit(own) >= CLOSE_FIT:
            return False
        is_chance = fit >= 2 and not claim.fit(own)  # The figure's own place shares no word with the reply.
        return lead >= self._lead_needed(claim, rival) and (is_chance or fit >= LEAST_SHARE * rival.weight)

    def _lead_needed(self, claim: Mention, rival: Mention) -> float:
        """A free wording is judged with the help of the sentences that the model says it has used."""
        if self.quoted.support(claim.figure):
            return 3 if self.quoted.support(rival.figure) else math.inf
        return 0.7 if self.quoted.support(rival.figure) else 1.5

    def _is_repeated_for(self, claim: Mention, rival: Mention, own: Mention) -> bool:
        """The reply has the figure twice, once in its right place, and lacks the rival."""
        return (
            claim.fit(rival) >= 1.5
            and self._lead_needed(claim, rival) < math.inf
            and any(each.fit(own) > claim.fit(own) for each in self._stating(own))
            and not self._stating(rival)
        )

    def _is_stated_elsewhere(self, rival: Mention, claim: Mention) -> bool:
        """Another figure of the reply answers to that place, or stands in one list with this one."""
        return any(
            each.fit(rival) >= claim.fit(rival) or each.sentence == claim.sentence
            for each in self._stating(rival)
        )

    def _stating(self, place: Mention) -> list[Mention]:
        return [each for each in self.reply if each.figure.needs & place.figure.gives]


def _follows_its_subject(claim: Mention, rival: Mention, places: list[Mention]) -> bool:
    """Several sections may end in the same words, such as "Score: 5". What leads up to them differs."""

    def only_in(one: Mention, other: Mention) -> int:
        return len(claim.lead_up & (one.lead_up - other.lead_up))

    return claim.fit(rival) >= 1.5 and all(
        only_in(rival, own) >= 2 + 2 * only_in(own, rival) for own in places
    )
