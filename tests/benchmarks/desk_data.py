"""Loads the corpus into Proofdesk, with the events, AI sessions, mail and tags that such tickets leave."""

import json
import sys

import django
from django.db import connection

from . import corpus
from .loading import load, rows

SEARCHED_UP_TO = 100_000  # beyond it the search index would take minutes to build, and no row reads it
AUTHOR = "CASE WHEN is_customers THEN customer WHEN turn > 1 THEN coalesce(assignee, 1) END"
ROLE = "CASE WHEN is_customers THEN 'customer' WHEN turn > 1 THEN 'staff' ELSE 'ai' END"
IS_FINISHED = "status IN ('resolved', 'closed')"


def render_texts(cursor):
    """As saving a message would."""
    from support.markdown import render

    cursor.execute("SELECT n, reply FROM texts")
    rendered = [(n, render(reply)) for n, reply in cursor.fetchall()]
    cursor.execute("CREATE UNLOGGED TABLE rendered (n int PRIMARY KEY, reply text)")
    with cursor.copy("COPY rendered FROM STDIN") as copy:
        for row in rendered:
            copy.write_row(row)


def the_desk(size):
    from support.models import Product, User
    from tickets.models import Event, Message, OutgoingMail, Tag, Ticket

    yield rows(
        Message,
        "said JOIN rendered ON n = says",
        id="message",
        ticket_id="id",
        author_id=AUTHOR,
        author_role=ROLE,
        body="body",
        html="CASE WHEN is_customers THEN '' ELSE reply || rarity END",
        internal="turn % 10 = 9",
        created_at="written",
    )
    yield rows(
        Event,
        f"""(
            SELECT id, written, {AUTHOR} AS actor, {ROLE} AS role, CASE WHEN turn = 0 THEN 'opened'
                WHEN is_customers THEN 'customer_wrote'
                WHEN turn % 10 = 9 THEN 'noted' ELSE 'replied' END AS kind
            FROM turns
            UNION ALL SELECT id, opened + '130 s', NULL, 'ai', 'handed_off' FROM plan WHERE NOT with_ai
            UNION ALL SELECT id, opened + '140 s', assignee, 'staff', 'assigned' FROM plan WHERE assignee > 0
            UNION ALL SELECT id, opened + '1 h', coalesce(assignee, customer),
                CASE WHEN with_ai THEN 'customer' ELSE 'staff' END, status FROM plan WHERE {IS_FINISHED}
            ORDER BY 2
        ) events""",
        ticket_id="id",
        kind="kind",
        actor_id="actor",
        actor_role="role",
        created_at="written",
    )
    yield rows(
        Ticket,
        "plan JOIN texts ON n = text",
        id="id",
        product_id="product",
        requester_id="customer",
        identity_confirmed="true",
        channel="'portal'",
        subject="subject",
        status="status",
        handler="CASE WHEN with_ai THEN 'ai' ELSE 'human' END",
        priority="priority",
        assignee_id="assignee",
        handoff_reason="CASE WHEN with_ai THEN '' ELSE 'solutions_exhausted' END",
        awaits_approval="awaits_approval",
        resolved_by="CASE WHEN status <> 'resolved' THEN '' WHEN with_ai THEN 'customer' ELSE 'staff' END",
        created_at="opened",
        updated_at="opened + '1 h'",
    )
    yield rows(
        OutgoingMail,
        "turns WHERE NOT is_customers AND turn % 10 <> 9",
        recipient_id="customer",
        message_id="message",
        state="'sent'",
        due_at="written",
    )
    yield rows(Tag, "plan WHERE die(id, 12, 3) = 0", ticket_id="id", name="'topic-' || die(id, 13, 30)")
    yield rows(
        User,
        f"generate_series(1, {corpus.STAFF + size // 5}) id",
        id="id",
        email="'person' || id || '@example.com'",
        name="'Person ' || id",
        role=f"CASE WHEN id <= {corpus.STAFF} THEN 'staff' ELSE 'customer' END",
    )
    yield rows(
        Product,
        f"generate_series(1, {corpus.PRODUCTS}) id",
        id="id",
        name="'Product ' || id",
        slug="'p' || id",
    )


def the_ai():
    from agents.models import Diagnosis, Escalation, ModelCall, Problem, Session

    yield rows(
        Session,
        "plan",
        id="id",
        ticket_id="id",
        agent="'diagnosis'",
        trigger="'new_ticket'",
        status=f"""CASE WHEN NOT with_ai THEN 'escalated'
            WHEN {IS_FINISHED} THEN 'cancelled' ELSE 'asking' END""",
        started_at="opened",
        ended_at=f"CASE WHEN NOT with_ai OR {IS_FINISHED} THEN opened + '130 s' END",
        read_message_id="id * 3",
    )
    yield rows(
        Diagnosis,
        "plan JOIN texts ON n = text",
        session_id="id",
        problem_type="'Problem ' || n % 40",
        summary="subject",
        severity="'medium'",
        confidence="0.8",
        band="'high'",
        threshold_high="0.75",
        threshold_low="0.4",
        decision="'solve'",
        created_at="opened",
    )
    yield rows(
        Problem,
        "plan JOIN texts ON n = text",
        session_id="id",
        phase=f"""CASE WHEN NOT with_ai THEN 'handed_off'
            WHEN {IS_FINISHED} THEN 'confirmed' ELSE 'await_answer' END""",
        kind="CASE WHEN n % 2 = 0 THEN 'question' ELSE 'fault' END",
        summary="subject",
        problem_type="'Problem ' || n % 40",
        is_our_move="false",
    )
    yield rows(
        Escalation,
        "plan JOIN texts ON n = text WHERE NOT with_ai",
        session_id="id",
        reason="'solutions_exhausted'",
        summary="jsonb_build_object('problem', subject, 'advice', 'Try something else.')",
        created_at="opened",
    )
    yield rows(ModelCall, "plan", session_id="id", purpose="'diagnose'", seconds="5", created_at="opened")


def the_search_index(cursor):
    from tickets import terms
    from tickets.models import SearchEntry

    cursor.execute("SELECT * FROM texts")
    stored = [(number, *map(terms.to_store, texts)) for number, *texts in cursor.fetchall()]
    cursor.execute("CREATE UNLOGGED TABLE terms (n int, subject tsvector, question tsvector, reply tsvector)")
    with cursor.copy("COPY terms FROM STDIN") as copy:
        for row in stored:
            copy.write_row(row)
    return rows(
        SearchEntry,
        """(
            SELECT id, NULL AS message, false AS internal, subject || (id || ' #' || id)::tsvector AS terms
            FROM plan JOIN terms ON n = text
            UNION ALL SELECT id, message, turn % 10 = 9,
                CASE WHEN is_customers THEN question ELSE reply END || rarity::tsvector
            FROM turns JOIN terms ON n = says
            ORDER BY 1
        ) entries""",
        ticket_id="id",
        message_id="message",
        internal="internal",
        terms="terms",
    )


if __name__ == "__main__":
    django.setup()
    size = int(sys.argv[1])
    with connection.cursor() as cursor:
        corpus.stage(cursor, size)
        render_texts(cursor)
        searched = [the_search_index(cursor)] if size <= SEARCHED_UP_TO else []
    load(*searched, *the_desk(size), *the_ai())
    print(json.dumps(size))
