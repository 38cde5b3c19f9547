"""Lets hours pass in an instant. It moves the whole process's clock, so a desk must never use it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, tzinfo
from typing import Any
from unittest.mock import patch


@contextmanager
def movable_clock() -> Iterator[Callable[[timedelta], None]]:
    """Yields a function that moves `timezone.now()` forward, until the block ends."""

    class Moved(datetime):
        ahead = timedelta(0)

        @classmethod
        def now(cls, tz: tzinfo | None = None) -> Any:
            return datetime.now(tz) + cls.ahead

    def advance(time: timedelta) -> None:
        Moved.ahead += time

    # Fields hold `timezone.now` itself as their default, so it is the class behind it that is replaced.
    with patch("django.utils.timezone.datetime", Moved):
        yield advance
