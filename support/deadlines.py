import queue
import threading
from collections.abc import Callable
from typing import TypeVar

from support.database import release_database

T = TypeVar("T")


def call_within(seconds: float, call: Callable[[], T]) -> T:
    """The call's result, or TimeoutError. Socket timeouts alone never stop an answer that trickles in."""
    release_database()
    outcome: queue.SimpleQueue[tuple[T] | Exception] = queue.SimpleQueue()

    def run() -> None:
        try:
            outcome.put((call(),))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        result = outcome.get(timeout=seconds)
    except queue.Empty:
        raise TimeoutError(f"No answer within {seconds:.0f} s.") from None
    if isinstance(result, Exception):
        raise result
    return result[0]
