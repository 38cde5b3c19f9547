"""Whether a solution is one that has already failed this customer, whichever model wrote it."""

import re
from collections.abc import Iterator

from agents.context.history import EarlierTicket
from agents.wording import plain, terms
from tickets.models import Party, Ticket

SAME_ADVICE = 0.6  # The share of a solution's terms that the earlier advice holds too.
SHORTEST_ADVICE = 3  # terms

# These read English only. In any language a follow-up counts, and so does the model's own reading of a reply.
_IS_BACK = re.compile(
    r"(?i)\b(?:(?:is|are|['’]s|its|came|come|comes) back|(?:has|have) returned|recurr\w+|reappear\w*"
    r"|(?:as|like) (?:before|last (?:time|week|month))|same (?:problem|error|issue|thing|fault))\b"
)
_HAS_FAILED = re.compile(
    r"(?i)(?:\bnot|n['’]t) (?:help|work|fix|solve)|\bno (?:use|luck|change|difference|effect)\b"
    r"|\bstill (?:not|no|cannot|\w+n['’]t|broken|stuck|fail\w*|happen\w*|getting|the same)\b"
)
_AGAIN = re.compile(r"(?i)\b(?:again|still)\b")
_ASKS_HOW = re.compile(
    r"(?i)\b(?:how (?:do|can|would|to|long|much|many)|where (?:is|are|do|can)|what (?:is|are|was|were)"
    r"|(?:can|may) I (?:still|get|have)|is there|do you|remind me|forgot\w*|(?:tell|send|show) me)\b"
)
_CLAUSE_END = re.compile(r"[,;.!?\n]")
_COURTESY = terms("please try help thanks sorry hello hi first next let know")


def says_it_is_back(written: str) -> bool:
    return bool(_IS_BACK.search(written))


def failed_on(solution: str, history: list[EarlierTicket], *, written: str) -> Ticket | None:
    """The earlier ticket on which it did. `written` is what the customer says now."""
    # "Since restarting did not help" advises nothing, and the problem's own words stand in any advice on it.
    advised = terms(" ".join(each for each in _CLAUSE_END.split(solution) if not _HAS_FAILED.search(each)))
    wanted = advised - terms(written) - _COURTESY or advised
    for earlier in history:
        is_continued = earlier.is_followed_up or says_it_is_back(written)
        if is_continued and any(each <= wanted for each in _ruled_out(earlier)):
            return earlier.ticket
        for advice in _failed_advice(earlier, written):
            given = terms(advice)
            is_copied = len(given) >= SHORTEST_ADVICE and plain(advice) in plain(solution)
            if is_copied or (wanted and len(wanted & given) >= SAME_ADVICE * len(wanted)):
                return earlier.ticket
    return None


def _ruled_out(earlier: EarlierTicket) -> Iterator[set[str]]:
    """What a person said was no use, such as "restarting", whether or not anyone had advised it."""
    for said in earlier.said:
        for clause in _CLAUSE_END.split(said.text) if said.author != Party.AI else ():
            failure = _HAS_FAILED.search(clause)
            if failure and (named := terms(clause[: failure.start()]) - terms(earlier.problem) - _COURTESY):
                yield named


def _failed_advice(earlier: EarlierTicket, written: str) -> Iterator[str]:
    is_back = says_it_is_back(written)
    if _ASKS_HOW.search(written) and not (is_back or _HAS_FAILED.search(written)):
        return  # Someone who asks the same question again is owed the same answer.
    if earlier.ticket.resolved_by == Party.AI and not earlier.is_followed_up:
        return  # A check proved that fix, and can prove it again.
    if earlier.is_followed_up or is_back or _AGAIN.search(written):
        up_to = len(earlier.said)
    else:
        by_people = ((place, each) for place, each in enumerate(earlier.said) if each.author != Party.AI)
        complaints = (place for place, each in by_people if _HAS_FAILED.search(each.text))
        up_to = max([earlier.advice_failed_up_to, *complaints])
    yield from (each.text for each in earlier.said[:up_to] if each.author != Party.CUSTOMER)
