"""Takes secrets and email addresses out of text on its way to a model or a log.

Order numbers, versions and error codes stay: the diagnosis needs them. Every pattern is bounded or
anchored at the start of a word, so that a 100,000-character message is read in one pass.
"""

import re
from collections.abc import Callable
from itertools import combinations

from stdnum import luhn
from stdnum.iso7064 import mod_97_10

from support.redaction import passphrases
from support.redaction.vocabulary import ASSIGNMENT, ORDINARY, PASSWORD, QUOTED, SECRET

_KEY = (
    r"(?:secret|(?<!unexpected )token|credentials?"
    r"|(?:api|access|secret|private|account|licen[cs]e|recovery)[ _-]?key)"
)
# A character of a word, in the scripts that put spaces between words.
_LETTER = r"0-9A-Za-z_\u00c0-\u052f"

_ERROR_NAME = re.compile(r"0x[0-9a-fA-F]{8}|(?=\w*_)(?=\w*(?:ERR|FAIL|INVALID|EXPIRED|DENIED))[A-Z\d_]+")
_VERSION = re.compile(
    r"(?i)v?\d+(?:\.\d+)+(?:-?[a-z]+\d*)?|0x[\da-f]+"
    r"|(?:win|windows|ios|macos|android|iphone|ipad|office|oauth|sha|base)\d{1,3}"
)
# A comma before a name in JSON ends a sentence too: the next field is about something else.
_SENTENCE = r"""(?:[^\n.?,]|[.?](?=\S)|,(?! ?"\w{1,60}":))+"""
_ABOUT_A_PASSWORD = re.compile(rf"(?i){PASSWORD}s?(?![a-z])|\b(?:credentials|login ?:)")
_WORD = re.compile(
    r"(?P<called>\b(?i:order|invoice|ticket|serial|version|build|error)(?i: number| no| id| code)?"
    r"(?: is)?[ :#]{1,3})?(?P<value>[^\s\"'“”‘’`()\[\]{}<>,;]+)"
)


def _value(match: re.Match[str]) -> str:
    return f"{match['label']}{SECRET}"


def _value_unless_ordinary(match: re.Match[str]) -> str:
    value = match["value"].rstrip(".,;:!?)").replace("’", "'")
    return match[0] if value.lower() in ORDINARY or _ERROR_NAME.fullmatch(value[:80]) else _value(match)


def _value_unless_sentence(match: re.Match[str]) -> str:
    """“The password was entered twice” gives none away."""
    rest = match.string[match.start("value") : match.end() + 20]
    goes_on = re.match(
        r"[a-z]+(?:ed|ing) (?:[a-z]+(?:ed|ing|ly)|twice|again|an?|the|me|up|out"
        r"|a[st]|after|before|by|every|for|from|i[fn]|into|on|to|via|when|with|without)\b",
        rest,
    )
    return match[0] if goes_on else _value_unless_ordinary(match)


def _value_if_random(match: re.Match[str]) -> str:
    value = match["value"].rstrip(".,;:?)")
    is_quoted = value.startswith(tuple("\"'“`")) and re.search(r"\w", value)
    looks_random = len(value) >= 4 and re.search(r"\d|\w[!@#$%^&*_+=]|[a-z][A-Z]", value)
    # ABC1234 is an error code, unless the password is said to be it.
    is_code = re.fullmatch(r"[A-Z]{1,8}[-_]?\d{2,6}[A-Z]?|[A-Z]+(_[A-Z\d]+)+", value) and not re.search(
        r"\b(is|was|to):?\s+$", match["label"]
    )
    is_needed = is_code or _VERSION.fullmatch(value)
    return _value_unless_ordinary(match) if is_quoted or (looks_random and not is_needed) else match[0]


def _words_like_passwords(sentence: re.Match[str]) -> str:
    if not _ABOUT_A_PASSWORD.search(sentence[0]):
        return sentence[0]
    return _WORD.sub(_word_if_like_password, sentence[0])


def _word_if_like_password(match: re.Match[str]) -> str:
    """With no label to go by, only Hunter2 and p@ssword go: not E1234, err_42, 30days or a path."""
    word = match["value"].rstrip(".:?")
    if match["called"] or not 6 <= len(word) <= 64 or _VERSION.fullmatch(word) or re.search(r"[/\\=]", word):
        return match[0]
    has_symbol = re.search(r"[A-Za-z\d][!@#$%^&*]+[A-Za-z\d]|[A-Za-z]\d+[!@#$%^&*]", word)
    has_digit = re.search(r"[A-Za-z]\d", word) and re.fullmatch(r"[A-Za-z\d]+", word) and not word.isupper()
    return SECRET + match["value"][len(word) :] if has_symbol or has_digit else match[0]


def _is_card(digits: str) -> bool:
    return bool(re.fullmatch(r"(?:2[2-7]|[3-6]\d)\d{11,17}", digits)) and luhn.is_valid(digits)


