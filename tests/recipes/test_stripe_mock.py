"""The recipe's tests are worth only as much as the mock is strict."""

import httpx2
import pytest

from tests.recipes.stripe import DAY, KEY


@pytest.fixture
def client(stripe):
    with httpx2.Client(base_url=f"{stripe.service.url}/v1", auth=(KEY, ""), trust_env=False) as client:
        yield client


@pytest.fixture
def charge(stripe):
    return stripe.add_charge(stripe.add_customer("pat@example.com"))


def test_the_key_is_a_basic_user_name_or_a_bearer_token(client):
    assert client.get("/customers").status_code == 200
    assert client.get("/customers", auth=None, headers={"Authorization": f"Bearer {KEY}"}).status_code == 200
    assert client.get("/customers", auth=("", KEY)).status_code == 401


def test_a_list_is_paged_newest_first(client, stripe, charge):
    charges = [charge, *(stripe.add_charge(stripe.customers[0], ago=days * DAY) for days in range(2, 13))]

    def listed(**query):
        page = client.get("/charges", params=query).json()
        return page["data"], page["has_more"]

    assert listed() == (charges[:10], True)
    assert listed(starting_after=charges[9]["id"]) == (charges[10:], False)
    assert listed(**{"created[gte]": charges[1]["created"]}) == (charges[:2], False)


def test_a_refund_takes_a_form_with_known_fields(client, charge):
    assert client.post("/refunds", json={"charge": charge["id"]}).status_code == 400
    assert client.post("/refunds", data={"charge": charge["id"], "note": "x"}).status_code == 400
    assert charge["amount_refunded"] == 0


def test_a_charge_is_refunded_in_parts_up_to_its_amount(client, charge):
    def refund(**fields):
        return client.post("/refunds", data={"charge": charge["id"], **fields}).json()

    assert (refund(amount=250)["amount"], charge["refunded"]) == (250, False)
    assert refund(amount=1250)["error"]["param"] == "amount"
    assert (refund()["amount"], charge["refunded"]) == (1000, True)
    assert refund()["error"]["code"] == "charge_already_refunded"


def test_an_idempotency_key_repeats_its_first_answer_for_the_same_parameters(client, stripe, charge):
    first, again, other = (
        client.post(
            "/refunds", data={"charge": charge["id"], "amount": cents}, headers={"Idempotency-Key": "k"}
        )
        for cents in (100, 100, 200)
    )

    assert (again.json(), again.headers["Idempotent-Replayed"]) == (first.json(), "true")
    assert (other.json()["error"]["type"], len(stripe.refunds)) == ("idempotency_error", 1)
