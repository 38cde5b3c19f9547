"""Finds the error codes, model numbers and versions in a text, however they are spelled."""

import errno
import re
import string
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from knowledge import code_context as context
from knowledge.code_context import Before

LONGEST = 60  # characters; anything longer is a hash or a path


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
    halves: tuple[str, ...] = ()  # the keys of the two words that it is written as: WH-1000 XM5


_DASH = re.compile(r"[\u2010-\u2013\u2212]|[\u2014\u30fc](?<=[A-Za-z].)(?=[0-9])")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u2060]")
_HOST = re.compile(r"://[\w.:-]+")
# A token from its first digit on. To begin with its letters would try the pattern on every word.
_TOKEN_END = re.compile(r"[0-9_E](?:(?<!E)[\w.-]*|(?<![\w.-]E)[A-Z]{3,}\b(?![\w.-]*[\d_]))", re.ASCII)
_TOKEN_START = string.ascii_letters + ".-"
_SECOND_HALF = re.compile(r"(?i)(?!v|x\d)[a-z]{1,3}\d\d?")
_GLUED_WORDS = re.compile(r"^(?:[A-Za-z]+\.(?=[A-Za-z]))+|(?<=\d)(?:-[a-z]{4,}|\.[A-Za-z]{2,})+$")
_ERRNO = {*errno.errorcode.values(), "ENOTFOUND"}
_VERSION = re.compile(r"(?i)(v(?:er(?:sion)?)?\.?)?(\d+(?:\.\d+)*)(\.x)?(?:-?(?:beta|rc|alpha)[.\d]*)?")
_ERROR_CONSTANT = re.compile(r"(?i:err|fail|invalid|denied|declined|expired|exce|not_found)|_[A-Z]+_")
# E42, XR-50 and WF450, but not a word with a number, such as Windows2016 or FP10.
_MODEL = re.compile(r"(?![A-Z]?[a-z]{5})(?=[A-Za-z]\d\d|.*\d\d\d|.*-\w*\d\d|.*\d[A-Za-z]+\d)[A-Za-z][\w-]*")
_DOTTED = re.compile(r"[A-Z]+\.\d\d+")  # F.28
_FAMILY = re.compile(r"[\d_-].*")
_NUMBERED = re.compile(r"(0x|[a-z]+(?=\d+$))([\da-f]+)")
_WHOLE_CODE = re.compile(r"(?=.*[a-z])[a-z\d]*\d{3}[a-z\d]*")
# These look like model numbers, but name a standard.
_STANDARD = re.compile(r"x(?:64|86).*|(?:win|utf|sha|aes|base|iso|rfc|amd|arm|covid)\d+|h26\d|[a-z]+36[05]")
_DESCRIBES_DEVICE = re.compile(r"(?i)\b(?:model|device|host|product|firmware|version)\b")


