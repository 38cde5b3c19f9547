"""The words for units and months. Those of other languages come from Django's own translations."""

import gettext
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files

# What one of a unit is worth in each dimension that it may mean: a gigabyte is 1000 or 1024 megabytes, and
# "$" is any dollar. Months and days are separate dimensions, because a month has no fixed length.
Unit = dict[str, Decimal]

SECONDS, MONTHS, PERCENT = "seconds", "months", "percent"
DAY = 86_400

_LANGUAGES = "ar bg cs da de el es fi fr he hi hu id it ja ko nb nl pl pt ro ru sk sv th tr uk vi zh_Hans"
_ENGLISH_MONTHS = "January February March April May June July August September October November December"
# Another language's units that are everyday English words.
_FALSE_FRIENDS = {"an", "den", "jam", "let", "tag", "time", "timer"}
_ENDINGS = ("", "s", "n", "e", "en", "es", "er", "a")

# The first word of each line is the one that Django translates.
_PERIODS = {
    "millisecond ms msec millisekunde": (SECONDS, "0.001"),
    "second sec secs sek sekund seconde segundo secondi секунд секунды 秒 초": (SECONDS, "1"),
    "minute min mins 分間 分鐘": (SECONDS, "60"),
    "hour hr hrs h std 小時": (SECONDS, "3600"),
    "day days werktag arbeitstag kalendertag tage tägig werkdag 営業日 工作日 个工作日 天": (
        SECONDS,
        "86400",
    ),
    "week wk wks 週 星期": (SECONDS, "604800"),
    "month mth mths か月 ヵ月 カ月 个月 個月 개월": (MONTHS, "1"),
    "year yr yrs année": (MONTHS, "12"),
}
_DOLLARS = "USD CAD AUD NZD SGD HKD"
_CURRENCIES = {
    "€ euro евро ユーロ 欧元 유로": "EUR",
    "$": f"{_DOLLARS} MXN",
    "dollar dólar dollari dolarów долларов ドル 달러": _DOLLARS,
    "us$ 美元": "USD",
    "c$ ca$": "CAD",
    "a$ au$": "AUD",
    "£ pound pfund libra": "GBP",
    "¥": "JPY CNY",
    "yen 円": "JPY",
    "yuan rmb 元": "CNY",
    "franc franken": "CHF",
    "kr krona kronor krone": "SEK NOK DKK",
    "zł złoty złotych": "PLN",
    "kč": "CZK",
    "₹ rupee": "INR",
    "r$ reais": "BRL",
    "peso": "MXN",
    "₩ 원": "KRW",
    "₽ руб рублей": "RUB",
}
CURRENCY_CODES = sorted({code for codes in _CURRENCIES.values() for code in codes.split()})
ANY_CURRENCY = "¤"
_SIZES = [
    "byte octet",
    "kb kib ko kilobyte кб",
    "mb mib mo megabyte meg megs мб",
    "gb gib gigabyte gig gigs гб",
    "tb tib terabyte тб",
]
_OTHERS = {
    "% percent pct prozent procent pourcent процентов": (PERCENT, "1"),
    "kbps kbit": ("bit rate", "1"),
    "mbps mbit": ("bit rate", "1000"),
    "gbps gbit": ("bit rate", "1000000"),
    "mhz": ("hertz", "1"),
    "ghz": ("hertz", "1000"),
    "gram gramm": ("grams", "1"),
    "kg kilo kilogram": ("grams", "1000"),
    "lb lbs": ("pounds", "1"),
    "mm millimetre millimeter": ("metres", "0.001"),
    "cm centimetre centimeter": ("metres", "0.01"),
    "metre meter": ("metres", "1"),
    "km kilometre kilometer": ("metres", "1000"),
    "inch": ("inches", "1"),
    "ft feet foot": ("inches", "12"),
    "mile": ("inches", "63360"),
    "°c celsius": ("celsius", "1"),
    "°f fahrenheit": ("fahrenheit", "1"),
}
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")


@lru_cache(maxsize=5000)
def unit_named(word: str) -> Unit | None:
    units, word = _units(), word.casefold()
    if _UNSPACED.match(word):  # These scripts put no space after a word.
        stems = [word[:length] for length in range(min(len(word), 7), 0, -1)]
    else:
        stems = [word.removesuffix(end) for end in _ENDINGS if not end or len(word) - len(end) >= 4]
    return next((units[stem] for stem in stems if stem in units), None)


def unit_of_letter(letter: str) -> Unit | None:
    """A letter is a unit only where it touches its number, as in "30s" and "-Xmx512m"."""
    names = {"s": "sec", "d": "day", "m": "min mb metre", "M": "mb", "g": "gb gram", "G": "gb", "p": "pence"}
    meanings = [_units()[name] for name in names.get(letter, "").split()]
    return {dimension: worth for unit in meanings for dimension, worth in unit.items()} or None


@cache
def months() -> dict[str, int]:
    found = {"sept": 9, "okt": 10, "dez": 12}
    for number, name in enumerate(_ENGLISH_MONTHS.split(), start=1):
        found |= {name.casefold(): number, name[:3].casefold(): number}
    for catalog in _catalogs():
        for number, name in enumerate(_ENGLISH_MONTHS.split(), start=1):
            for word in (catalog.gettext(name), catalog.pgettext("alt. month", name)):
                if word.isalpha() and not _UNSPACED.match(word):
                    found.setdefault(word.casefold(), number)
    return found


@cache
def _units() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for words, (dimension, worth) in (_PERIODS | _OTHERS).items():
        units |= {word: {dimension: Decimal(worth)} for word in words.split()}
    for power, words in enumerate(_SIZES):
        size = {"decimal bytes": Decimal(1000**power), "binary bytes": Decimal(1024**power)}
        units |= dict.fromkeys(words.split(), size)
    codes = {code.lower(): code for code in CURRENCY_CODES} | {ANY_CURRENCY: " ".join(CURRENCY_CODES)}
    for words, meant in (_CURRENCIES | codes).items():
        units |= dict.fromkeys(words.split(), dict.fromkeys(meant.split(), Decimal(1)))
    units["cent"] = dict.fromkeys(["EUR", *_DOLLARS.split()], Decimal("0.01"))
    units["pence"] = {"GBP": Decimal("0.01")}
    for catalog in _catalogs():
        for name in ("minute", "hour", "day", "week", "month", "year"):
            # These strings are Django's. Written inside the call, they would be extracted as ours.
            one, many = f"%(num)d {name}", f"%(num)d {name}s"
            for count in (1, 2, 5, 11):
                phrase = catalog.ngettext(one, many, count)
                word = phrase.replace("%(num)d", "").strip().casefold()
                if word not in _FALSE_FRIENDS:
                    units.setdefault(word, units[name])
    return units


def _catalogs() -> Iterator[gettext.GNUTranslations]:
    """The catalogues are read one at a time, because Django would keep them all in memory."""
    for language in _LANGUAGES.split():
        with (files("django") / f"conf/locale/{language}/LC_MESSAGES/django.mo").open("rb") as file:
            yield gettext.GNUTranslations(file)
