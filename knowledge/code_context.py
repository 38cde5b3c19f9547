"""What the words around a number say that it is: an error, a version, an amount or the customer's own."""

import calendar
import re
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple

from bm25s.stopwords import STOPWORDS_EN_PLUS

REACH = 40  # how many characters on either side can say what a number is

_ERROR_WORD = (
    r"(?:\b(?:err(?:ors?|no|eur|ore|o)?|(?:error|exit|status|fehler)?codes?|faults?|status|http|fehler"
    r"|c[oó]digo|ошибк[аиу])|エラー|コード|错误|代码|錯誤|오류)"
)
ABOUT_ERRORS = re.compile(rf"(?i){_ERROR_WORD}(?![a-z])")
_GAP = r"(?:\s(?:is|was|number|no|nr|id|message))?[\s:=#*`\"'“„「(\[.-]{0,4}"
_AFTER_ERROR = re.compile(rf"(?i){_ERROR_WORD}(?!\.\s){_GAP}(?:\d{{2,}}(?:, | and | or |/))*$")
_BEFORE_ERROR = re.compile(r"(?i)[*`\"']{0,2} ?(?:(?:error|response|status)\b|エラー)")
_AFTER_SHOWS = re.compile(rf"(?i)\b(?:show|display|say|flashe?|blink)(?:s|ed|ing)?{_GAP}$")
_AFTER_RESULT = re.compile(
    r"(?i)\b(?:(?:get|gett|got|give|gave|return|throw|threw)(?:s|ed|ing)?"
    r"|(?:fail|ended|exit|crash)\w* with)(?: an?)? $"
)
_NEXT_WORD = re.compile(r"[ +-]([^\W\d]+|\d)")
_HTTP_ERRORS = {str(status.value): status.phrase.lower() for status in HTTPStatus if status >= 400}
# A label that is joined to its code: error-1603, errorKS-4011.
GLUED_LABEL = re.compile(rf"(?i:{_ERROR_WORD})(?:[-_.]*(?=\d+$)|(?<=[a-z])(?=[A-Z]+-?\d))")
_AFTER_VERSION = re.compile(
    rf"(?i)(?:\b(?:versi[oó]ne?|ver|v|release|firmware|build)|バージョン|版本){_GAP}$"
)
# What follows these is the customer's own number.
_AFTER_OWN = re.compile(
    r"(?i)(?:[$€£¥] ?|\b(?:(?:order|invoice|ticket|serial|ref|reference|tracking)(?: number| no| id)?"
    r"|(?:case|account|customer|phone) (?:number|no|id)"
    rf"|(?:zip|postal|post|area|country|sort|verification|security|pin|sms) code)(?!\.\s){_GAP})$"
)
# A number after these is an amount, or a place in a text.
_AFTER_COUNTED = re.compile(rf"(?i)\b(?:step|page|section|table|figure|case|paid|charged|usd|eur|gbp){_GAP}$")
_UNITS = (
    r"[kmgt]i?b(?:ps)?|[kmg]hz|ms|[ap]m|st|nd|rd|th|kg|[kcm]m|bits?|px?|(?:sec|second|min|minute|hr|hour|day|week"
    r"|month|year|time|file|item|user|seat|star|dollar|euro|pound)s?|usd|eur|gbp|percent"
)
BEFORE_UNIT = re.compile(rf"(?i) ?[%€£円]|[ -](?:{_UNITS})\b|[:/,]\d\d?\d?\b(?!\.\d)")
QUANTITY = re.compile(rf"(?i)[\d.]+-?(?:{_UNITS})|\d{{4}}[-.]\d\d[-.]\d\d(?:T.*)?|\d\d?[-.]\d\d?[-.]\d{{4}}")
BEFORE_LATER = re.compile(r"(?i)\+|,? (?:and|or) (?:later|newer|above|higher|up|earlier|older|below)")
# Two words, and before them none of an earlier line. “Is”, “was” and a list of numbers are free.
_WORDS_BACKWARDS = re.compile(
    r"(?:(?: dna | ro | ,)\d+)*(?:\W{1,3}s(?:i|aw)\b)?(?:[^\w\n]*\w+){0,2}[^\w\n]*\n?"
)
_AFTER_NAME = re.compile(r"(?<![A-Za-z0-9])([A-Za-z]+)(?: | ?[:#] ?| - )$")
YEAR = re.compile(r"(?:19|20)\d\d")
_LINE_START = re.compile(r"\n[ \t#>*|`_-]*$")
_MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr)}
_NO_NAMES = {*STOPWORDS_EN_PLUS, *_MONTHS, "since", "top", "within"}
_NOT_COUNTED = {*STOPWORDS_EN_PLUS, "every", "since", "whenever"} - {"of", "more", "off", "in", "a", "for"}


class Before(NamedTuple):
    """What the words before a token say of it."""

    is_own: bool
    is_counted: bool
    is_error: bool
    is_errno: bool
    is_shown: bool
    is_result: bool
    is_version: bool
    starts_line: bool
    name: str
    name_is_error: bool
    name_starts_line: bool


def read_before(text: str, end: int) -> Before:
    # Matched backwards, because a pattern that is tied to the end is tried from every place.
    found = _WORDS_BACKWARDS.match(text[max(0, end - REACH) : end][::-1])
    return _read_words(found[0][::-1] if found else "")


def is_error_number(number: str, before: Before, after: str) -> bool:
    """Whether a bare number is an error code, as in “a 1603 error”, “502 Bad Gateway” and “I get a 502”."""
    if len(number) < 3:
        return False
    if _BEFORE_ERROR.match(after):
        return True
    if phrase := _HTTP_ERRORS.get(number):
        if after.lstrip(" :(-").lower().startswith((phrase, "errors")):
            return True
    elif len(number) == 3 or YEAR.fullmatch(number):
        return False
    if before.is_shown and not phrase:
        return True
    # “I got 500 points” counts something.
    word = _NEXT_WORD.match(after)
    return (before.is_shown or before.is_result) and (not word or word[1].lower() in _NOT_COUNTED)


@lru_cache(maxsize=20_000)
def _read_words(words: str) -> Before:
    name = _AFTER_NAME.search(words)
    earlier = words[: name.start()] if name else ""
    return Before(
        is_own=bool(_AFTER_OWN.search(words)),
        is_counted=bool(_AFTER_COUNTED.search(words)),
        is_error=bool(_AFTER_ERROR.search(words)),
        is_errno="errno" in words.lower(),
        is_shown=bool(_AFTER_SHOWS.search(words)),
        is_result=bool(_AFTER_RESULT.search(words)),
        is_version=bool(_AFTER_VERSION.search(words)),
        starts_line=bool(_LINE_START.search(words)),
        name=name[1] if name and (name[1].isupper() or name[1].lower() not in _NO_NAMES) else "",
        name_is_error=bool(_AFTER_ERROR.search(earlier)),
        name_starts_line=bool(_LINE_START.search(earlier)),
    )
