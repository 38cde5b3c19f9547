import pytest

from tests.factories import TicketFactory
from tickets import access, actions, search


@pytest.fixture
def found(ticket, staff):
    TicketFactory(subject="An EXPIRED token", body="Port 80 is shut.")
    actions.reply(ticket=ticket, actor=staff, body="The EXPORT is 100% done. 请重新启动同步")
    return lambda text: list(search.matching(access.visible_tickets(staff), text, user=staff))


@pytest.mark.parametrize("text", ["export", "EXPORT", "syncing files", "grey export", "启动", "%"])
def test_search_finds_words_in_any_order_in_subject_and_replies(found, ticket, text):
    assert found(text) == [ticket]


def test_search_finds_a_number_or_a_requester(found, ticket):
    assert found(f"#{ticket.pk}") == found(ticket.requester.email.upper()) == [ticket]


@pytest.mark.parametrize("text", ["export token", "_", "9" * 30, "x" * 60_000], ids=lambda text: text[:12])
def test_search_needs_every_word_as_it_is_written(found, text):
    assert found(text) == []
