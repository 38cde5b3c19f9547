from datetime import timedelta
from decimal import Decimal

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction
from django.db.models import Exists, F, FilteredRelation, OuterRef, Q, Subquery
from django.db.models.functions import JSONObject
from django.utils import timezone

from policies.models import ModelPrice
from support.models import Product, User
from support.prepared import prepared, with_related
from tests.agents.driving import work
from tests.factories import ProductFactory, TicketFactory, UserFactory
from tests.guards.world import World
from tests.threads import at_once
from tickets import actions
from tickets.expressions import Names
from tickets.models import Message, OutgoingMail, Tag, Ticket


def test_it_is_written_once_and_gives_fresh_rows_for_each_call(db, django_assert_num_queries):
    built, ticket, other = [], TicketFactory(), TicketFactory(subject="100% 'odd' %s")

    @prepared
    def about(subject, since):
        built.append(subject)
        return with_related(Ticket.objects.filter(subject=subject, created_at__gte=since), "product")

    past, future = ticket.created_at, timezone.now() + timedelta(seconds=1)
    with django_assert_num_queries(3):
        assert about.first(ticket.subject, past).product.pk == ticket.product_id
        assert about(other.subject, past) == [other]
        assert about.first(other.subject, future) is None
    Product.objects.update(name="Renamed")
    assert (about.first(ticket.subject, past).product.name, len(built)) == ("Renamed", 1)


def test_each_value_of_a_keyword_argument_has_sql_of_its_own(db):
    built, product = [], ProductFactory()

    @prepared
    def column(pk, *, name):
        built.append(name)
        return Product.objects.filter(pk=pk).values_list(name, flat=True)

    for _ in range(2):
        assert column(product.pk, name="slug") == [product.slug]
        assert column(product.pk, name="name") == [product.name]
    assert built == ["slug", "name"]


def test_a_first_call_that_fails_or_finds_nothing_spoils_no_later_one(db):
    product = ProductFactory()
    by_id = prepared(lambda pk: Product.objects.filter(pk=pk))

    def fail(*args):
        raise DatabaseError

    with connection.execute_wrapper(fail), pytest.raises(DatabaseError):
        by_id(product.pk)
    with connection.execute_wrapper(lambda execute, *args: execute(*args)):
        assert by_id(0) == []
    assert by_id(product.pk) == [product]


def test_a_decimal_has_the_places_of_its_field(db):
    prices = {f.name: Decimal("0.3") for f in ModelPrice._meta.fields if hasattr(f, "decimal_places")}
    ModelPrice.objects.create(model="some", **prices)
    row = prepared(lambda: ModelPrice.objects.filter(model="some")).first()
    assert {str(getattr(row, name)) for name in prices} == {"0.3000"}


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


def test_annotations_have_the_types_that_django_gives_them(db):
    ticket = TicketFactory()
    messages = Message.objects.filter(ticket=OuterRef("pk"))
    added = {
        "written_at": Subquery(messages.values("created_at")[:1]),
        "never": Subquery(messages.filter(internal=True).values("created_at")[:1]),
        "has_messages": Exists(messages),
        "facts": JSONObject(name=F("product__name")),
        "tag_names": Names(Tag.objects.filter(ticket=OuterRef("pk")).values("name")),
    }
    annotated = prepared(lambda pk: Ticket.objects.filter(pk=pk).annotate(**added))
    plain = Ticket.objects.annotate(**added).get()

    for row in (annotated.first(ticket.pk), annotated.first(ticket.pk)):
        assert [repr(getattr(row, name)) for name in added] == [repr(getattr(plain, name)) for name in added]


def test_related_rows_and_their_absence_cost_no_query(db, django_assert_num_queries):
    ticket, staff = TicketFactory(), UserFactory(role="staff")
    answer = actions.reply(ticket=ticket, actor=staff, body="Hello")
    OutgoingMail.objects.filter(message=answer).update(error="Refused")

    @prepared
    def thread(ticket_id):
        failed = FilteredRelation("mail", condition=~Q(mail__error=""))
        messages = Message.objects.filter(ticket=ticket_id).annotate(failed=failed).order_by("id")
        return with_related(messages, "author", "ticket__category", "ticket__rating", "mail", "failed")

    for _ in range(2):
        with django_assert_num_queries(1):
            first, *_, last = thread(ticket.pk)
            assert (first.author.pk, last.author, last) == (ticket.requester_id, staff, answer)
            assert (last.mail.message, last.failed.error) == (answer, "Refused")
            assert (first.ticket, first.ticket.category) == (ticket, None)
            assert not any([hasattr(first, "mail"), hasattr(first, "failed"), hasattr(last.ticket, "rating")])


def test_a_deferred_field_is_read_when_it_is_asked_for(db):
    ticket = TicketFactory()
    row = prepared(lambda: Ticket.objects.defer("subject")).first()
    assert (row.get_deferred_fields(), row.subject) == ({"subject"}, ticket.subject)


@pytest.mark.django_db(transaction=True)
def test_it_keeps_the_lock_of_select_for_update(django_assert_num_queries):
    product = ProductFactory()
    locked = prepared(lambda pk: Product.objects.select_for_update(no_key=True).filter(pk=pk))
    with transaction.atomic(), django_assert_num_queries(2) as queries:
        assert locked(product.pk) == locked(product.pk) == [product]
    locks = {query["sql"].endswith("FOR NO KEY UPDATE") for query in queries}
    assert locks == {connection.features.has_select_for_update}
    if connection.features.has_select_for_update:
        with pytest.raises(transaction.TransactionManagementError):
            locked(product.pk)


@pytest.mark.django_db(transaction=True)
def test_the_first_call_may_be_the_first_use_of_a_connection():
    """On SQLite, Django makes queries of its own to learn whether a new connection supports JSON."""
    product = ProductFactory()
    as_json = prepared(lambda: Product.objects.values_list(JSONObject(name="name"), flat=True))
    assert at_once(lambda: as_json() + as_json()) == [[{"name": product.name}] * 2]


def test_select_related_is_refused(db):
    with pytest.raises(TypeError, match="with_related"):
        prepared(lambda: Ticket.objects.select_related("product"))()


def test_every_model_reads_as_it_does_from_a_queryset(db, claude, service, monkeypatch):
    """This fails for a new kind of field whose values need converting."""
    monkeypatch.setattr("agents.api.waiting.pause", lambda seconds: work())
    World(claude, service)

    def values(rows):
        return [[repr(getattr(row, field.attname)) for field in row._meta.concrete_fields] for row in rows]

    for model in apps.get_models():
        rows = model._base_manager.order_by("pk")
        if len(model._meta.concrete_fields) > 1:  # One column would be read as values.
            assert values(prepared(rows.all)()) == values(rows), model
