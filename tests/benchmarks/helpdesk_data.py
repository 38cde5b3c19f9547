"""Loads the corpus into django-helpdesk, in its own environment."""

import json
import sys

import django
from django.core.management import call_command
from django.db import connection

from . import corpus
from .loading import load, rows


def tables():
    from helpdesk.models import FollowUp, Queue, Ticket

    yield rows(
        FollowUp,
        "said",
        ticket_id="id",
        date="written",
        title="'Comment'",
        comment="body",
        public="turn % 10 <> 9",
        user_id="CASE WHEN NOT is_customers THEN coalesce(assignee, 1) END",
    )
    # Its search reads a ticket's description, and none of its follow-ups.
    yield rows(
        Ticket,
        "said JOIN (SELECT n, subject FROM texts) subjects ON n = text WHERE turn = 0",
        id="id",
        title="subject",
        description="body",
        queue_id="product",
        submitter_email="'person' || customer || '@example.com'",
        assigned_to_id="assignee",
        status=f"""CASE status WHEN 'resolved' THEN {Ticket.RESOLVED_STATUS}
            WHEN 'closed' THEN {Ticket.CLOSED_STATUS} ELSE {Ticket.OPEN_STATUS} END""",
        priority="5 - priority",
        created="opened",
        modified="opened",
    )
    yield rows(
        Queue,
        f"generate_series(1, {corpus.PRODUCTS}) id",
        id="id",
        title="'Product ' || id",
        slug="'p' || id",
    )


if __name__ == "__main__":
    django.setup()
    from django.contrib.auth.models import User

    size = int(sys.argv[1])
    call_command("migrate", verbosity=0)
    for number in range(1, corpus.STAFF + 1):
        User.objects.create(username=f"person{number}", email=f"person{number}@example.com", is_staff=True)
    with connection.cursor() as cursor:
        corpus.stage(cursor, size)
    load(*tables())
    print(json.dumps(size))
