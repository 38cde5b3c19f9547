"""What a turn costs the database, from its claim to its commit."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.runner import run_turn
from knowledge.models import Revision
from knowledge.retrieval import warm_up
from tests.agents.driving import proposal, reply, said_by_ai, session_of, work, write

MOST_STATEMENTS = 25


def statements_of_a_turn(ticket):
    session_id, answers = session_of(ticket).pk, len(said_by_ai(ticket))
    warm_up(ticket.product)
    with CaptureQueriesContext(connection) as queries:
        run_turn(session_id)
    statements = [query["sql"] for query in queries if "SAVEPOINT" not in query["sql"]]
    assert len(said_by_ai(ticket)) == answers + 1
    return statements


@pytest.mark.parametrize("confidence", [0.9, 0.5], ids=["solution", "question"])
def test_a_first_turn(claude, ticket, confidence):
    claude.script(proposal(confidence=confidence))
    assert len(statements_of_a_turn(ticket)) <= MOST_STATEMENTS


@pytest.mark.parametrize("reading", ["question", "not_helped"])
def test_a_reply_however_long_the_conversation(claude, ticket, reading):
    claude.otherwise = proposal(reading="question")
    work()
    for _ in range(3):
        reply(ticket, "Where is the menu?")
    claude.script(proposal(reading=reading, reply="Open the tray menu first."))
    write(ticket, "I see no Resume.")
    statements = statements_of_a_turn(ticket)
    searches = [each for each in statements if Revision._meta.db_table in each]
    assert len(searches) == 2
    assert len(statements) - len(searches) <= MOST_STATEMENTS
