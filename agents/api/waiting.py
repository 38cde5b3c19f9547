"""A request that waits for the worker takes up a web thread, so only so many may wait at once."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agents.chats import actions as chats
from agents.models import Chat
from support import limits
from support.database import release_database
from support.errors import Busy
from support.models import User

ONE_SHOT_SECONDS = 75  # One model call may take 60 seconds.
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 0.5

_lock = threading.Lock()
_waiting: Counter[int] = Counter()  # This counts this process's requests, by user.


@contextmanager
def slot(user: User) -> Iterator[None]:
    with _lock:
        if _waiting[user.pk] >= limits.WAITING_REQUESTS_A_USER:
            raise Busy(f"You already have {limits.WAITING_REQUESTS_A_USER} requests waiting for the AI.")
        if _waiting.total() >= limits.WAITING_REQUESTS:
            raise Busy("Too many requests are waiting for the AI.")
        _waiting[user.pk] += 1
    try:
        yield
    finally:
        with _lock:
            _waiting[user.pk] -= 1
            if not _waiting[user.pk]:
                del _waiting[user.pk]


def pause(seconds: float) -> None:
    release_database()
    time.sleep(seconds)


def polls(chat: Chat, *, seconds: float) -> Iterator[None]:
    """Reloads the chat and yields, again and again, until its turn ends or the time is up."""
    deadline, delay = time.monotonic() + seconds, FIRST_PAUSE
    while chat.is_working:
        if time.monotonic() < deadline:
            pause(delay)
            delay = min(delay * 1.3, LONGEST_PAUSE)
            chat.refresh_from_db()
        elif chat.is_conversation:
            return
        else:
            chats.abort(chat=chat, actor=chat.customer)  # It keeps its fallback result.
        yield


def run_to_end(start: Callable[..., Chat], actor: User, **given: Any) -> Chat:
    """Starts a single question only if there is room to wait for it."""
    with slot(actor):
        chat = start(actor=actor, **given)
        for _ in polls(chat, seconds=ONE_SHOT_SECONDS):
            pass
    return chat
