"""Which column holds what, going by the names that people and other desks give them."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import filterfalse

from knowledge.readers.hiding import SEGMENT, SEGMENTS, SPEAKS_OF_READERS, SWITCHES, VALUES

FIELDS = (
    *("key", "title", "body", "examples", "problem_type", "feature", "category", "audience", "status"),
    *("source", "source_id", "source_url", "locale"),
)
IGNORED = ""
SHOWN = ("title", "body", "examples", "category", "source_url")  # to customers
# Objects that hold more of their article's own fields, and the list around it.
FIELD_SETS = (
    "fields",
    "attributes",
    "properties",
    "metadata",
    "meta",
    "settings",
    "options",
    "flags",
    "list",
)
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID|URL)")  # in camelCase

# Each field's other names, in tiers: a later tier is used only when no column has an earlier name.
SYNONYMS = {
    "title": [
        "question heading headline faq q frage titel titre pregunta titulo pergunta domanda vraag",
        "subject problem issue name",
        "topic",
    ],
    "body": [
        "answer content solution resolution response reply a body_html html_body body_text markdown "
        "antwort inhalt reponse contenu respuesta contenido resposta risposta antwoord",
        "text html article",
        "description details",
    ],
    "key": ["slug"],
    "source_id": ["id", "external_id"],
    "source_url": ["html_url", "public_url", "permalink", "url", "link"],
    "locale": ["language_code", "language", "lang", "sprache langue idioma", "default_locale"],
    "examples": ["example phrasing utterance variation alternative_question similar_question", "question"],
    "problem_type": [],
    "feature": [],
    "category": [
        "category_name kategorie categorie categoria",
        "collection section section_name folder",
        "topic",
    ],
}
# All such columns are read, since any of them may be the one that hides an article.
HIDING = {
    **dict.fromkeys(["audience", "audiences", "visibility", "visible_to", "access"], "audience"),
    **dict.fromkeys(["status", "state", "publish_status", "publication_status"], "status"),
}

LABELS = {
    IGNORED: "Ignored",
    **{field: field.replace("_", " ").capitalize() for field in FIELDS},
    "source_id": "Id",
    "source_url": "Source URL",
    "internal": "Staff only, if yes",
    "public": "Staff only, if no",
    SEGMENT: "Staff only, if filled in",
    "draft": "Draft, if yes",
    "published": "Draft, if no",
    "outdated": "Outdated, if yes",
    "ai_chatbot_availability": "Staff only, if not for the AI",
}
_SWITCH_BY_EFFECT = {effect: name for name, effect in SWITCHES.items() if name in LABELS}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Normalises a column's name, so that “Article Title *” and “articleTitle” both read as title."""
    spaced = WORD_BREAK.sub(" ", re.sub(r"\(.*?\)", "", name[:200]))
    letters = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", spaced)))
    return re.sub(r"^(article|faq|kb|is)_|_only$", "", "_".join(re.findall(r"[^\W_]+", letters.lower())))


def guess(names: Sequence[str]) -> list[str]:
    """What each column is read as. Equally good names all get the field, which `error_in` then refuses."""
    plain = [plain_name(name) for name in names]
    uses = [_use_of(name) for name in names]
    if "source_id" not in plain:  # Alone, “Source” says where somebody found the answer.
        uses = [IGNORED if use == "source" else use for use in uses]
    for field, tiers in SYNONYMS.items():
        for tier in [field, *tiers]:
            if field not in uses:
                words = {form for word in tier.split() for form in (word, f"{word}s", f"{word}_text")}
                for index, name in enumerate(plain):
                    if name in words and not uses[index]:
                        uses[index] = field
    return uses


def _use_of(name: str) -> str:
    if (plain := plain_name(name)) in FIELDS:
        return plain
    if re.fullmatch(r"(example|phrasing|utterance|variation)_?\d+", plain):
        return "examples"
    around, _, inner = name.rpartition(".")
    plain = plain_name(inner) if around.lower() in FIELD_SETS else plain
    if plain in SWITCHES:
        return _SWITCH_BY_EFFECT[SWITCHES[plain]]
    return SEGMENT if SEGMENTS.fullmatch(plain) else HIDING.get(plain, IGNORED)


def is_about_readers(name: str) -> bool:
    """Whether the column says who may see an article, even if its values cannot be read."""
    plain = plain_name(name)
    if plain.startswith(("translated_content", "author_")) or plain.endswith(("_at", "_date", "_on")):
        return False
    use = _use_of(name)
    return use in (*VALUES, *SWITCHES, SEGMENT) or bool(SPEAKS_OF_READERS.search(plain))


def is_complete(uses: Sequence[str]) -> bool:
    return "title" in uses and ("body" in uses or "examples" in uses)


def error_in(names: Sequence[str], uses: Sequence[str]) -> str | None:
    for field in FIELDS:
        rivals = [name for name, use in zip(names, uses, strict=True) if use == field]
        if len(rivals) > 1 and field not in ("examples", *VALUES):
            label = field.replace("_", " ")
            return f"{quoted(rivals)} could each be the {label}. Rename or ignore all but one."
    if not is_complete(uses):
        missing, usual = ("body", "answer") if "title" in uses else ("title", "question")
        return f"None of {quoted(names)} is read as the {missing}. Name one “{missing}” or “{usual}”."
    return None


def misspelling_in(names: Sequence[str], uses: Sequence[str]) -> str | None:
    """Reports a misspelt audience or status column, since ignoring either would publish an article."""
    missing = [field for field in VALUES if field not in uses]
    for name, use in zip(names, uses, strict=True):
        if not use and (meant := get_close_matches(plain_name(name), missing, n=1, cutoff=0.8)):
            return f"“{name}” is not a field. Did you mean “{meant[0]}”?"
    return None


def quoted(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"“{name[:60]}”" for name in names[:most]) + more
