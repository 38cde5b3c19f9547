"""The turns that Proofdesk and LangGraph both take, and the meters that both are read by."""

import json
import os
import time
from unittest import mock

import psycopg

from . import prose

WARM_UP, NEW_TICKETS = 10, 200
CONVERSATIONS, LENGTH = 15, 20
ARTICLES = [prose.article(number) for number in range(5)]  # what retrieval finds


def diagnosis(*, is_reply):
    return prose.diagnosis(ARTICLES[0]["key"], ARTICLES[0]["body"], is_reply=is_reply)


def run(write):
    """`write(conversation, text)` takes a customer's message, and returns the turn that answers it."""
    sizes = []

    def take(conversations, turns):
        figures = [_measure(write(each, prose.message((each, n)))) for n in turns for each in conversations]
        sizes.append(_stored_bytes())
        return figures

    take(range(WARM_UP), range(2))
    first = take(range(1000, 1000 + NEW_TICKETS), [0])
    long_ones = range(2000, 2000 + CONVERSATIONS)
    early, late = take(long_ones, range(LENGTH // 2)), take(long_ones, range(LENGTH // 2, LENGTH))
    report = {
        "first": first,
        "reply": early[CONVERSATIONS:] + late,
        "bytes": {
            "first": (sizes[1] - sizes[0]) / len(first),
            "early": (sizes[2] - sizes[1]) / len(early),
            "late": (sizes[3] - sizes[2]) / len(late),
        },
    }
    print(json.dumps(report))


def _measure(turn):
    """Counted in the driver, which both use. The pool's empty ping is no statement."""
    statements = 0
    execute, executemany = psycopg.Cursor.execute, psycopg.Cursor.executemany

    def one(cursor, query, *arguments, **options):
        nonlocal statements
        statements += bool(query)
        return execute(cursor, query, *arguments, **options)

    def many(cursor, query, rows, **options):
        nonlocal statements
        statements += len(rows := list(rows))
        return executemany(cursor, query, rows, **options)

    with mock.patch.multiple(psycopg.Cursor, execute=one, executemany=many):
        started, cpu_before = time.perf_counter(), time.process_time()
        turn()
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_before
    return {"ms": seconds * 1000, "cpu_ms": cpu * 1000, "statements": statements}


def _stored_bytes():
    """Of tables and their indexes, without dead rows."""
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as connection:
        used = "SELECT relid::regclass::text FROM pg_stat_user_tables WHERE pg_relation_size(relid) > 0"
        tables = [name for (name,) in connection.execute(used)]
        connection.execute(f"VACUUM (FULL, ANALYZE) {', '.join(tables)}")
        total = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return int(connection.execute(total).fetchone()[0])
