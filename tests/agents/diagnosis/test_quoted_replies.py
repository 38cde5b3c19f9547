"""A customer who answers inside our quoted mail has not said what they quote."""

from tests.agents.driving import reply, session_of, work


def test_our_own_quoted_offer_of_a_person_is_no_request(settings, ticket):
    settings.REASONER = "local"
    work()
    reply(ticket, "> If not, you can talk to a person.\n\nWhere is the tray menu?")

    ticket.refresh_from_db()
    assert session_of(ticket).diagnoses.count() == 2
    assert ticket.handoff_reason != "human_requested"
