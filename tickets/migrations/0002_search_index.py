"""The full-text index over search entries."""

from typing import Any

from django.db import migrations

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


def drop(apps: Any, editor: Any) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("tickets", "0001_initial")]

    operations = [migrations.RunPython(create, drop)]
