"""Reads a number or a version at a place in a text, with its unit if it has one."""

import re
from decimal import Decimal

from agents.grounding.figures.figure import Figure, Meaning
from agents.grounding.figures.identifiers import code, number
from agents.grounding.figures.numerals import IN_WORDS, value_of
from agents.grounding.figures.vocabulary import CURRENCY_CODES, Unit, unit_named, unit_of_letter

SYMBOL = r"(?:US|CA|AU|[CAR])?\$|[€£¥₹₩₽¤%]|°[CF]"
CURRENCY_AHEAD = rf"(?!%|°)(?:{SYMBOL})|{'|'.join(CURRENCY_CODES)}"
_DIGITS = (
    r"[1-9]\d{0,2}(?:[ ']\d{3}){1,4}(?:[.,]\d\d?)?(?![\d-]| \d)|\d{1,3}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?(?!\d)"
    r"|\d{1,3}(?:\.\d{3})+,\d\d?(?!\d)|(?<!\d,)\d+,\d\d?(?![.,]?\d)|\d+(?:\.\d+)*"
)
_SCALES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "millionen": 10**6, "billion": 10**9, "万": 10**4}
_NUMBER = re.compile(
    rf"(?:(?P<currency>{CURRENCY_AHEAD}) ?|(?P<v>[vV]\.?))?(?P<number>{_DIGITS}|(?i:{IN_WORDS}))"
    r"(?P<scale>[kK]\b|万| (?:thousand|[Mm]illion(?:en)?|billion)\b)?(?P<ordinal>(?:st|nd|rd|th)\b)?"
)
_BETWEEN = "business|working|calendar|full|more|further|extra|additional|consecutive|free|whole|US|U\\.S\\."
_UNIT = re.compile(
    rf"(?:,-|\+)?(?P<gap>[ -]|\n)?(?:(?i:{_BETWEEN})[ -]){{0,2}}"
    rf"(?P<word>{SYMBOL}|[^\W\d_]{{1,30}})(?<![A-Za-z](?=\d))"
)
_RANGE = re.compile(r" ?(?:-|~|to|or|and|bis|oder|und|à|a|ou|et|y|o|e|tot) ?")
_WORD_BEFORE = re.compile(r"(?:([A-Za-z])[A-Za-z]* )?\b([A-Za-z]+)[ :=#-]{1,3}$")
_PLURAL = re.compile(r"[ -](?:(?:more|extra|new|other) )?([a-z]{2,}[^\Wsiua]s|people)\b")
_HYPHENATED = re.compile(r"-([a-z]+)")
_NO_LABELS = set(
    "the and for with from than are was were has have not you your but that this then only about least most"  # noqa: SIM905
    " all any can will use uses using into also both when does says shows means needs requires includes"
    " contains fixes supports gives allows".split()
)
# What follows these is never a product's version.
_SERIALS = {"pack", "fixpack", "fix", "fp", "patch", "port", "code", "error"}
LARGEST_WORDLIKE = 10


def quantity_at(text: str, start: int) -> Figure | None:
    found = _NUMBER.match(text, start)
    if not found:
        return None
    written, value = found["number"], value_of(found["number"])
    if value is not None and found["scale"]:
        value *= _SCALES[found["scale"].strip().lower()]
    unit, end = _unit(found) if value is not None and not (found["v"] or found["ordinal"]) else (None, 0)
    end = end or found.end()
    if re.match(r"[A-Za-z\d]", text[end : end + 1]) or (value is None and written[0].isalpha()):
        return None  # It is the start of a code.

    spellings = {number(written.replace(",", "."))} if re.fullmatch(r"[\d.]+|\d+,\d\d?", written) else set()
    if value is not None and (found["scale"] or not re.fullmatch(r"\d+(?:[.,]\d\d?)?", written)):
        spellings = {number(f"{value:f}")} | (set() if found["scale"] else spellings)
    figure = Figure(text[start:end], start, end, spellings, value=value)
    if unit and value is not None:
        figure.value, figure.amounts = None, amounts_of(value, unit)
        figure.needs = set(figure.amounts.items())
        figure.gives = figure.needs | _as("measure", spellings)
        if re.fullmatch(r"\d\d? ?h", figure.text):  # In French, "9h" is also a time of day.
            figure.gives.add(("time", (int(value) % 24, 0, 0)))
    else:
        _describe_number(figure, found)
    return figure


