from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


def release_database() -> None:
    """Give the pooled connection back before a slow call; the next query takes another."""
    if not connection.in_atomic_block:
        connection.close()


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads all rows as of one moment. It avoids atomic(), which on SQLite would lock writers out."""
    if connection.in_atomic_block:
        yield
        return
    mode = "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
