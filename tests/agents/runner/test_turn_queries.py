"""What a turn costs the database, from its claim to its commit, apart from retrieval."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.runner import run_turn
from knowledge.models import Revision
from knowledge.retrieval import warm_up
from tests.agents.driving import proposal, reply, said_by_ai, session_of, work, write

MOST_STATEMENTS = 22
TO_CHANGE_PRIORITY = 3


def statements_of_a_turn(ticket):
    session_id, answers = session_of(ticket).pk, len(said_by_ai(ticket))
    warm_up(ticket.product)
    with CaptureQueriesContext(connection) as queries:
        run_turn(session_id)
    assert len(said_by_ai(ticket)) == answers + 1
    left_out = ("SAVEPOINT", Revision._meta.db_table)  # a search's one check that its index is fresh
    return [query["sql"] for query in queries if not any(each in query["sql"] for each in left_out)]


@pytest.mark.parametrize("answer", [{}, {"confidence": 0.5}, {"severity": "high"}], ids=str)
def test_a_first_turn(claude, ticket, answer):
    claude.script(proposal(**answer))
    extra = TO_CHANGE_PRIORITY if "severity" in answer else 0
    assert len(statements_of_a_turn(ticket)) <= MOST_STATEMENTS + extra


@pytest.mark.parametrize("reading", ["question", "not_helped"])
def test_a_reply_however_long_the_conversation(claude, ticket, reading):
    claude.otherwise = proposal(reading="question")
    work()
    for _ in range(3):
        reply(ticket, "Where is the menu?")
    claude.script(proposal(reading=reading, reply="Open the tray menu first."))
    write(ticket, "I see no Resume.")
    assert len(statements_of_a_turn(ticket)) <= MOST_STATEMENTS
