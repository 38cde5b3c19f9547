"""A language is a lower-case tag, such as de or pt-br. An empty one is not known yet.

A conversation may be in any language, since the model writes them all. Our own words exist in those of
settings.LANGUAGES, and are English in the rest.
"""

from contextlib import AbstractContextManager

from django.conf import settings
from django.utils import translation

LONGEST_TAG = 35


def offered(language: str) -> str:
    """Returns the nearest language that our own words are translated into."""
    try:
        return translation.get_supported_language_variant(language)
    except LookupError:
        return settings.LANGUAGE_CODE


def speaking(language: str) -> AbstractContextManager[None]:
    """Within the block, gettext gives our words as a customer of that language reads them."""
    return translation.override(offered(language))
