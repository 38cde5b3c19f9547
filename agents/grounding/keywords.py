"""Reads a customer's text by its keywords, with no model. Only `wants_person` knows more than English."""

import re
from typing import Literal

from knowledge.terms import stems_of


def any_phrase(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_SOMEONE = r"(?:human|person|someone|somebody|agent|representative|operator|manager|staff|support team)"
_PERSON = any_phrase(
    r"(?:talk|speak|chat|connect me|transfer me|put me through|pass me)\s"
    rf"(?:\w+\s)?(?:to|with)\s(?!my |our )(?:\w+\s){{0,2}}{_SOMEONE}",
    r"(?:want|need|get me|give me)\s(?:an?\s)?(?:(?:real|actual|live)\s)?(?:human|person)(?![\w-])",
    r"(?:real|actual|live) (?:human|person)|(?:human|person|agent),? please",
    rf"^\W*{_SOMEONE}(?=\W*$)",
    r"hablar con (?:un|una|alguien)|parler (?:à|avec) (?:un|une|quelqu)|mit einem (?:menschen|mitarbeiter)",
    r"falar com (?:um|uma|alguém)|parlare con (?:un|una|qualcuno)",
)
NOT = r"(?:not|never|no longer|cannot|\w+n['’]t|(?:do|does|did|is|has|wo|ca)nt)"
_NEGATED = re.compile(rf"(?i)(?:{NOT}|no need)\s(?:\w+\s){{0,3}}$")
_CRITICAL = any_phrase(r"hacked|breach\w*|data loss|lost all|outage|smoke|fire")
_HIGH = any_phrase(r"urgent\w*|locked out|charged twice|(?:cannot|can['’]?t) (?:sign|log) ?in")
_ENRAGED = any_phrase(
    r"furious|livid|outrage\w*|angry|disgust\w*|disgrace\w*|unacceptable|appall\w*|fed up",
    r"in tears|crying|distraught|devastated",
    r"sick (?:of|and tired)|had enough|fuck\w*|(?:bull)?shit\w*|pissed|idiots|morons|thieves|crooks",
    r"(?:this is|what|you are) an? (?:\w+ )?(?:scam|joke|rip-?off)|worst (?:\w+ ){1,2}(?:ever|I)",
    r"(?:call|contact|hear)\w* (?:from )?(?:my|a|our) (?:lawyer|solicitor)|legal action|su(?:e|ing) you",
    r"(?:file|make|filing|making) a (?:formal )?complaint|report(?:ing)? you|business elsewhere",
)
_HARSH = any_phrase(
    r"ridiculous|useless|pathetic|terrible|awful|horrible|garbage|rubbish|incompetent|kidding me|wtf|hate",
    r"waste of|(?:third|fourth|fifth) time|never again|desperate",
    r"or I(?:['’]ll| will|['’]m| am) (?:cancel|leav|switch)\w*",
)
_PITCH = any_phrase(
    r"we (?:offer|provide|sell|speciali[sz]e|can (?:help|get|boost|grow))|our (?:agency|services)",
    r"(?:boost|grow|increase|double|skyrocket) your|(?:came across|noticed|visited) your (?:web)?site",
    r"you(?: have|['’]ve)? (?:won|been selected)|claim your|(?:earn|make) (?:money|up to)",
    r"(?:buy|order|act|invest) (?:now|today)|^buy|click (?:here|the link)|visit (?:www|https?|us|our)",
    r"dear (?:webmaster|friend|beneficiary|winner|(?:business|site|website) owner)",
)
_WARES = any_phrase(
    r"seo|backlinks?|rankings?|leads|traffic|followers|guest posts?|marketing|web design|outsourc\w+",
    r"lottery|prize|inheritance|million|crypto\w*|bitcoin|forex|casino|viagra|pills|loans?|bank details",
    r"guaranteed?|limited time|(?:best|lowest) prices?|cheap|free (?:quote|audit)|book a (?:call|demo)",
    r"unsubscribe|replica|free shipping|\d+% off",
)
_OWN_MATTER = any_phrase(
    r"(?:my|our) (?:account|order|plan|subscription|password|invoice|card|files?|app)|error",
    r"(?:I|we)(?: just|['’]ve| have)? (?:got|get|received|clicked|tried|can['’]?t|cannot)",
    r"(?:how|can) (?:\w+ )?(?:I|we)",
)


def wants_person(text: str) -> bool:
    return _is_stated(_PERSON, text)


def _is_stated(phrase: re.Pattern[str], text: str) -> bool:
    starts = (found.start() for found in phrase.finditer(text))
    return any(not _NEGATED.search(text[max(0, start - 40) : start]) for start in starts)


def shares_a_word(text: str, other: str) -> bool:
    return not set(stems_of(text)).isdisjoint(stems_of(other))


def severity(text: str) -> Literal["medium", "high", "critical"]:
    return "critical" if _CRITICAL.search(text) else "high" if _HIGH.search(text) else "medium"


def is_upset(text: str) -> bool:
    """One harsh word is only annoyance, unless it is rage, abuse or a threat."""
    harsh = {word.casefold() for word in _HARSH.findall(text)}
    return _is_stated(_ENRAGED, text) or len(harsh) > 1


def is_spam(text: str) -> bool:
    """A customer may use a seller's words, so it takes a pitch, a second sign and no matter of theirs."""
    signs = {found.casefold() for found in _PITCH.findall(text) + _WARES.findall(text)}
    return bool(_PITCH.search(text)) and len(signs) > 1 and not _OWN_MATTER.search(text)
