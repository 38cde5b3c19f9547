"""Finds out whether a solution is one that has already failed this customer, whichever model wrote it."""

import re
from collections.abc import Iterator

from agents.grounding.history import EarlierTicket
from agents.grounding.wording import is_negated, plain, sentences, terms
from agents.models import ChatStep
from support.languages import ENGLISH, base_of
from tickets.models import Party, Ticket

SAME_ADVICE = 0.6  # The share of a solution's terms that the earlier advice holds too.
# Only English has its common words left out, so in another language any two solutions share most of theirs.
SAME_FOREIGN_ADVICE = 1.0
SHORTEST_ADVICE = 3  # The length is in terms.

# These read English only, so they are given what the customer says now in its restatement too.
_IS_BACK = re.compile(
    r"(?i)\b(?:(?:is|are|['’]s|its|came|come|comes) back|(?:has|have) returned|recurr\w+|reappear\w*"
    r"|(?:as|like) (?:before|last (?:time|week|month))|same (?:problem|error|issue|thing|fault))\b"
)
_AGAIN = re.compile(r"(?i)\b(?:again|still)\b")
_NO_USE = re.compile(r"(?i)(?:\bnot|n['’]t) (?:help|fix|solve)|\bno (?:use|luck|change|difference|effect)\b")
_HAS_FAILED = re.compile(
    rf"{_NO_USE.pattern}|(?:\bnot|n['’]t) work"
    r"|\bstill (?:not|no|cannot|\w+n['’]t|broken|stuck|fail\w*|happen\w*|getting|the same)\b"
)
_TROUBLE = re.compile(
    r"(?i)\b(?:fail|error|crash|stuck|broke|stop|fr[eo]+z|slow|wrong|missing|problem|issue|trouble|fix)"
)
_REQUEST = re.compile(
    r"(?i)\b(?:how (?:do|can|would|to|long|much|many)|where (?:is|are|do|can)|what (?:is|are|was|were)"
    r"|(?:can|may|could) (?:I|we)|is there|do you|(?:could you|please) send|(?:tell|send|show|remind) me"
    r"|(?:need|want|would like)(?! help))\b"
)
_FORGOT = re.compile(r"(?i)\bforgot")
_CLAUSE_END = re.compile(r"[,;.!?\n]")
_FILLER = terms("please try help thanks sorry hear hello hi first next let know open choose select click go")


def says_it_is_back(written: str) -> bool:
    return bool(_IS_BACK.search(written))


def failed_on(solution: str, history: list[EarlierTicket], *, written: str) -> Ticket | None:
    """Returns the earlier ticket on which the solution failed. `written` is what the customer says now."""
    for earlier in history:
        if not _is_the_same_problem(earlier, written):
            continue
        # The problem's own words stand in any advice on it.
        common = terms(written) | terms(earlier.subject) | _FILLER
        own_terms = _steps_of(solution, without=common)
        is_continued = earlier.is_followed_up or says_it_is_back(written)
        if is_continued and any(each <= set().union(*own_terms) for each in _ruled_out(earlier)):
            return earlier.ticket
        failed = _failed_advice(earlier, written)
        if any(_repeats(solution, own_terms, advice, earlier.ticket.language) for advice in failed):
            return earlier.ticket
    return None


def failed_in_chat(solution: str, steps: list[ChatStep], *, language: str) -> bool:
    """Whether the customer answered this solution, in whatever words it was put, with "That did not help"."""
    refused = {step.data.get("prompt_id") for step in steps if step.data.get("accept") is False}
    failed = [
        step.text_in("en") for step in steps if step.kind == ChatStep.Kind.SOLUTION and step.pk in refused
    ]
    if not failed:
        return False
    own_terms = _steps_of(solution, without=terms(steps[0].text) | _FILLER)
    return any(_repeats(solution, own_terms, advice, language) for advice in failed)


def _steps_of(solution: str, *, without: set[str]) -> list[set[str]]:
    # "Since restarting did not help" advises nothing.
    steps = [
        terms(" ".join(each for each in _CLAUSE_END.split(sentence) if not _HAS_FAILED.search(each)))
        for sentence in sentences(solution)
    ]
    return [step - without for step in steps if step - without] or steps


def _repeats(solution: str, steps: list[set[str]], advice: str, language: str) -> bool:
    given = terms(advice)
    is_copied = len(given) >= SHORTEST_ADVICE and plain(advice) in plain(solution)
    share = SAME_ADVICE if base_of(language) in ("", ENGLISH) else SAME_FOREIGN_ADVICE
    return is_copied or _adds_little(steps, given, share)


def _is_the_same_problem(earlier: EarlierTicket, written: str) -> bool:
    if says_it_is_back(written):
        return True
    if not _HAS_FAILED.search(written) and _is_a_question(earlier, written):
        return False
    named = terms(earlier.problem) - _FILLER  # Of a ticket by mail, the problem may be unknown.
    return earlier.is_followed_up or not named or bool(named & terms(written))


def _is_a_question(earlier: EarlierTicket, written: str) -> bool:
    """Someone who asks a question again is owed the same answer."""
    if _FORGOT.search(written):
        return True
    about_earlier = [each for each in sentences(written) if earlier.is_followed_up or _AGAIN.search(each)]
    if any(map(_reports_a_problem, about_earlier)):
        return False
    was_a_question = _REQUEST.search(earlier.problem) and not _reports_a_problem(earlier.problem)
    return bool(was_a_question or _REQUEST.search(written))


def _reports_a_problem(text: str) -> bool:
    return is_negated(text) or bool(_TROUBLE.search(text))


def _ruled_out(earlier: EarlierTicket) -> Iterator[set[str]]:
    """Yields what a person said was no use, such as "restarting", whether or not it was advised."""
    for message in earlier.messages:
        # A customer's "does not work" names their problem, and not an attempt to fix it.
        verdict = _NO_USE if message.author == Party.CUSTOMER else _HAS_FAILED
        for clause in _CLAUSE_END.split(message.text) if message.author != Party.AI else ():
            found = verdict.search(clause)
            if found and (named := terms(clause[: found.start()]) - terms(earlier.problem) - _FILLER):
                yield named


def _failed_advice(earlier: EarlierTicket, written: str) -> Iterator[str]:
    resolved_by = earlier.ticket.resolved_by
    if resolved_by == Party.AI and not earlier.is_followed_up:
        return  # A check proved that fix, and can prove it again.
    is_unsettled = earlier.is_followed_up and resolved_by != Party.CUSTOMER
    if is_unsettled or says_it_is_back(written) or _AGAIN.search(written):
        up_to = len(earlier.messages)
    else:
        by_people = ((place, each) for place, each in enumerate(earlier.messages) if each.author != Party.AI)
        complaints = (place for place, each in by_people if _HAS_FAILED.search(each.text))
        up_to = max([earlier.advice_failed_up_to, *complaints])
    yield from (each.for_matching for each in earlier.messages[:up_to] if each.author != Party.CUSTOMER)


def _adds_little(steps: list[set[str]], given: set[str], share: float) -> bool:
    """One new step makes the advice new, however much of its explanation is the same."""
    if any(len(step - given) >= max(SHORTEST_ADVICE, SAME_ADVICE * len(step)) for step in steps):
        return False
    advised = set[str]().union(*steps)
    return bool(advised) and len(advised & given) >= share * len(advised)
