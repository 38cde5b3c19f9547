"""The widget's script, its launcher's settings and its frame. tests/browser/test_widget.py runs them."""

import gzip

import pytest
from django.utils.translation import gettext

from support.languages import speaking
from support.models import Product
from tests import widget


@pytest.fixture
def product(product):
    return widget.switch_on(product)


def launcher(client, **query):
    return client.get("/widget/launcher.json", {"origin": widget.ORIGIN} | query)


def test_nothing_is_served_while_no_product_has_a_widget(client, product):
    widget.switch_on(product, origins=[])
    assert client.get("/widget.js").status_code == 404
    assert client.get(f"/widget/{product.slug}/").status_code == 404
    assert launcher(client, product=product.slug).status_code == 404


def test_the_script_is_under_10_kb_gzipped_and_can_be_cached(client, product):
    script = client.get("/widget.js", headers={"Accept-Encoding": "gzip"})
    assert len(script.content) < 10_000
    assert b"window.Proofdesk" in gzip.decompress(script.content)
    assert script["Cache-Control"] == "public, max-age=300"
    assert not script.cookies
    assert client.get("/widget.js", headers={"If-None-Match": script["ETag"]}).status_code == 304


def test_the_product_need_be_named_only_where_several_have_a_widget(client, product):
    other = Product.objects.create(name="Ledger", slug="ledger", colour="#ffee00")
    assert launcher(client).json()["slug"] == product.slug

    widget.switch_on(other)
    assert "data-product" in launcher(client).json()["detail"]
    named = launcher(client, product="ledger").json()
    assert (named["slug"], named["colour"], named["on_colour"]) == ("ledger", "#ffee00", "#000000")


def test_a_page_on_an_unlisted_origin_can_read_why_it_has_no_button(client, product):
    refusal = launcher(client, origin="https://other.example.com")
    assert (refusal.status_code, refusal["Access-Control-Allow-Origin"]) == (403, "*")
    assert refusal.json() == {
        "detail": "This page's origin, https://other.example.com, is not listed for the product's widget."
    }


def test_the_launcher_and_the_frame_are_in_the_host_pages_language(client, product):
    with speaking("de"):
        close = gettext("Close help")
    answer = launcher(client, lang="de-AT").json()
    assert (answer["language"], answer["text"]["close"]) == ("de", close)
    frame = client.get(f"/widget/{product.slug}/", {"lang": "de-AT"}).text
    assert '<html lang="de">' in frame
    assert close in frame


def test_only_the_listed_origins_may_frame_the_frame_and_none_may_frame_a_page(client, product):
    widget.switch_on(product, origins=[widget.ORIGIN, "http://localhost:3000"])
    frame = client.get(f"/widget/{product.slug}/")
    policy = frame["Content-Security-Policy"].split("; ")
    assert f"frame-ancestors {widget.ORIGIN} http://localhost:3000" in policy
    assert "script-src 'self'" in policy
    assert "X-Frame-Options" not in frame
    assert "frame-ancestors 'none'" in widget.customer(product).get("/")["Content-Security-Policy"]


def test_the_frame_is_the_same_for_someone_who_is_signed_in_to_the_portal(
    client, signed_in, customer, product
):
    frame = signed_in(customer).get(f"/widget/{product.slug}/")
    assert frame.content == client.get(f"/widget/{product.slug}/").content
    assert not frame.cookies


def test_a_visit_gets_the_widgets_bar_in_place_of_the_portals(product, signed_in, customer):
    for page in (widget.customer(product).get(path) for path in ("/", "/tickets/404/", "/desk/")):
        assert "widget-bar" in page.text
        assert "topbar" not in page.text
        assert "Sign out" not in page.text
    assert "Confirm your address" in widget.stranger(product).get("/").text
    assert "widget-" not in signed_in(customer).get("/").text
