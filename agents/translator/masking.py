"""Keeps a reply's addresses and secrets from the model, and puts them back into its translation."""

import re
from difflib import SequenceMatcher

from support.redaction import redact

# An address is one token, and so is what redaction writes, such as "[card number]".
TOKEN = re.compile(r"\[[a-z ]+\]|\w(?:[\w.@%+-]*\w)?|\W", re.ASCII)
PLACEHOLDER = re.compile(r"\{hidden_\d+\}")


def mask(text: str) -> tuple[str, dict[str, str]]:
    """Returns the text with a placeholder for each part that redaction hides, and what each stands for."""
    tokens, redacted = TOKEN.findall(text), TOKEN.findall(redact(text))
    masked = ""
    hidden: dict[str, str] = {}
    for change, start, end, _, _ in SequenceMatcher(None, tokens, redacted, autojunk=False).get_opcodes():
        part = "".join(tokens[start:end])
        if change == "equal":
            masked += part
        else:
            placeholder = f"{{hidden_{len(hidden) + 1}}}"
            masked, hidden[placeholder] = masked + placeholder, part
    return masked, hidden


def unmask(text: str, hidden: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: hidden.get(found[0], found[0]), text)
