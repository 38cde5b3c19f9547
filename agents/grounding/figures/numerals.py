"""Brings a text's digits and number words into one spelling, and reads a number's value."""

import html
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num

from agents.grounding.figures.vocabulary import unit_named

_SMALL = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_LARGE = "hundred|thousand|million|billion"
_TENS = rf"(?:[a-z]{{3,5}}ty[ -](?=one|two|three|four|five|six|seven|eight|nine))?(?:{_SMALL})\b"
IN_WORDS = rf"\b(?:{_TENS}|a(?= (?:{_LARGE})))(?:[ -](?:{_LARGE})\b(?:(?: and)? {_TENS})?){{0,4}}"
_OTHER_LANGUAGES = ("de", "fr", "es", "pt", "it", "nl")
# Numbers in those languages that are articles too, or English words: "un mois", "due days".
_NOT_NUMBERS = {"un", "une", "una", "uno", "um", "uma", "ein", "een", "due", "once", "dos", "zero", "null"}

_PHRASES = [
    (re.compile(pattern, re.IGNORECASE), meaning)
    for pattern, meaning in {
        r"\b24[/x]7\b": "24 hours, 7 days",
        r"(?<=-\d\d)T(?=\d\d:)": " ",
        r"\bhalf an hour\b": "30 minutes",
        r"\bhalf a minute\b": "30 seconds",
        r"\ba dozen\b": "12",
        r"\bhalf a year\b": "6 months",
        r"\b(?:a|one) fortnight\b": "14 days",
        r"\b(?:12 )?(?:noon|midday)\b": "12:00",
        r"\b(?:per cent|por ciento|pour cent|per cento|por cento)\b": "percent",
        # "Within a month" is a period, and "10 euros a month" is not.
        r"\b(within|after|for|to|in|than|wait|takes?|lasts?) (?:about )?an? "
        r"(?=(?:minute|hour|day|week|month|year)(?![\w-]| or ))": r"\1 1 ",
        r"(?<![\d.,])1(?=(?:[かヶカ]月|日|年|週間|時間)(?:あたり|当たり|につき))": "",
        # French gigabytes and terabytes are English words too, as in "Step 2 Go to Settings".
        r"(?<=\d) ?(?-i:Go)\b(?! (?:to|into|back|through|ahead)\b)": " GB",
        r"(?<=\d) ?(?-i:To)(?=[.,;)]|$| (?:par|de|pour|et|ou|sur)\b| d')": " TB",
        r"(?<=\d) Mio\b\.?": " million",
        r"(?<=\d)時 (\d\d)分": r":\1",
        r"午前 (\d\d?(?::\d\d|(?=時(?!間))))時?": r" \1 am ",
        r"午後 (\d\d?(?::\d\d|(?=時(?!間))))時?": r" \1 pm ",
        r"\b(?:eine[mrs]?) (?=Stunde|Tag|Woche|Monat|Jahr)": "1 ",
        r"\b[a-z-]{3,20} \((\d{1,3})\)(?= (?:business |working |calendar )?(?:day|week|month|year))": r"\1",
    }.items()
]
_MARKUP = re.compile(r"\*\*|(?<!\d)\*|\*(?!\d)|`|\\(?=[^\w\s])|[¹²³⁰⁴-⁹\ufe0f\u20e3]")
_PUNCTUATION = str.maketrans("‐‑‒–−’٫٬٪", "-----'.,%")
_HAN_NUMBER = re.compile(r"[二两三四五六七八九十百][一二三四五六七八九十百千]{0,6}(?!分)")
# Japanese and Chinese run on into a unit, an address or the next number: "2.5GBです", "2週間または3か月".
_SCRIPT_CHANGE = re.compile(r"(?<=[A-Za-z])(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])(?=[A-Za-z\d])")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+){0,4}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,.' ])\d{3}(?:\1\d{3})*|(?:,\d\d)+(,)\d{3})(?:(?!\1|\2)[.,](\d+))?")


def normalize(text: str) -> str:
    """Returns the text as a reader sees it, in ASCII digits."""
    text = _MARKUP.sub("", html.unescape(text))
    if not text.isascii():
        text = re.sub(r"(\d*) ?½", lambda half: f"{half[1] or ' 0'}.5", text)
        text = "".join(map(_plain, unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)))
        text = _SCRIPT_CHANGE.sub(" ", _HAN_NUMBER.sub(_han_as_digits, text))
    text = re.sub(r"[^\S\n]+", " ", text)
    for phrase, meaning in _PHRASES:
        text = phrase.sub(meaning, text)
    return _foreign_words_as_digits(text)


def value_of(number: str) -> Decimal | None:
    """Returns None for a non-quantity such as 8.5.5. Three digits after a separator are thousands."""
    if number[0].isalpha():
        return _in_words(re.sub("^a ", "one ", number.lower()), "en")
    if grouped := _GROUPED.fullmatch(number):
        whole = number[: grouped.start(3)] if grouped[3] else number
        return Decimal(re.sub(r"\D", "", whole) + "." + (grouped[3] or ""))
    return Decimal(number.replace(",", ".")) if re.fullmatch(r"\d{1,30}(?:[.,]\d{1,30})?", number) else None


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return "" if unicodedata.category(character) == "Cf" else character


def _han_as_digits(found: re.Match[str]) -> str:
    if not unit_named(found.string[found.end() : found.end() + 4]):
        return found[0]
    total = digit = 0
    for worth in (int(unicodedata.numeric(character, 2)) for character in found[0]):
        total, digit = (total + (digit or 1) * worth, 0) if worth >= 10 else (total, worth)
    return str(total + digit)


def _foreign_words_as_digits(text: str) -> str:
    """Converts a word only before a unit, because one language's number is another's ordinary word."""
    pieces, done = [], 0
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        if run and text[run[-1].end() : word.start()] != " ":
            run = []
        for first in run if run and unit_named(word[0]) else []:
            words = text[first.start() : word.start() - 1].lower()
            values = (_in_words(words, language) for language in _OTHER_LANGUAGES)
            if words not in _NOT_NUMBERS and (value := next(filter(None, values), None)):
                pieces += [text[done : first.start()], f"{value} "]
                done, run = word.start(), []
                break
        run = [*run[-3:], word]
    return "".join(pieces) + text[done:]


@lru_cache(maxsize=5000)
def _in_words(words: str, language: str) -> Decimal | None:
    try:
        return Decimal(text2num(words, language))
    except ValueError:
        return None
