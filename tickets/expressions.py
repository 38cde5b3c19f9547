"""Subqueries that let a page read in one statement what would take several."""

from typing import Any

from django.db.models import Func, IntegerField, Subquery, TextField


class RowCount(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


class NameListField(TextField):
    def from_db_value(self, names: str | None, expression: Any, connection: Any) -> list[str]:
        return sorted(names.split(",")) if names else []


class Names(Func):
    """A subquery's `name` column as a sorted list. Unlike a prefetch, it costs no query of its own."""

    template = "(SELECT %(function)s(name, ',') FROM %(expressions)s named)"
    output_field = NameListField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT")
