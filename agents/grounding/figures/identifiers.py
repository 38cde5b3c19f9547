"""Reads what names something, and is no quantity: an address, a phone or account number, a code."""

import re

from agents.grounding.figures.figure import Figure, Meaning

EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")

_NAME = r"(?:[A-ZÀ-Ý][\w'-]{1,20} )"
_STREET_KINDS = "Street|St|Road|Rd|Avenue|Ave|Lane|Boulevard|Blvd|Square|Terrace"
_STREETS = [
    re.compile(rf"(?P<number>\d{{1,5}}[A-Za-z]?),? (?P<name>{_NAME}{{1,3}})(?:{_STREET_KINDS})\b"),
    re.compile(r"(?P<number>\d{1,4}),? (?:[Rr]ue|avenue|boulevard) (?:d\w* |la |l'){0,2}(?P<name>\w+)"),
    re.compile(
        r"(?P<name>[A-ZÄÖÜ][\w-]{2,30}? ?)(?i:stra(?:ß|ss)e|str\.|straat|allee) (?P<number>\d+[a-z]?)\b"
    ),
]
_IPV6 = re.compile(r"(?=[\w:]{0,40}(?:::|(?::\w{1,4}){7}))[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?![\w:])", re.I)
_IBAN = re.compile(r"[A-Z]{2}\d\d(?:[ -]?[A-Z\d]{4})(?:[ -]?(?=[A-Z]{0,3}\d)[A-Z\d]{1,4}){2,8}\b")
_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
_PHONE = re.compile(
    r"(?:(?:\+ ?\d|\(\+?\d{2,5}\)|0\d)\d{0,14}(?:(?:[ ./-]| ?\(|\) ?| [/-] )\d{1,12}){0,7}"
    r"|\d{3}\.\d{3}\.\d{4}|\d{1,8}(?:-\d{1,12}){2,7}|\d{1,8}(?: \(?\d{2,8}\)?){2,7}(?:-\d{2,8})?"
    r"|\d{3,8} \d{4,8}|(?<=[A-Za-z]-)\d{2,8}-\d{2,12})(?![.,]?\d|[A-Za-z])"
)
_CODE = re.compile(r"(?:[A-Za-z\d]|(?<=\d)\.(?=\d))+")
FEWEST_DIGITS = 6


def address_at(text: str, start: int) -> Figure | None:
    found = EMAIL.match(text, start) or _IPV6.match(text, start)
    if found and re.search(r"[@\d]", found[0]):
        return Figure(found[0], start, found.end(), {("address", found[0].casefold().strip("_"))})
    for found in filter(None, (street.match(text, start) for street in _STREETS)):
        street = ("address", f"{found['number']} {found['name'].strip(' -')}".casefold())
        return Figure(found[0], start, found.end(), {street}, {("number", found["number"])})
    if found := _IBAN.match(text, start) or _POSTCODE.match(text, start):
        compact = re.sub("[ -]", "", found[0])
        return Figure(found[0], start, found.end(), {code(compact)}, {number(compact[-4:])})
    return None


def phone_at(text: str, start: int) -> Figure | None:
    """Reads a phone number or any other long number in groups, since a reply may group it differently."""
    found = _PHONE.match(text, start)
    digits = re.sub(r"\D", "", found[0].replace("(0)", "")) if found else ""
    if not found or len(digits) < FEWEST_DIGITS or found[0].count("(") != found[0].count(")"):
        return None
    gives = {number(digits[-4:])}
    if found[0].startswith(("+", "(+", "00", "1-", "1 ")):
        # The national number is the same without its country code, which has one to three digits.
        country = re.match(r"\W*(?:00)?(\d{1,3})\D", found[0])
        lengths = [len(country[1])] if country else [1, 2, 3]
        gives |= {number(digits.lstrip("0")[length:]) for length in lengths}
    elif re.fullmatch(r"[1-9][\d ]+", found[0]):  # It may as well be a row of separate numbers.
        gives |= set(map(number, found[0].split()))
    return Figure(found[0], start, found.end(), {number(digits)}, gives)


def code_at(text: str, start: int) -> Figure | None:
    """Reads letters and digits in one word, such as SQL0206N, TLSv1.2 or FP0003."""
    found = _CODE.match(text, start)
    if not found or not (numbers := re.findall(r"\d[\d.]*", found[0])):
        return None
    word = found[0]
    needs, gives = {code(word)}, {code(word.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))}
    fewest = 2 if re.fullmatch(r"[a-z]{2,}\d+", word) else 3  # "win10" and "port22" lack only a space.
    gives |= {number(each) for each in numbers if len(each) >= fewest}
    if re.fullmatch(r"[A-Za-z]+\d+\.[\d.]+|\d+[a-z]{3,}", word):  # "WAS8.5" and "64bit" lack only a space.
        needs.add(number(numbers[0]))
    shape = re.sub(r"\d[\d.]*", "#", word.casefold())
    is_wordlike = len(word) > 2 and len("".join(numbers)) == 1
    return Figure(word, start, found.end(), needs, gives, labels={shape}, is_wordlike=is_wordlike)


def code(word: str) -> Meaning:
    return "code", re.sub(r"(?<=[a-z])v(?=\d{1,2}\b)|(?<![\d.])0+(?=\d)", "", word.casefold())


def number(digits: str) -> Meaning:
    """7.0.0 is 7, but 4.20 is not 4.2."""
    parts = re.sub(r"^0+(?=\d)", "", digits).split(".")
    while len(parts) > 1 and not parts[-1].strip("0"):
        parts.pop()
    return "number", ".".join(parts)