def amounts_of(value: Decimal, unit: Unit) -> dict[str, Decimal]:
    return {dimension: value * worth for dimension, worth in unit.items()}


def label(word: str) -> str:
    return word.casefold().removesuffix("s")[:6]


def _unit(found: re.Match[str], *, may_be_a_range: bool = True) -> tuple[Unit | None, int]:
    """Returns the number's unit, and where that ends if it comes after the number."""
    text = found.string
    after = _UNIT.match(text, found.end())
    unit = after and unit_named(after["word"])
    if after and not after["gap"]:
        unit = unit or unit_of_letter(after["word"])
    if after and after["gap"] == "\n" and not after["word"].islower():
        unit = None
    if found["currency"]:
        ahead = unit_named(found["currency"]) or {}
        return (unit, after.end()) if after and unit and unit.keys() < ahead.keys() else (ahead, 0)
    if after and unit:
        return unit, after.end()
    # In "3 to 5 days" the first number has the unit of the second, and in "$3-5" it is the other way round.
    joint = may_be_a_range and _RANGE.match(text, found.end())
    last = joint and _NUMBER.match(text, joint.end())
    if last and not last["currency"] and (value_of(found["number"]) or 0) < (value_of(last["number"]) or 0):
        return _unit(last, may_be_a_range=False)[0], 0
    first = re.search(rf"({CURRENCY_AHEAD}) ?[\d.,]+-$", text[max(0, found.start() - 20) : found.start()])
    return (unit_named(first[1]) if first else None), 0


def _describe_number(figure: Figure, found: re.Match[str]) -> None:
    """With no unit to go by, the words around a number say what it is."""
    text, written, spellings = found.string, found["number"], set(figure.needs)
    before = _WORD_BEFORE.search(text[max(0, figure.start - 40) : figure.start])
    word_before = before[2].casefold() if before else ""
    plural = _PLURAL.match(text, figure.end)
    after = plural or _HYPHENATED.match(text, figure.end)
    if after and len(after[1]) > 2 and after[1] not in _NO_LABELS:
        figure.labels.add(label(after[1]))
    if word_before in _SERIALS and written[0].isdigit():
        figure.labels.add(f"{word_before} ")  # The space keeps "port 80" from being a rival to "two ports".
    is_version = bool(found["v"]) or written.endswith(".0")
    figure.is_count = bool(plural and plural[1] not in _NO_LABELS and "." not in written and not is_version)

    # Version 9.0 is also "version 9" and "MQ 9", but it is not any other 9.
    versions = _as("version", spellings)
    if is_version:
        figure.value, figure.needs, figure.gives = None, set(versions), set(versions)
        figure.needs |= {each for each in spellings if "." in str(each[1])}
    elif not figure.is_count:
        figure.needs |= _as("measure", spellings)
        if word_before not in _SERIALS:
            figure.needs |= versions
            is_after_a_name = word_before in ("version", "release") or (before and not before[2].islower())
            figure.gives |= versions if is_after_a_name or "." in written else set()
    if before and written[0].isdigit():  # "SHA 256" is SHA256, and "fix pack 3" is FP3.
        initials = f"{before[1] or ''}{word_before[0]}"
        names = [word_before, initials] if word_before in _SERIALS else [word_before]
        codes = {code(f"{name}{written}") for name in names}
        figure.needs |= codes
        figure.gives |= codes
        figure.labels |= {f"{name.casefold()}#" for name in names}
    is_named = is_version or figure.is_count or word_before in {"version", "release", *_SERIALS}
    figure.is_lone_digit = len(figure.text) == 1 and not is_named
    # Names such as UTF-8 are written with a hyphen.
    figure.is_wordlike = bool(figure.is_lone_digit and before and re.search("[A-Z]{3}-$", before[0]))
    if found["ordinal"] and figure.value:
        figure.needs.add(("day of the month", int(figure.value)))
    if figure.value is not None and (written[0].isalpha() or found["ordinal"]):
        figure.is_wordlike = figure.value <= (3 if found["ordinal"] else LARGEST_WORDLIKE)
        if written.lower() == "one":
            figure.labels = set()


def _as(kind: str, spellings: set[Meaning]) -> set[Meaning]:
    return {(kind, spelling) for _, spelling in spellings}
