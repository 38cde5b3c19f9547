from datetime import timedelta

import pytest
from django.utils import timezone

from support.models import Product, User
from support.prepared import prepared
from tests.factories import ProductFactory, TicketFactory, UserFactory
from tests.threads import at_once
from tickets.models import Ticket


def test_it_is_written_once_and_gives_fresh_rows_for_each_call(db, django_assert_num_queries):
    built, ticket, other = [], TicketFactory(), TicketFactory(subject="100% 'odd' %s")

    @prepared
    def about(subject, since):
        built.append(subject)
        return Ticket.objects.filter(subject=subject, created_at__gte=since).select_related("product")

    past, future = ticket.created_at, timezone.now() + timedelta(seconds=1)
    with django_assert_num_queries(3):
        assert about.first(ticket.subject, past).product.pk == ticket.product_id
        assert about(since=past, subject=other.subject) == [other]
        assert about.first(other.subject, future) is None
    Product.objects.update(name="Renamed")
    assert (about.first(ticket.subject, past).product.name, len(built)) == ("Renamed", 1)


@pytest.mark.parametrize("missing", [None, 0, -(10**30), 10**30])
def test_an_id_that_no_row_can_have_matches_nothing(db, missing):
    ProductFactory()
    assert prepared(lambda pk: Product.objects.filter(pk=pk))(missing) == []


@pytest.mark.django_db(transaction=True)
def test_threads_share_it_and_never_each_other_s_arguments():
    users = UserFactory.create_batch(4)
    email_of = prepared(lambda pk: User.objects.filter(pk=pk).values_list("email", flat=True))

    found = at_once(*(lambda pk=user.pk: {email_of.first(pk) for _ in range(50)} for user in users))

    assert found == [{user.email} for user in users]
