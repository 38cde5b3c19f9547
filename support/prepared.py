"""Queries that run on every page or turn. Django takes longer to write one than the database to answer it."""

from collections.abc import Callable
from copy import copy
from inspect import signature
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, Field, QuerySet
from django.db.models.sql.compiler import SQLCompiler
from django.utils.functional import cached_property

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class prepared(Generic[Arguments, Row]):
    """Decorates a function that returns a queryset, so that its SQL is written once. A call gives the rows.

    The function runs once, with a placeholder for each argument. So it may only compare fields with its
    arguments (ids, text or times), and whatever else it reads, such as the clock, stays as it was then.
    It leans on how a queryset uses its compiler, so check it when Django's version changes.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self._build, self._signature = build, signature(build)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        given, connection = self._signature.bind(*args, **kwargs).arguments, connections[DEFAULT_DB_ALIAS]
        queryset, compiler, sql, params = self._written
        values = [each.fill(given, connection) if isinstance(each, _Placeholder) else each for each in params]
        # Copies, since other threads share the originals. Django runs them and builds the rows as usual.
        query, compiler = copy(queryset.query), copy(compiler)
        vars(compiler).update(connection=connection, as_sql=lambda: (sql, values))
        vars(query).update(get_compiler=lambda *_, **__: compiler)
        rows = QuerySet[Any, Row](queryset.model)
        vars(rows).update(vars(queryset), _query=query)
        return list(rows)

    def first(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row | None:
        return next(iter(self(*args, **kwargs)), None)

    @cached_property
    def _written(self) -> tuple[QuerySet[Any, Row], SQLCompiler, str, Any]:
        build: Callable[..., QuerySet[Any, Row]] = self._build
        queryset = build(**{name: _Placeholder(name) for name in self._signature.parameters})
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        return queryset, compiler, sql, params


class _Placeholder(Expression):
    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def fill(self, given: dict[str, Any], connection: Any) -> Any:
        value = given[self.name]
        if isinstance(value, int) and abs(value) > BigIntegerField.MAX_BIGINT:
            return None  # an id from an address, which matches nothing and which SQLite would refuse
        return connection.ops.adapt_unknown_value(value)
