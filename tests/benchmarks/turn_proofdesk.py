"""A diagnosis turn through the real runner, with a retrieval and a model that answer at once."""

from datetime import timedelta
from unittest import mock

import django

from . import turn_trial


def main():
    django.setup()
    from django.db import connection

    from agents.diagnosis.schema import Proposal
    from agents.models import Session
    from agents.reasoners.base import Answer
    from agents.runner import run_turn
    from knowledge.models import Article
    from knowledge.ranking import Ranker
    from knowledge.vectors import document_of
    from support.database import release_database
    from support.models import Product, User
    from tickets import actions
    from tickets.models import Channel, Message, Party

    product = Product.objects.create(slug="sync", name="Sync")
    articles = [Article.objects.create(product=product, **fields) for fields in turn_trial.ARTICLES]
    hits = Ranker([document_of(each) for each in articles]).rank("", keep=[each.key for each in articles])
    answers = {each: Proposal.model_validate(turn_trial.diagnosis(is_reply=each)) for each in (False, True)}
    tickets, written = {}, []

    class Model:
        model = "scripted"

        def answer(self, brief, *, seconds):
            release_database()  # as a real call does
            return Answer(answers[brief.is_reply], self.model)

    def write(conversation, text):
        if ticket := tickets.get(conversation):
            actions.write_as_customer(ticket=ticket, actor=ticket.requester, body=text, channel=Channel.API)
        else:
            customer = User.objects.for_email(f"customer{conversation}@example.com")
            ticket = tickets[conversation] = actions.open_ticket(
                actor=customer, product=product, subject=text[:40], body=text, channel=Channel.API
            )
        written.append(text)
        session_id = Session.objects.get(ticket=ticket).pk
        connection.close()  # a worker's task starts with none
        return lambda: run_turn(session_id)

    with (
        mock.patch("agents.diagnosis.actions.QUIET_PERIOD", timedelta(0)),
        mock.patch("agents.runner.search.retrieve", lambda **_: hits),
        mock.patch("agents.runner.turn.get_reasoner", lambda _: Model()),
    ):
        turn_trial.run(write)
    assert Message.objects.filter(author_role=Party.AI).count() == len(written), "A turn gave no answer."


if __name__ == "__main__":
    main()
