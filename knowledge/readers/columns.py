"""Which column holds what, going by the names that people and other desks give them."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from support.problems import BadFile
from support.rows import Row

FIELDS = (
    *("key", "title", "body", "examples", "problem_type", "feature", "category", "audience", "status"),
    *("source", "source_id", "source_url", "locale"),
)
IGNORED = ""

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
    "key": ["id", "slug"],
    "examples": ["example phrasing utterance variation alternative_question similar_question", "question"],
    "problem_type": [],
    "feature": [],
    "category": [
        "category_name kategorie categorie categoria",
        "collection section section_name folder",
        "topic",
    ],
    "audience": ["visibility visible_to access"],
    "status": ["state publish_status publication_status"],
}

# Other tools' ways to hide a page: the field that each stands for, and its value for a yes and for a no.
SWITCHES = {
    **dict.fromkeys(["internal", "private", "hidden", "staff", "unlisted"], ("audience", "staff", "public")),
    **dict.fromkeys(["restricted", "confidential", "agent", "agents"], ("audience", "staff", "public")),
    **dict.fromkeys(["public", "visible"], ("audience", "public", "staff")),
    **dict.fromkeys(["published", "active"], ("status", "validated", "draft")),
    **dict.fromkeys(["outdated", "archived"], ("status", "outdated", "validated")),
    "draft": ("status", "draft", "validated"),
}
SEGMENT = "user_segment"  # Zendesk's: an article that has one is not for everybody
YES, NO = {"true", "yes", "y", "1", "x"}, {"false", "no", "n", "0"}
# From the most open to the most hidden, each with the words that other tools use for it.
VALUES = {
    "audience": {
        "public": "everyone all customer customers external",
        "staff": "internal private agent agents",
    },
    "status": {"validated": "published live active approved", "draft": "unpublished", "outdated": "archived"},
}

LABELS = {
    IGNORED: "Ignored",
    **{field: field.replace("_", " ").capitalize() for field in FIELDS},
    "internal": "Staff only, if yes",
    "public": "Staff only, if no",
    SEGMENT: "Staff only, if filled in",
    "draft": "Draft, if yes",
    "published": "Draft, if no",
    "outdated": "Outdated, if yes",
}
_SWITCH_BY_EFFECT = {effect: name for name, effect in SWITCHES.items() if name in LABELS}


def plain_name(name: str) -> str:
    """“Article Title *” and “articleTitle” as title."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.sub(r"\(.*?\)", "", name[:200]))
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(each)
    )
    return re.sub(r"^(article|faq|kb|is)_|_only$", "", "_".join(re.findall(r"[^\W_]+", letters.lower())))


def guess(names: Sequence[str]) -> list[str]:
    """What each column is read as. Equally good names all get the field, which `fault_in` then refuses."""
    plain = [plain_name(name) for name in names]
    uses = [name if name in FIELDS else _special_use(name) for name in plain]
    for field, tiers in SYNONYMS.items():
        for tier in [field, *tiers]:
            if field not in uses:
                words = {form for word in tier.split() for form in (word, f"{word}s", f"{word}_text")}
                uses = [
                    use or (field if name in words else IGNORED)
                    for name, use in zip(plain, uses, strict=True)
                ]
    return uses


def _special_use(name: str) -> str:
    if name in SWITCHES:
        return _SWITCH_BY_EFFECT[SWITCHES[name]]
    if name.startswith(SEGMENT):
        return SEGMENT
    return "examples" if re.fullmatch(r"(example|phrasing|utterance|variation)_?\d+", name) else IGNORED


def is_complete(uses: Sequence[str]) -> bool:
    return "title" in uses and ("body" in uses or "examples" in uses)


def fault_in(names: Sequence[str], uses: Sequence[str]) -> str | None:
    for field in FIELDS:
        rivals = [name for name, use in zip(names, uses, strict=True) if use == field]
        if len(rivals) > 1 and field != "examples":
            return (
                f"{quoted(rivals)} could each be the {field.replace('_', ' ')}. Rename or ignore all but one."
            )
    if not is_complete(uses):
        missing, usual = ("body", "answer") if "title" in uses else ("title", "question")
        return f"None of {quoted(names)} is read as the {missing}. Name one “{missing}” or “{usual}”."
    return None


def misspelling_in(names: Sequence[str], uses: Sequence[str]) -> str | None:
    """Only of the two fields whose loss would publish an article."""
    missing = [field for field in VALUES if field not in uses]
    for name, use in zip(names, uses, strict=True):
        if not use and (meant := get_close_matches(plain_name(name), missing, n=1, cutoff=0.8)):
            return f"“{name}” is not a field. Did you mean “{meant[0]}”?"
    return None


def hiding_of(row: Row, name: str, use: str) -> tuple[str, str] | None:
    """The audience or status that one cell asks for."""
    written = " ".join(row.texts(name))
    word = written.lower()
    if not word:
        return None
    if use == SEGMENT:
        return "audience", "public" if word == "everyone" else "staff"
    if use in VALUES:
        for value, others in VALUES[use].items():
            if word.removesuffix(" only") in (value, *others.split()):
                return use, value
        raise BadFile(row.place_of(name), f"{name} is “{written}”; use one of {', '.join(VALUES[use])}.")
    if word not in YES | NO:
        raise BadFile(row.place_of(name), f"{name} is “{written}”; use yes or no.")
    field, if_yes, if_no = SWITCHES[use]
    return field, if_yes if word in YES else if_no


def quoted(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"“{name[:60]}”" for name in names[:most]) + more