def codes_of(text: str) -> list[Code]:
    if not text.isascii():
        text = _DASH.sub("-", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    text = "\n" + _HOST.sub("", text).replace("\\_", "_").replace("\\-", "-")
    codes: list[Code] = []
    last_end, last = 0, None
    for start, end in _tokens(text):
        token = text[start:end]
        before = context.read_before(text, start)
        if not token.isalnum():
            token = _GLUED_WORDS.sub("", token.lstrip("._-"))
        if not token or (token[0].isdigit() and context.QUANTITY.fullmatch(token)):
            continue
        read = [] if before.is_own else list(_read(token, before, text[end : end + context.REACH]))
        follows = start == last_end + 1 and text[last_end] == " "
        if follows and last and read and _SECOND_HALF.fullmatch(token):
            codes.append(_joined(last, read[0]))
        codes += read
        last_end, last = end, read[0] if read and "." not in token else None
    return codes


def as_title(code: Code) -> Code:
    """In a title, a name with a long number is a model's, as LaserJet 4250 and 3200X are."""
    number = re.search(r"\d{3,}", code.key)
    if not number or context.YEAR.fullmatch(number[0]) or _STANDARD.fullmatch(code.key) or "." in code.key:
        return code
    is_name = bool(code.family) or (code.key[0].isdigit() and not code.key.isdigit())
    return code._replace(kind=max(code.kind, Kind.MODEL)) if is_name else code


def lines_with_codes(log: str) -> list[str]:
    """The log's lines that report a code, except those that only say what the program ran on."""
    lines = dict.fromkeys(line for line in log.splitlines() if not _DESCRIBES_DEVICE.search(line))
    return [line for line in lines if any(code.kind > Kind.NAME for code in codes_of(line))]


def _tokens(text: str) -> Iterator[tuple[int, int]]:
    """Where each word that has a digit or an underscore, or is spelled like ENOSPC, starts and ends."""
    for found in _TOKEN_END.finditer(text):
        earliest = max(0, found.start() - LONGEST)
        start = earliest + len(text[earliest : found.start()].rstrip(_TOKEN_START))
        if found.end() - start <= LONGEST:
            yield start, start + len(text[start : found.end()].rstrip("._-"))


def _read(token: str, before: Before, after: str) -> Iterator[Code]:
    is_error, starts_line = before.is_error, before.starts_line
    if label := context.GLUED_LABEL.match(token):
        token, is_error = token[label.end() :], True
    if token[0].isdigit() and not is_error and (before.is_counted or context.BEFORE_UNIT.match(after)):
        return
    if before.name and token[0].isdigit() and not is_error:
        yield _named(before, token.partition(".")[0])

    version = _VERSION.fullmatch(token)
    if version and not is_error and (not token.isdigit() or before.is_version):
        parts = version[2].split(".")
        wider = tuple("v" + ".".join(parts[:size]) for size in range(len(parts) - 1, 0, -1))
        # "4.0 or later" rules out no other version.
        family = "" if context.BEFORE_LATER.match(after) else "v"
        yield Code("v" + version[2], Kind.NAME, family, wider, starts_line)
    elif token.isdigit():
        if is_error or context.is_error_number(token, before, after):
            # The system's numbers are not the product's.
            family = "errno" if before.is_errno else "error"
            yield Code(f"errno{token}" if before.is_errno else token, Kind.ERROR, family, (), starts_line)
        elif len(token) > 2 or (starts_line and after.lstrip("*` ")[:1] in ("|", ":")):
            yield Code(token, Kind.NAME, "", (), starts_line)
    elif not token.isalpha() or token in _ERRNO:
        yield _mixed(token, is_error=is_error or before.is_shown, starts_line=starts_line)


def _named(before: Before, number: str) -> Code:
    """A word and a number may be one code, as KS 4011 and iPhone 15 are."""
    name = before.name
    if name.isupper() and len(name) < 6 and len(number) > 2:
        return _mixed(name + number, is_error=before.name_is_error, starts_line=before.name_starts_line)
    key = _key_of(name + number)
    return Code(key, Kind.NAME, "" if name.islower() else name.lower())


def _joined(first: Code, second: Code) -> Code:
    kind = max(first.kind, second.kind)
    return Code(first.key + second.key, kind, starts_line=first.starts_line, halves=(first.key, second.key))


@lru_cache(maxsize=5000)
def _mixed(token: str, *, is_error: bool, starts_line: bool) -> Code:
    if _DOTTED.fullmatch(token):
        token = token.replace(".", "-")
    key = _key_of(token)
    is_hex, is_constant = key.startswith("0x"), not any(map(str.isdigit, key))
    if is_error or is_hex or (is_constant and (token in _ERRNO or _ERROR_CONSTANT.search(token))):
        kind = Kind.ERROR
    elif _MODEL.fullmatch(token) and not _STANDARD.fullmatch(key):
        kind = Kind.MODEL
    else:
        kind = Kind.NAME
    family = "0x" if is_hex else _FAMILY.sub("", token).lower()
    return Code(key, kind, family, _wider(token, key), starts_line)


def _wider(token: str, key: str) -> tuple[str, ...]:
    """KS-4011-B is a case of KS-4011, HL-L2350DW of L2350DW, and ORA-00942 of 00942 and ORA-942."""
    wider: list[str] = []
    if "-" in token:
        hyphens = [place for place, character in enumerate(token) if character == "-"]
        parts = [token[:place] for place in reversed(hyphens)] + [token[place:] for place in hyphens]
        wider += filter(_WHOLE_CODE.fullmatch, map(_key_of, parts))
    if numbered := _NUMBERED.fullmatch(key):
        letters, number = numbered.groups()
        if len(number) > 2:
            wider.append(number)
        if number.startswith("0") and number.strip("0"):
            wider.append(letters + number.lstrip("0"))
    return tuple(wider)


def _key_of(token: str) -> str:
    return token.replace("-", "").replace("_", "").lower()
