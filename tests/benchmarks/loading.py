"""Fills a Django project's tables by SQL. It runs in the peer's environment too, so it needs only Django."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.utils import timezone


def rows(model, source, **columns):
    """Statements that fill a table from `source`, with its indexes built afterwards, as a restore would.

    Each column is an SQL expression. The others get their fields' defaults.
    """
    table, defaults = model._meta.db_table, []
    for field in model._meta.concrete_fields:
        is_filled_anyway = field.primary_key or field.null or field.has_db_default()
        if field.column not in columns and not is_filled_anyway:
            is_stamp = getattr(field, "auto_now_add", False) or getattr(field, "auto_now", False)
            default = timezone.now() if is_stamp else field.get_default()
            defaults.append((field.column, field.get_db_prep_save(default, connection)))
    columns |= {name: connection.ops.compose_sql("%s", [value]) for name, value in defaults}
    names = ", ".join(map(connection.ops.quote_name, columns))
    indexes = _ask(f"""
        SELECT indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index
        WHERE indrelid = '{table}'::regclass AND NOT indisunique
    """)
    return [
        *(f"DROP INDEX {name}" for name, _ in indexes),
        f"INSERT INTO {table} ({names}) SELECT {', '.join(columns.values())} FROM {source}",
        *(definition for _, definition in indexes),
        *(
            [f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"]
            if "id" in columns
            else []
        ),
    ]


def load(*tables):
    """Two tables at a time. Foreign keys are set aside meanwhile, and hold again for later writes."""
    keys = _ask("""
        SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
    """)
    _run(f'ALTER TABLE {table} DROP CONSTRAINT "{name}"' for table, name, _ in keys)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_run, tables))
    _run(f'ALTER TABLE {table} ADD CONSTRAINT "{name}" {rule} NOT VALID' for table, name, rule in keys)
    # As autovacuum would have. Last, since it can mark no page as all-visible while another table loads.
    _run(["VACUUM (ANALYZE, FREEZE)"])


def _ask(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchall()


def _run(statements):
    with connection.cursor() as cursor:
        cursor.execute("SET maintenance_work_mem = '512MB'; SET synchronous_commit = off; SET jit = off")
        for statement in statements:
            cursor.execute(statement)
    connection.close()
