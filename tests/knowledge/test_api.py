import pytest

from tests.factories import ArticleFactory

ROUTE = "/api/knowledge/retrieve"
QUERY = {"product": "sync", "q": "grey tray icon"}


@pytest.fixture(autouse=True)
def public(product):
    ArticleFactory(product=product, key="secret", audience="staff")
    return ArticleFactory(product=product, key="paused")


def keys(response):
    return [result["key"] for result in response.json()["results"]]


def test_a_customer_gets_ranked_passages(api, customer, public):
    ArticleFactory(product=public.product, key="icons", title="Colours", body="A blue icon is good.")
    best, second = api(customer).get(ROUTE, QUERY).json()["results"]
    assert (best["key"], best["title"], best["passage"]) == ("paused", public.title, public.body)
    assert best["score"] > second["score"]
    assert keys(api(customer).get(ROUTE, QUERY | {"limit": 1})) == ["paused"]


def test_only_staff_who_ask_see_staff_articles(api, customer, staff):
    assert keys(api(staff).get(ROUTE, QUERY)) == ["paused"]
    assert sorted(keys(api(staff).get(ROUTE, QUERY | {"audience": "staff"}))) == ["paused", "secret"]
    assert api(customer).get(ROUTE, QUERY | {"audience": "staff"}).status_code == 403


def test_a_token_is_needed(client):
    assert client.get(ROUTE, QUERY).status_code == 401


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("product", "nope", "no product with the slug “nope”"),
        ("product", "", "This field"),
        ("q", "  ", "may not be blank"),
        pytest.param("q", "x" * 100_001, "100000 characters", id="long"),
        ("limit", "0", "greater than or equal to 1"),
        ("limit", "101", "less than or equal to 100"),
        ("limit", "five", "valid integer"),
        ("audience", "all", "not a valid choice"),
    ],
)
def test_a_bad_parameter_is_named(api, customer, name, value, cause):
    response = api(customer).get(ROUTE, QUERY | {name: value})
    assert response.status_code == 400
    assert cause in response.json()[name][0]


def test_the_schema_describes_the_route(api, customer):
    route = api(customer).get("/api/schema", {"format": "json"}).json()["paths"][ROUTE]["get"]
    assert {each["name"] for each in route["parameters"]} == {"product", "q", "limit", "audience"}
