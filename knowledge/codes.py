"""Finds the error codes, model numbers and versions in a text, however they are spelled."""

import calendar
import errno
import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from bm25s.stopwords import STOPWORDS_EN_PLUS

LONGEST = 60  # characters; anything longer is a hash or a path
CONTEXT = 40  # how many characters on either side can say what a number is


class Kind(IntEnum):
    """How much a code says of what the problem is."""

    NAME = 1  # 4.2, iPhone 15, MP3: often said in passing
    MODEL = 2  # XR-500, or an error code that nothing marks as one
    ERROR = 3  # error 1603, 0x80070005, ERR_CERT_INVALID


class Code(NamedTuple):
    key: str  # the same for every spelling
    kind: Kind
    family: str = ""  # shared with the codes that it could be mistaken for
    wider: tuple[str, ...] = ()  # the keys of what it is a case of: 4.2 for 4.2.1, 4011 for KS-4011
    starts_line: bool = False  # as in a heading, a list or a table's first column


_DASH = re.compile(r"[\u2010-\u2013\u2212]|[\u2014\u30fc](?<=[A-Za-z].)(?=[0-9])")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u2060]")
_HOST = re.compile(r"://[\w.:-]+")
_TOKEN = re.compile(r"(?<![\w.-])(?:[A-Za-z.-]*+[\d_][\w.-]*|E[A-Z]{3,}\b)", re.ASCII)
_GLUED_WORDS = re.compile(r"^(?:[A-Za-z]+\.(?=[A-Za-z]))+|(?<=\d)(?:-[a-z]{4,}|\.[A-Za-z]{2,})+$")
_ERRNO = {*errno.errorcode.values(), "ENOTFOUND"}

_ERROR_WORD = (
    r"(?:\b(?:err(?:ors?|no|eur|ore|o)?|(?:error|exit|status|fehler)?codes?|faults?|status|http|fehler"
    r"|c[oó]digo|ошибк[аиу])|エラー|コード|错误|代码|錯誤|오류)"
)
ABOUT_ERRORS = re.compile(rf"(?i){_ERROR_WORD}(?![a-z])")
_GAP = r"(?:\s(?:is|was|number|no|nr|id|message))?[\s:=#*`\"'“„「(\[.-]{0,4}"
_AFTER_ERROR = re.compile(rf"(?i){_ERROR_WORD}(?!\.\s){_GAP}(?:\d{{2,}}(?:, | and | or |/))*$")
_BEFORE_ERROR = re.compile(r"(?i)[*`\"']{0,2} ?(?:(?:error|response|status)\b|エラー)")
_AFTER_SHOWS = re.compile(rf"(?i)\b(?:show|display|say|flashe?|blink)(?:s|ed|ing)?{_GAP}$")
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
_BEFORE_UNIT = re.compile(rf"(?i) ?[%€£円]|[ -](?:{_UNITS})\b|[:/,]\d\d?\d?\b(?!\.\d)")
_QUANTITY = re.compile(rf"(?i)[\d.]+-?(?:{_UNITS})|\d{{4}}[-.]\d\d[-.]\d\d(?:T.*)?|\d\d?[-.]\d\d?[-.]\d{{4}}")
_BEFORE_LATER = re.compile(r"(?i)\+|,? (?:and|or) (?:later|newer|above|higher|up|earlier|older|below)")
# Two words, and before them none of an earlier line. “Is”, “was” and a list of numbers are free.
_WORDS_BACKWARDS = re.compile(
    r"(?:(?: dna | ro | ,)\d+)*(?:\W{1,3}s(?:i|aw)\b)?(?:[^\w\n]*\w+){0,2}[^\w\n]*\n?"
)
_AFTER_NAME = re.compile(r"(?<![A-Za-z0-9])([A-Za-z]+)(?: | ?[:#] ?| - )$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LINE_START = re.compile(r"\n[ \t#>*|`_-]*$")
_VERSION = re.compile(r"(?i)(v(?:er(?:sion)?)?\.?)?(\d+(?:\.\d+)*)(\.x)?(?:-?(?:beta|rc|alpha)[.\d]*)?")
_ERROR_CONSTANT = re.compile(r"(?i:err|fail|invalid|denied|declined|expired|exce|not_found)|_[A-Z]+_")
# E42, XR-50 and WF450, but not a word with a number, such as Windows2016 or FP10.
_MODEL = re.compile(r"(?![A-Z]?[a-z]{5})(?=[A-Za-z]\d\d|.*\d\d\d|.*-\w*\d\d|.*\d[A-Za-z]+\d)[A-Za-z][\w-]*")
# These look like model numbers, but name a standard.
_STANDARD = re.compile(r"x(?:64|86).*|(?:win|utf|sha|aes|base|iso|rfc|amd|arm|covid)\d+|h26\d|[a-z]+36[05]")
_DESCRIBES_DEVICE = re.compile(r"(?i)\b(?:model|device|host|product|firmware|version)\b")
_MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr)}
_NO_NAMES = {*STOPWORDS_EN_PLUS, *_MONTHS, "since", "top", "within"}


