"""The search index. Its migration adds a GIN index on PostgreSQL, and an FTS5 table on SQLite."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.db.models import Q

from tickets import terms

FTS_TABLE = "tickets_search_fts"
Row = TypeVar("Row", bound="Searched")


class TermsField(models.TextField):
    """Terms with spaces between them, which is also how a tsvector is written."""

    def db_type(self, connection: Any) -> str:
        return "tsvector" if connection.vendor == "postgresql" else "text"


@TermsField.register_lookup
class HasAll(models.Lookup):
    """Takes the terms of `terms.to_find`, which hold no quote or backslash."""

    lookup_name = "has_all"
    prepare_rhs = False

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[str]]:
        column, _ = self.process_lhs(compiler, connection)
        query = " & ".join(f"'{term}'{':*' * terms.is_prefix(term)}" for term in self.rhs)
        return f"{column} @@ %s::tsquery", [query]

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[str]]:
        column, _ = self.process_lhs(compiler, connection)
        table = column.rpartition(".")[0]
        query = " AND ".join(f'"{term}"{"*" * terms.is_prefix(term)}' for term in self.rhs)
        return f"{table}.id IN (SELECT rowid FROM {FTS_TABLE}(%s))", [query]


class SearchEntry(models.Model):
    """The terms of one message, file name or tag, or else of a ticket's number, subject and customer.

    SQLite drops a table's triggers when a migration remakes it, so they are on this table, which no other
    change touches. A migration that does alter it must create them again.
    """

    ticket = models.ForeignKey("Ticket", on_delete=models.CASCADE, related_name="+")
    message = models.OneToOneField("Message", on_delete=models.CASCADE, null=True, related_name="+")
    attachment = models.ForeignKey(
        "Attachment", on_delete=models.CASCADE, null=True, related_name="+", db_index=False
    )
    tag = models.ForeignKey("Tag", on_delete=models.CASCADE, null=True, related_name="+", db_index=False)
    internal = models.BooleanField(default=False)
    terms = TermsField()

    class Meta:
        verbose_name_plural = "search entries"
        # Partial, since most entries are of messages.
        indexes = [
            models.Index(
                fields=[source], condition=Q(**{f"{source}__isnull": False}), name=f"search_{source}"
            )
            for source in ("attachment", "tag")
        ]

    def __str__(self) -> str:
        return f"Search entry {self.pk}"


class SearchedQuerySet(models.QuerySet[Row]):
    def bulk_create(self, objs: Iterable[Row], *args: Any, **kwargs: Any) -> list[Row]:
        with transaction.atomic(savepoint=False):
            rows = super().bulk_create(objs, *args, **kwargs)
            SearchEntry.objects.bulk_create(row.search_entry() for row in rows)
        return rows


class Searched(models.Model):
    """A row of this model is indexed in the transaction that saves it."""

    searched_fields: set[str]

    objects = SearchedQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **kwargs: Any) -> None:
        is_new, fields = self._state.adding, kwargs.get("update_fields")
        with transaction.atomic(savepoint=False):
            super().save(**kwargs)
            if fields is None or self.searched_fields.intersection(fields):
                entry = self.search_entry()
                if not is_new:
                    SearchEntry.objects.filter(
                        ticket=entry.ticket_id,
                        message=entry.message_id,
                        attachment=entry.attachment_id,
                        tag=entry.tag_id,
                    ).delete()
                entry.save()

    def search_entry(self) -> SearchEntry:
        raise NotImplementedError


def purge_deleted_terms() -> None:
    """FTS5 only marks terms as deleted, and keeps them readable until it next merges its segments."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {FTS_TABLE}({FTS_TABLE}) VALUES ('optimize')")
