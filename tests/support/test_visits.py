import pytest

from tests import widget
from tests.factories import ProductFactory
from tickets.models import Channel, Ticket

pytestmark = pytest.mark.django_db


@pytest.fixture
def product():
    return widget.switch_on(ProductFactory())


def test_a_signed_customer_opens_a_confirmed_ticket_with_no_cookie(product):
    frame = widget.customer(product, "Casey@Example.com", name="Casey")

    page = frame.post("/tickets/new/", {"product": product.pk, "subject": "Hi", "body": "Help"}, follow=True)

    ticket = Ticket.objects.get()
    assert (ticket.requester.email, ticket.requester.name) == ("casey@example.com", "Casey")
    assert (ticket.channel, ticket.identity_confirmed) == (Channel.WIDGET, True)
    assert page.status_code == 200
    assert not frame.cookies
    assert widget.stranger(product).get("/").status_code == 200
