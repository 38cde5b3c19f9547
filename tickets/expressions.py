"""Subqueries that let a page read in one statement what would take several."""

from collections.abc import Callable
from typing import Any

from django.db.models import Func, IntegerField, Subquery, TextField


class RowCount(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


class Names(Func):
    """A subquery's `name` column as a sorted list. Unlike a prefetch, it costs no query of its own."""

    template = "(SELECT %(function)s(name, ',') FROM %(expressions)s named)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT")

    def get_db_converters(self, connection: Any) -> list[Callable[..., Any]]:
        return [lambda names, *_: sorted(names.split(",")) if names else []]
