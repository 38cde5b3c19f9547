"""The committed catalogues. After a change to a marked string, run `make translations` and fill them in."""

import gettext
import re

import pytest
from django.conf import settings
from django.utils.translation import to_locale

from tests.translations import PLACEHOLDER, TAG, marked_strings, read_catalogue

FOLDER = settings.LOCALE_PATHS[0]
LOCALES = [to_locale(tag) for tag, _ in settings.LANGUAGES if tag != settings.LANGUAGE_CODE]

pytestmark = [pytest.mark.parametrize("locale", LOCALES), pytest.mark.xdist_group("translations")]


def messages_of(locale):
    return [message for message in read_catalogue(FOLDER, locale) if message.id]


def forms_of(message):
    return list(message.string) if message.pluralizable else [message.string]


def test_a_catalogue_has_the_strings_that_the_source_marks(locale):
    def keys(messages):
        return {(message.context, message.id) for message in messages}

    assert keys(messages_of(locale)) == keys(marked_strings())


def test_every_string_is_translated_and_none_is_fuzzy(locale):
    assert [each.id for each in messages_of(locale) if each.fuzzy or not all(forms_of(each))] == []


def test_a_translation_keeps_its_placeholders_and_tags(locale):
    """A template does not escape a translation, so a new quotation mark could end an attribute."""

    def markup(text):
        return sorted(re.findall(rf'{PLACEHOLDER}|{TAG}|["<>]', text))

    def is_faithful(message):
        sources = message.id if message.pluralizable else [message.id]
        return all(markup(form) in map(markup, sources) for form in forms_of(message))

    assert [message.id for message in messages_of(locale) if not is_faithful(message)] == []


def test_the_compiled_catalogue_says_the_same(locale):
    with (FOLDER / locale / "LC_MESSAGES" / "django.mo").open("rb") as file:
        compiled = {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}
    written = {}
    for message in messages_of(locale):
        prefix = f"{message.context}\x04" if message.context else ""
        if message.pluralizable:
            written |= {(prefix + message.id[0], form): text for form, text in enumerate(message.string)}
        else:
            written[prefix + message.id] = message.string
    assert compiled == written
