"""Takes a ticket's customer out of text that is meant for every customer, whatever the model did."""

import re
from collections.abc import Iterable, Sequence

from django.conf import settings

from support.redaction import SECRET, redact

NAME = "[name]"
# Parts of an address that name a job rather than a person.
_ROLES = {
    *("account", "accounts", "admin", "billing", "contact", "customer", "help", "info", "mail", "office"),
    *("sales", "service", "support", "team", "test", "user"),
}
_GREETED = re.compile(r"(?m)^(?:Hi|Hello|Hey|Dear) ((?:[^\W\d_][\w'.-]{1,30} ?){1,3})[,!:]")
_SIGNED = re.compile(
    r"(?im)^(?:thanks|thank you|cheers|(?:best |kind )?regards|best),\s{1,3}([^\W\d_][\w'. -]{1,40})\Z"
)
_STREET = re.compile(
    r"\b\d{1,5}[A-Za-z]? (?:[A-Z][\w'-]{1,30} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Boulevard|Blvd)\b"
)
_PHONE = re.compile(r"(?<![\w+])\+\d(?:[ ()-]{0,2}\d){7,14}\b|\(\d{3}\) ?\d{3}-\d{4}\b")
_WORD = re.compile(r"[^\s\"'“”`,;:=<>()]+")


class Scrubber:
    def __init__(self, *, name: str, email: str, said: Sequence[str]) -> None:
        """`said` is the ticket's public text. It gives away names that no account holds, and secrets."""
        called = [each for text in said for each in _GREETED.findall(text) + _SIGNED.findall(text.strip())]
        names = {name.strip(), *re.findall(r"[^\W\d_]{2,}", name)}
        names |= {word for word in re.findall(r"[^\W\d_]{2,}", " ".join(called)) if word.istitle()}
        names |= {word.title() for word in re.findall(r"[^\W\d_]{3,}", email.partition("@")[0])}
        names = {each for each in names if each and each.lower() not in _ROLES}
        # One word in lower case stays, so that a customer called Will costs the article no verb.
        spellings = {form for each in names for form in (each.title(), each.upper())}
        spellings |= {each for each in names if not each.islower()}
        spellings |= {each.lower() for each in names if " " in each}
        self._names = _any_of(spellings)
        # A secret that was recognised by its label goes even where it is repeated without one.
        hidden = {word for text in said for word in _words(text) - _words(redact(text))}
        self._secrets = _any_of(word for word in hidden if len(word) >= 6 and not word.isalpha())

    def __call__(self, text: str) -> str:
        text = re.sub(rf"{re.escape(settings.SITE_URL)}/(?:tickets|desk)/[^\s)>]*", "[link]", text)
        text = self._secrets.sub(SECRET, redact(text))
        text = _PHONE.sub("[phone number]", _STREET.sub("[address]", text))
        return self._names.sub(NAME, text)


def _words(text: str) -> set[str]:
    return {word.rstrip(".?!") for word in _WORD.findall(text)}


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    """Matches whole words, in the scripts that put spaces between words."""
    letter = r"[0-9A-Za-z\u00c0-\u052f]"
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!{letter})(?:{choices})(?!{letter})")
