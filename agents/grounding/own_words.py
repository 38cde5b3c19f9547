"""Finds a quote in what the customer wrote themselves, as against what they quoted or pasted of ours."""

import re
from collections.abc import Iterator
from datetime import datetime

from agents.grounding.conversation import PromptMessage
from agents.grounding.quotes import find_quote, normalize_text
from tickets.models import Party

SHORTEST = 8  # The length is in bytes, so that a script with a word to a character needs fewer.
LONGEST = 500  # The length is in characters.
MOST_SENTENCES = 3

# These words mean something only beside the question that they answered.
_BARE = re.compile(
    r"(?i)(?:\W|\b(?:yes|yeah|yep|yup|no|nope|nah|not|never|ok|okay|sure|right|correct|true|indeed|exactly"
    r"|definitely|absolutely|certainly|of|course|please|thanks?|you|done|already|still|so|think|i|we|it|its|that"
    r"|this|they|there|am|is|are|was|were|do|does|did|has|have|can|cannot|\w+n['’]t|s|m|ve|re"
    r"|ja|nein|doch|genau|danke|das|es|ist|stimmt|oui|non|merci|c|est|ça|s[ií]|sì|claro|gracias|sim|não"
    r"|obrigad[oa]|isso|é|はい|いいえ|ええ|そうです|違います|ありがとう(?:ございます)?"
    r"|grazie|да|нет|спасибо)\b)*+"
)
_QUOTED_OR_BLANK_LINE = re.compile(r"^[ \t]*(?:>.*)?$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


def find_own_words(quote: str, conversation: list[PromptMessage], *, since: datetime | None = None) -> str:
    """Returns the whole sentences that hold the quote, so that no "not" is cut off them, or else nothing."""
    if len(normalize_text(quote).encode()) < SHORTEST or _BARE.fullmatch(quote):
        return ""
    runs = own_sentences(conversation, since=since)
    runs = [run for run in reversed(runs) if normalize_text(quote) in normalize_text("".join(run))]
    for passage in _passages(runs):
        if found := find_quote(quote, passage):
            return next((words for words in (passage, found) if len(words) <= LONGEST), "")
    return ""


def own_sentences(conversation: list[PromptMessage], *, since: datetime | None = None) -> list[list[str]]:
    """Returns each unbroken run of the customer's own sentences, oldest first."""
    ours: set[str] = set()
    runs: list[list[str]] = []
    for message in conversation:
        if message.author != Party.CUSTOMER:
            ours.update(normalize_text(each) for line in message.text.split("\n") for each in _split(line))
        elif not message.is_press and (since is None or (message.at and message.at > since)):
            for paragraph in _QUOTED_OR_BLANK_LINE.split(message.text):
                runs.append([])
                for sentence in _split(paragraph):
                    if normalize_text(sentence) in ours:
                        runs.append([])
                    else:
                        runs[-1].append(sentence)
    return runs


def _split(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if part.strip()]


def _passages(runs: list[list[str]]) -> Iterator[str]:
    """The shortest come first."""
    for length in range(1, MOST_SENTENCES + 1):
        for run in runs:
            for start in range(len(run) - length + 1):
                yield " ".join(run[start : start + length])