def codes_of(text: str) -> list[Code]:
    if not text.isascii():
        text = _DASH.sub("-", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    text = "\n" + _HOST.sub("", text).replace("\\_", "_").replace("\\-", "-")
    codes: list[Code] = []
    for found in _TOKEN.finditer(text):
        if len(found[0]) > LONGEST:
            continue
        token = _GLUED_WORDS.sub("", found[0].strip("._-"))
        before = _read_before(_last_words(text, found.start()))
        end = found.start() + len(found[0].rstrip("._-"))
        if token and not (before.is_own or _QUANTITY.fullmatch(token)):
            codes += _read(token, before, text[end : end + CONTEXT])
    return codes


class _Before(NamedTuple):
    """What the words before a token say of it."""

    is_own: bool
    is_counted: bool
    is_error: bool
    is_errno: bool
    is_shown: bool
    is_version: bool
    starts_line: bool
    name: str
    name_is_error: bool
    name_starts_line: bool


def as_title(code: Code) -> Code:
    """In a title, a name with a long number is a model's, as LaserJet 4250 and 3200X are."""
    number = re.search(r"\d{3,}", code.key)
    if not number or _YEAR.fullmatch(number[0]) or _STANDARD.fullmatch(code.key) or "." in code.key:
        return code
    is_name = bool(code.family) or (code.key[0].isdigit() and not code.key.isdigit())
    return code._replace(kind=max(code.kind, Kind.MODEL)) if is_name else code


def lines_with_codes(log: str) -> list[str]:
    """Those that report a code. Most logs also begin by saying what they ran on."""
    lines = dict.fromkeys(line for line in log.splitlines() if not _DESCRIBES_DEVICE.search(line))
    return [line for line in lines if any(code.kind > Kind.NAME for code in codes_of(line))]


def _last_words(text: str, end: int) -> str:
    # Matched backwards, because a pattern that is tied to the end is tried from every place.
    found = _WORDS_BACKWARDS.match(text[max(0, end - CONTEXT) : end][::-1])
    return found[0][::-1] if found else ""


@lru_cache(maxsize=20_000)
def _read_before(words: str) -> _Before:
    name = _AFTER_NAME.search(words)
    earlier = words[: name.start()] if name else ""
    return _Before(
        is_own=bool(_AFTER_OWN.search(words)),
        is_counted=bool(_AFTER_COUNTED.search(words)),
        is_error=bool(_AFTER_ERROR.search(words)),
        is_errno="errno" in words.lower(),
        is_shown=bool(_AFTER_SHOWS.search(words)),
        is_version=bool(_AFTER_VERSION.search(words)),
        starts_line=bool(_LINE_START.search(words)),
        name=name[1] if name and (name[1].isupper() or name[1].lower() not in _NO_NAMES) else "",
        name_is_error=bool(_AFTER_ERROR.search(earlier)),
        name_starts_line=bool(_LINE_START.search(earlier)),
    )


def _read(token: str, before: _Before, after: str) -> Iterator[Code]:
    is_error, starts_line = before.is_error, before.starts_line
    if (label := ABOUT_ERRORS.match(token)) and (number := token[label.end() :].strip("-_.")).isdigit():
        token, is_error = number, True
    if token[0].isdigit() and not is_error and (before.is_counted or _BEFORE_UNIT.match(after)):
        return
    if before.name and token[0].isdigit() and not is_error:
        yield _named(before, token.partition(".")[0])

    version = _VERSION.fullmatch(token)
    if version and not is_error and (not token.isdigit() or before.is_version):
        parts = version[2].split(".")
        wider = tuple("v" + ".".join(parts[:size]) for size in range(len(parts) - 1, 0, -1))
        # "4.0 or later" rules out no other version.
        yield Code("v" + version[2], Kind.NAME, "" if _BEFORE_LATER.match(after) else "v", wider, starts_line)
    elif token.isdigit():
        if (
            is_error
            or (len(token) > 2 and _BEFORE_ERROR.match(after))
            or (len(token) > 3 and before.is_shown and not _YEAR.fullmatch(token))
        ):
            # The system's numbers are not the product's.
            family = "errno" if before.is_errno else "error"
            yield Code(f"errno{token}" if before.is_errno else token, Kind.ERROR, family, (), starts_line)
        elif len(token) > 2 or (starts_line and after.lstrip("*` ")[:1] in ("|", ":")):
            yield Code(token, Kind.NAME, "", (), starts_line)
    elif not token.isalpha() or token in _ERRNO:
        yield _mixed(token, is_error=is_error or before.is_shown, starts_line=starts_line)


def _named(before: _Before, number: str) -> Code:
    """A word and a number may be one code, as KS 4011 and iPhone 15 are."""
    name = before.name
    if name.isupper() and len(name) < 6 and len(number) > 2:
        return _mixed(name + number, is_error=before.name_is_error, starts_line=before.name_starts_line)
    key = re.sub(r"[-_]", "", name + number).lower()
    return Code(key, Kind.NAME, "" if name.islower() else name.lower())


def _mixed(token: str, *, is_error: bool, starts_line: bool) -> Code:
    key = re.sub(r"[-_]", "", token).lower()
    digits = sum(map(str.isdigit, key))
    is_hex, is_constant = key.startswith("0x"), not digits
    if is_error or is_hex or (is_constant and (token in _ERRNO or _ERROR_CONSTANT.search(token))):
        kind = Kind.ERROR
    elif _MODEL.fullmatch(token) and not _STANDARD.fullmatch(key):
        kind = Kind.MODEL
    else:
        kind = Kind.NAME
    family = "0x" if is_hex else re.split(r"[\d_-]", token)[0].lower() if digits or is_constant else ""
    number = re.fullmatch(r"(?:0x|[a-z]+)(\d{3,})", key)
    return Code(key, kind, family, (number[1],) if number else (), starts_line)
