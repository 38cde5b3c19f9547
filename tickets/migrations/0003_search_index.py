"""The full-text index over search entries, and the entries of tickets that were there before it."""

from itertools import chain, islice
from typing import Any

from django.db import migrations

from tickets import terms

ADD = "INSERT INTO tickets_search_fts (rowid, terms) VALUES (new.id, new.terms);"
REMOVE = "INSERT INTO tickets_search_fts (tickets_search_fts, rowid, terms) VALUES ('delete', old.id, old.terms);"

CREATE = {
    "postgresql": [
        "CREATE INDEX tickets_search_gin ON tickets_searchentry USING gin (terms)",
        # With the default sample, a rare word looks common enough to be found by reading tickets in order.
        "ALTER TABLE tickets_searchentry ALTER terms SET STATISTICS 1000",
    ],
    "sqlite": [
        # The ascii tokenizer leaves other scripts alone, so with these characters it splits at spaces only.
        """CREATE VIRTUAL TABLE tickets_search_fts USING fts5 (
            terms, content=tickets_searchentry, content_rowid=id, detail=none, columnsize=0,
            tokenize="ascii tokenchars '#.@+-_'"
        )""",
        f"CREATE TRIGGER tickets_search_insert AFTER INSERT ON tickets_searchentry BEGIN {ADD} END",
        f"CREATE TRIGGER tickets_search_delete AFTER DELETE ON tickets_searchentry BEGIN {REMOVE} END",
        f"CREATE TRIGGER tickets_search_update AFTER UPDATE ON tickets_searchentry BEGIN {REMOVE} {ADD} END",
    ],
}
DROP = {
    "postgresql": ["DROP INDEX tickets_search_gin"],
    "sqlite": [
        *(f"DROP TRIGGER tickets_search_{name}" for name in ("insert", "delete", "update")),
        "DROP TABLE tickets_search_fts",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)
    Entry = apps.get_model("tickets", "SearchEntry")
    subjects = (
        Entry(ticket=ticket, terms=terms.to_store(f"#{ticket.pk} {ticket.subject}"))
        for ticket in apps.get_model("tickets", "Ticket").objects.iterator()
    )
    messages = (
        Entry(
            ticket_id=message.ticket_id,
            message=message,
            internal=message.internal,
            terms=terms.to_store(f"{message.body}\n{message.quoted}"),
        )
        for message in apps.get_model("tickets", "Message").objects.iterator()
    )
    entries = chain(subjects, messages)
    while batch := list(islice(entries, 500)):
        Entry.objects.bulk_create(batch)


def drop(apps: Any, editor: Any) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)
    apps.get_model("tickets", "SearchEntry").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("tickets", "0002_search_entries")]

    operations = [migrations.RunPython(create, drop)]
