from typing import Any

from django.contrib.messages.storage.base import BaseStorage, Message
from django.core.cache import cache
from django.http import HttpRequest

from support.visits.tokens import Visit

KEPT_SECONDS = 60


class CacheStorage(BaseStorage):
    """Carries Django's messages over a redirect for a visit, which has no cookie to hold them."""

    def __init__(self, request: HttpRequest, visit: Visit) -> None:
        super().__init__(request)
        self.key = f"visit-messages:{visit.product.pk}:{visit.user.pk}"
        self.has_stored = False

    def _get(self, *args: Any, **kwargs: Any) -> tuple[list[Message], bool]:
        stored = cache.get(self.key, [])
        self.has_stored = bool(stored)
        return stored, True

    def _store(self, messages: list[Message], *args: Any, **kwargs: Any) -> list[Message]:
        if messages:
            cache.set(self.key, messages, KEPT_SECONDS)
        elif self.has_stored:
            cache.delete(self.key)
        return []