def _card(match: re.Match[str]) -> str:
    """One long number in ten passes the Luhn check by chance, so one that is called an order stays."""
    before = match.string[max(0, match.start() - 30) : match.start()]
    if re.search(r"(?i)\b(order|invoice|tracking|serial)\W*(number|no|id)?\W*(is\W+)?$", before):
        return match[0]
    # A date or a security code often stands beside the number, so try each run of groups.
    groups = re.findall(r"\d+", match[0])
    runs = (
        groups[start:end] for start, end in combinations(range(len(groups) + 1), 2) if len(groups[start]) >= 4
    )
    return "[card number]" if any(_is_card("".join(run)) for run in runs) else match[0]


def _iban(match: re.Match[str]) -> str:
    """Only the checksum counts, since `stdnum.iban` would let through a country that it does not know."""
    # A word after the number looks like one more group, so try each group's end as the number's end.
    for group in reversed(list(re.finditer(r"\w+", match[0]))):
        compact = match[0][: group.end()].replace(" ", "")
        if len(compact) >= 15 and mod_97_10.is_valid(compact[4:] + compact[:4]):
            return "[bank number]" + match[0][group.end() :]
    return match[0]


_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (
        r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,8}-----|\Z)",
        SECRET,
    ),
    (
        r"(?P<label>(?<!\S)(?:-u|--user)[ =]?(?P<quote>[\"'])?(?!\d+:)[\w.@+-]{1,100}:)"
        r"(?(quote)[^\n\"']+|[^\s\"']+)",
        _value,
    ),
    (r"(?P<label>://[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)", _value),
    (
        r"(?i)(?P<label>\b(?:authorization|cookie)[\"']?[ \t]{0,3}:[ \t]{0,3})"
        r"(?:\w+ \S{12,}|\S{1,100}=[^\n]+)",
        _value,
    ),
    (r"(?i)(?P<label>\bbearer )(?=[\w.~+/=-]{0,40}\d|[\w.~+/=-]{20})[\w.~+/=-]{6,}", _value),
    # Providers' keys, and JSON web tokens.
    (
        r"(?a)(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{10,}",
        SECRET,
    ),
    (r"(?a)(?<![\w-])(?:(?:pd_|hf_|npm_|AIza|SG\.|ya29\.)[\w.-]{28,}|A[KS]IA[A-Z0-9]{16}\b)", SECRET),
    (r"(?a)(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", SECRET),
    # password=…, "api_key": "…", <token>…</token>
    (
        rf"(?i)(?P<label>(?:{PASSWORD}|{_KEY}|(?<![a-z])pass(?=[\"']?[:=])|(?<=[?&])(?:key|sig|signature))"
        rf"{ASSIGNMENT})"
        rf"(?!\[secret]|[|>][+-]?\s)(?P<value>{QUOTED}|\S+?(?=</|[&;]\w+=|\"(?:, ?\"|}})|\s|$))",
        _value_unless_ordinary,
    ),
    # my password is …, I changed the password for the router to …
    (
        rf"(?i)(?P<label>{PASSWORD} (?:is|was|ist|es|est|é):?\s{{1,3}}"
        r"(?:(?:now|still|just|(?:actual|apparent|certain|clear|constant|current|definite|probab|real"
        r"|sudden|automatical|(?:in)?correct)ly) )?)"
        rf"(?!\[secret])(?P<value>{QUOTED}|\S+)",
        _value_unless_sentence,
    ),
    (
        rf"(?i)(?P<label>(?:{PASSWORD}|{_KEY})"
        rf"(?:(?: [\w@.']{{1,40}}){{0,5}}? (?:is|was|to|from|as):?|'s|,| -)?"
        rf"(?:\s{{1,3}}|是))(?!\[secret])(?=\S*[^a-z\s])(?P<value>{QUOTED}|\S+)",
        _value_if_random,
    ),
    (
        rf"(?<![{_LETTER}.%+-])[{_LETTER}.%+-]{{1,64}}(?:@|%40)(?:[{_LETTER}-]{{1,63}}\.){{1,7}}"
        rf"(?!\d)[{_LETTER}]{{2,24}}",
        "[email]",
    ),
    (r"(?ai)\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", _iban),
    (r"(?a)(?<![\w-])\d{4}(?:[ \u00a0-]?\d){9,27}(?!\w)", _card),
    (
        r"(?i)(?P<label>\b(?:bank account|account (?:number|no)|routing|sort code|card (?:number|no))"
        r"(?: number)?\W{1,3}(?:is\W{1,3})?)\d(?:[ -]?\d){5,19}",
        r"\g<label>[bank number]",
    ),
    # … is my password, the passwords are … and …
    (_SENTENCE, _words_like_passwords),
]
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _RULES]


def redact(text: str) -> str:
    text = passphrases.redact(text)
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    return text
