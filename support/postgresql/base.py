"""Django's PostgreSQL backend, with its own check of the pool's connections, and safe behind PgBouncer.

The pool's check asks the server each time, and pauses longer after each dead connection that it finds.
After a restart, eight of them outlast its timeout.
"""

import select
import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus

TRUSTED_SECONDS = 1  # a turn takes a connection several times in a row


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        pool: Any = self.pool
        connection: psycopg.Connection = super().get_new_connection(conn_params)
        if pool and not _is_alive(connection):
            pool.putconn(connection)
            pool.check()  # replaces the others that died with it
            connection = super().get_new_connection(conn_params)
        return connection

    def chunked_cursor(self) -> Any:
        """Outside a transaction, PgBouncer may send a server-side cursor's next fetch elsewhere."""
        self.ensure_connection()
        if self.get_autocommit() and self.connection.info.transaction_status == TransactionStatus.IDLE:
            return self.cursor()
        return super().chunked_cursor()


def _is_alive(connection: psycopg.Connection) -> bool:
    # A server that hangs up leaves something to read. A network that loses the line leaves nothing.
    readable = select.poll()
    readable.register(connection.fileno(), select.POLLIN)
    if readable.poll(0) or time.monotonic() > vars(connection).get("trusted_until", 0):
        try:
            connection.execute("")
        except psycopg.OperationalError:
            return False
        vars(connection)["trusted_until"] = time.monotonic() + TRUSTED_SECONDS
    return True
