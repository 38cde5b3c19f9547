"""Django's PostgreSQL backend, for a pool that gets over a restart at once."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        # The pool's own check pauses longer after each dead connection, and eight outlast its timeout.
        pool: Any = self.pool
        connection: psycopg.Connection = super().get_new_connection(conn_params)
        if pool:
            try:
                pool.check_connection(connection)
            except psycopg.OperationalError:
                pool.putconn(connection)
                pool.check()  # replaces the others that died with it
                connection = super().get_new_connection(conn_params)
        return connection
