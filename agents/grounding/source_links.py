"""Links cited articles to the help centre as they are shown, since one may be hidden after it was cited."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from django.conf import settings

from agents.grounding.look_ups import is_look_up
from agents.models import Chat
from knowledge.help_centre.links import link_to
from support import languages
from tickets.models import Ticket


class SourceLinks:
    """Adds the fields that `Extension.source_links` describes. Each article is looked for once."""

    def __init__(self, conversation: Ticket | Chat) -> None:
        self.language = conversation.language
        self._link_to = cache(lambda key: link_to(conversation.product, key))

    def __call__(self, citations: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        return [dict(each) if "url" in each else self._linked(each) for each in citations]

    def _linked(self, citation: Mapping[str, str]) -> dict[str, Any]:
        # The desk is in English, and staff want the title.
        is_translated_page = languages.active() != languages.ENGLISH
        if is_look_up(citation):
            return {**citation, "folds_title": is_translated_page}
        link = self._link_to(citation["key"])
        written_in = (link and link.locale) or (self.language and languages.detect(citation["quote"]))
        # An article that gives no sign of its language counts as English, as it does in search.
        theirs = languages.base_of(written_in or settings.LANGUAGE_CODE)
        is_foreign = bool(self.language) and theirs != languages.base_of(self.language)
        return {
            **citation,
            "help_path": link and link.path,
            "help_url": link and settings.SITE_URL + link.path,
            "language": written_in,
            "is_foreign": is_foreign,
            "folds_title": is_foreign and is_translated_page,
        }
