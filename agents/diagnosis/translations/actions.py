from collections.abc import Mapping, Sequence

from django.db import transaction

from agents.diagnosis.translations.checks import errors_in
from agents.models import Translation
from agents.models.translations import digest_of, tidied
from support import languages
from support.errors import Refused
from support.models import Product, User


def clean_language(words: str) -> str:
    if tag := languages.base_of(languages.to_tag(words)):
        return tag
    raise Refused(f"“{words}” is no language. Use a tag, such as de or zh-Hant.")


@transaction.atomic
def save_translation(
    *, product: Product, language: str, words: Mapping[str, str], actor: User | None, reason: str = ""
) -> Translation:
    """Adds or replaces the translation of a passage. With no actor, it comes from a product folder."""
    language = clean_language(language)
    wanted = {tidied(original): tidied(text) for original, text in words.items() if original.strip()}
    if not wanted:
        raise Refused("There is nothing to translate.")
    originals, texts = list(wanted), list(wanted.values())
    if errors := [error for _, error in errors_in(originals, texts)]:
        raise Refused(" ".join(errors))
    key = {"product": product, "language": language, "digest": digest_of(originals)}
    author = Translation.Author.ADMIN if actor else Translation.Author.FOLDER
    # A worker may be storing the model's translation just now.
    Translation.objects.bulk_create([Translation(**key, originals=[], texts=[])], ignore_conflicts=True)
    row = Translation.objects.select_for_update(no_key=True).get(**key)
    if row.words != wanted:
        row.originals, row.texts, row.author, row.error = originals, texts, author, ""
        vars(row).update(_history_user=actor, _change_reason=reason)
        row.save()
    return row


def keep_the_models(rows: Sequence[Translation]) -> None:
    """Whichever translation was stored first stays, be it an admin's or another worker's."""
    in_lock_order = sorted(rows, key=lambda row: row.digest)
    Translation.objects.bulk_create(in_lock_order, ignore_conflicts=True)
