import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from support.database import release_database

T = TypeVar("T")


def call_within(seconds: float, call: Callable[[], T]) -> T:
    """Raises TimeoutError if the call is late. Socket timeouts never stop an answer that trickles in."""
    release_database()
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([future], seconds).done:
        raise TimeoutError(f"No answer within {seconds:.0f} s.")
    return future.result()
