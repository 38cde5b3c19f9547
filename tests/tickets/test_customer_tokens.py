from datetime import datetime, timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from support.models import ApiToken, User
from support.tasks import clear_sessions
from tests import widget
from tests.factories import TicketFactory, UserFactory

pytestmark = pytest.mark.django_db

ROUTE = "/api/customer-tokens"


def holder_of(answer):
    return APIClient(headers={"Authorization": f"Bearer {answer.json()['token']}"})


def test_the_token_acts_as_a_new_customer(api, admin, product):
    TicketFactory(product=product)

    answer = api(admin).post(ROUTE, {"email": "Casey@Example.com", "name": "Casey"})
    opened = holder_of(answer).post("/api/tickets", {"product": "sync", "subject": "Hi", "body": "Help"})

    casey = User.objects.get(email="casey@example.com", name="Casey", role="customer")
    assert (answer.status_code, list(answer.json())) == (201, ["token", "expires_at"])
    assert casey.tickets.get().identity_confirmed
    listed = holder_of(answer).get("/api/tickets").json()["results"]
    assert [each["id"] for each in listed] == [opened.json()["id"]]


def test_only_an_active_customer_gets_one(api, admin, staff, product):
    caller, refused = api(admin), [admin, staff, UserFactory(is_active=False), widget.stranger(product).user]

    for user in refused:
        assert caller.post(ROUTE, {"email": user.email.upper(), "name": "Renamed"}).status_code == 403
    for body in [{}, {"email": "\N{KELVIN SIGN}im@example.com"}, {"email": "a@example.com", "role": "admin"}]:
        assert caller.post(ROUTE, body).status_code == 400

    assert ApiToken.objects.count() == 1
    assert not User.objects.filter(name="Renamed").exists()


@pytest.mark.parametrize("how", ["saved", "in the database"])
def test_it_dies_when_the_customer_joins_the_team(api, admin, customer, how):
    holder = holder_of(api(admin).post(ROUTE, {"email": customer.email}))

    if how == "saved":
        for customer.role in ("admin", "customer"):
            customer.save()
    else:
        User.objects.update(role="admin")

    assert holder.get("/api/tickets").status_code == 401


def test_it_expires_and_is_swept_while_other_tokens_stay(api, admin, customer, monkeypatch):
    lasting = api(customer)
    answer = api(admin).post(ROUTE, {"email": customer.email})
    expiry = datetime.fromisoformat(answer.json()["expires_at"])
    assert timedelta(minutes=59) < expiry - timezone.now() <= timedelta(hours=1)
    clear_sessions()
    assert holder_of(answer).get("/api/tickets").status_code == 200

    monkeypatch.setattr(timezone, "now", lambda: expiry)
    assert holder_of(answer).get("/api/tickets").status_code == 401
    clear_sessions()

    assert customer.api_tokens.count() == 1
    assert lasting.get("/api/tickets").status_code == 200
