"""Keeps the SQL of a frequent query, since Django takes longer to write it than the database to answer it."""

from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, ParamSpec, TypeVar

from django.core.exceptions import FieldDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models import F, Model, QuerySet, Value

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Rows = TypeVar("Rows", bound=QuerySet[Any])


class prepared(Generic[Arguments, Row]):
    """Decorates a function that returns a queryset. A call gives its models, or the values of its one column.

    The function runs once, with a placeholder for each positional argument. So it may only compare fields
    with those (ids, text or times), and whatever else it reads, such as the clock, stays as it was then.
    Keyword arguments are passed as they are. Each value gets SQL of its own, so they must have few.
    It must use `with_related` in place of `select_related`, and cannot prefetch or be a union.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self._build: Callable[..., QuerySet[Any, Row]] = build
        self._statements: dict[Hashable, tuple[str, Sequence[Any], Callable[[Any], Row]]] = {}

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        # Django refuses select_for_update outside a transaction only when it writes the SQL.
        key = (connection.in_atomic_block, *kwargs.items())
        with connection.cursor() as cursor:
            if key not in self._statements:
                return self._run_and_keep(key, args, kwargs)
            sql, params, read = self._statements[key]
            cursor.execute(sql, _fill(params, args))
            return [read(row) for row in cursor.fetchall()]

    def first(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row | None:
        return next(iter(self(*args, **kwargs)), None)

    def _run_and_keep(self, key: Hashable, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Row]:
        """Lets Django run the queryset, and takes the SQL and the rows from its cursor."""
        placeholders = [Value(_Placeholder(n), models.Field()) for n in range(len(args))]
        queryset = self._build(*placeholders, **kwargs)
        rows: list[Row] = []

        def keep(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> None:
            if queryset.model._meta.db_table not in sql:  # Django is testing what the database supports.
                execute(sql, params, many, context)
                return
            execute(sql, _fill(params, args), many, context)
            read = _row_reader(queryset, [column[0] for column in context["cursor"].description])
            rows.extend(map(read, context["cursor"].fetchall()))
            self._statements[key] = sql, params, read

        with connection.execute_wrapper(keep):
            list(queryset)
        return rows


def with_related(queryset: Rows, *paths: str) -> Rows:
    """The `select_related` of a prepared query. It names each joined column by its path: `product__name`."""
    columns = {}
    for path in paths:
        names = path.split("__")
        for joined in ("__".join(names[: n + 1]) for n in range(len(names))):
            for field in _model_at(queryset, joined)._meta.concrete_fields:
                columns[f"{joined}__{field.attname}"] = F(f"{joined}__{field.attname}")
    return queryset.select_related(None).annotate(**columns)


class _Placeholder(int):
    """The position of the argument whose value goes in this place."""


def _fill(params: Sequence[Any], args: Sequence[Any]) -> list[Any]:
    return [_to_database(args[each]) if isinstance(each, _Placeholder) else each for each in params]


def _to_database(value: Any) -> Any:
    if isinstance(value, datetime):
        return models.DateTimeField().get_db_prep_value(value, connection)
    if isinstance(value, int) and abs(value) > models.BigIntegerField.MAX_BIGINT:
        return None  # An id from a URL can be this large. It matches nothing, and SQLite would refuse it.
    return value


def _row_reader(queryset: QuerySet[Any], columns: list[str]) -> Callable[[Any], Any]:
    if len(set(columns)) < len(columns):
        raise TypeError("A prepared query must use with_related in place of select_related.")
    converters = [(n, convert) for n, name in enumerate(columns) if (convert := _converter(queryset, name))]
    build = _ModelBuilder(queryset, columns).build if len(columns) > 1 else lambda values: values[0]

    def read(row: Sequence[Any]) -> Any:
        values = list(row)
        for n, convert in converters:
            values[n] = convert(values[n])
        return build(values)

    return read


def _converter(queryset: QuerySet[Any], column: str) -> Callable[[Any], Any] | None:
    """What turns the column's value into its field's type, unless the database's driver does so."""
    expression = _resolve(queryset, column)
    field = expression.output_field
    if hasattr(field, "from_db_value"):
        return lambda value: field.from_db_value(value, expression, connection)
    if connection.vendor != "sqlite":
        return None
    if isinstance(field, models.DateTimeField):
        return lambda value: value and field.to_python(value).replace(tzinfo=UTC)
    if isinstance(field, models.DecimalField):
        return lambda value: None if value is None else round(field.to_python(value), field.decimal_places)
    if isinstance(field, models.BooleanField | models.DateField | models.UUIDField):
        return lambda value: None if value is None else field.to_python(value)
    return None


class _ModelBuilder:
    """Builds the model at one path from a row, with its annotations and the models that are joined to it."""

    def __init__(self, queryset: QuerySet[Any], columns: list[str], path: str = "") -> None:
        self.model = _model_at(queryset, path)
        split = [column.rpartition("__") for column in columns]
        own = {name: n for n, (prefix, _, name) in enumerate(split) if prefix == path}
        self.fields = [field.attname for field in self.model._meta.concrete_fields if field.attname in own]
        self.places = [own[name] for name in self.fields]
        self.pk_place = own[self.model._meta.pk.attname]
        self.annotations = [(name, n) for name, n in own.items() if name not in self.fields]
        joins = {prefix: prefix.rpartition("__") for prefix, _, _ in split if prefix}
        self.joined = [
            (name, _ModelBuilder(queryset, columns, prefix))
            for prefix, (parent, _, name) in joins.items()
            if parent == path
        ]

    def build(self, values: list[Any]) -> Model:
        row = self.model.from_db(DEFAULT_DB_ALIAS, self.fields, [values[n] for n in self.places])
        for name, n in self.annotations:
            setattr(row, name, values[n])
        for name, builder in self.joined:
            if values[builder.pk_place] is not None:
                setattr(row, name, builder.build(values))
            else:
                # Without its key, Django caches that the row has no such relation and makes no query.
                pk, row.pk = row.pk, None
                getattr(row, name, None)
                row.pk = pk
        return row


def _model_at(queryset: QuerySet[Any], path: str) -> Any:
    model = queryset.model
    for name in filter(None, path.split("__")):
        try:
            model = model._meta.get_field(name).related_model
        except FieldDoesNotExist:  # The name is that of a FilteredRelation.
            model = _resolve(queryset, f"{name}__pk").output_field.model
    return model


def _resolve(queryset: QuerySet[Any], name: str) -> Any:
    """The expression that a field's or an annotation's name stands for in the queryset."""
    found = []

    class Reference(F):
        def resolve_expression(self, *args: Any, **kwargs: Any) -> Any:
            found.append(super().resolve_expression(*args, **kwargs))
            return found[0]

    queryset.alias(reference=Reference(name))
    return found[0]
