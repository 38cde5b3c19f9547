"""Shortens any number of messages to a fixed size. What has been tried is dropped last."""

import re
from collections.abc import Sequence

from django.utils import timezone

from agents.grounding.conversation import PromptMessage
from agents.grounding.wording import sentences
from support.redaction import redact
from tickets.models import Party

ROOM_FOR_THE_MIDDLE = 12_000  # The size is in characters.
SHORTEST, LONGEST = 120, 2000  # One message gets this many characters.
LABEL = 26  # The date and the author add this much to a message.

# This reads English only. In another language a message is kept if it has words that no earlier one had.
_TRYING = re.compile(
    r"(?i)\b(?:tr(?:y|ied|ying)|already|attempt\w*|re(?:start|boot|install|set)\w*|(?:un)?install(?:ed)?"
    r"|clear(?:ed)?|disabled?|enabled?|switch(?:ed)?|turn(?:ed)?|no (?:luck|use|change|difference)"
    r"|(?:did|does)(?: not|n['’]?t)|(?:i|we)(?:['’]ve| have| had)?(?: also| just)? (?:\w+ed|ran|did))\b"
)
_WORD = re.compile(r"[^\W\d]+")


def digest(messages: Sequence[PromptMessage], *, room: int = ROOM_FOR_THE_MIDDLE) -> list[str]:
    """Returns a line for each message. Messages are shortened first, and dropped if that is not enough."""
    # A repeat adds nothing, and nor does a notice from the desk.
    unique = {(each.author, each.text): each for each in messages if each.author != Party.SYSTEM}
    kept = [each for each in unique.values() if each.text]
    lengths = _allot_lengths(kept, _ranks(kept), room)
    return [_line(kept[place], lengths[place]) for place in sorted(lengths)]


def _ranks(kept: list[PromptMessage]) -> list[int]:
    """Rank 0 is kept first: advice and attempts. Then come the desk's other words, and then the customer's.

    From 3 on, the same order holds for messages with no word that an earlier one lacks.
    """
    ranks: list[int] = []
    seen: set[str] = set()
    for each in kept:
        words = set(_WORD.findall(each.text.casefold()))
        is_trying = each.is_advice or bool(_TRYING.search(each.for_matching))
        rank = 0 if is_trying else 2 if each.author == Party.CUSTOMER else 1
        ranks.append(rank + 3 if words <= seen and not each.is_advice else rank)
        seen |= words
    return ranks


def _allot_lengths(kept: list[PromptMessage], ranks: list[int], room: int) -> dict[int, int]:
    """Maps each kept message's index to the number of characters that it gets."""
    lengths: dict[int, int] = {}
    places = sorted(range(len(kept)), key=lambda place: (ranks[place], -place))
    for group in ([at for at in places if ranks[at] < 3], [at for at in places if ranks[at] >= 3]):
        for place in group:
            length = min(len(kept[place].text), SHORTEST)
            if length + LABEL <= room:
                lengths[place], room = length, room - length - LABEL
        for rank in sorted({ranks[place] for place in group}):
            # The shortest comes first, so that its unused share goes to the others.
            peers = sorted((at for at in lengths if ranks[at] == rank), key=lambda at: len(kept[at].text))
            for done, place in enumerate(peers):
                more = min(min(len(kept[place].text), LONGEST) - lengths[place], room // (len(peers) - done))
                lengths[place], room = lengths[place] + more, room - more
    return lengths


def _line(message: PromptMessage, length: int) -> str:
    date = f"{timezone.localdate(message.at)} " if message.at else ""
    return f"{date}{message.author}: {_shortened(message.text, length)}"


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    # The text is redacted first, or a cut could hide half a secret from its pattern.
    parts = list(dict.fromkeys(sentences(redact(text))))
    kept = {}
    for place in sorted(range(len(parts)), key=lambda place: not _TRYING.search(parts[place])):
        if length > 0:
            kept[place] = parts[place][:length]
            length -= len(kept[place]) + 1
    return " ".join(kept[place] for place in sorted(kept)) + " […]"
