"""help_centre, colour and widget, in product.yaml and in Admin."""

import pytest

from agents.folders import dump_product, load_product
from support.errors import Refused
from support.models import Product
from tests.agents.admin.test_product_page import post
from tests.agents.folders.files import write_folder

pytestmark = pytest.mark.django_db

EVERYTHING = """\
help_centre: Public
colour: 1F6FEB
widget: {origins: ["https://App.Example.com/", app.example.com], secret: WIDGET_SECRET_SYNC}
"""
STORED = ("public", "#1f6feb", ["https://app.example.com"], "WIDGET_SECRET_SYNC")


@pytest.fixture
def load(tmp_path_factory):
    return lambda text: load_product(
        write_folder(tmp_path_factory.mktemp("product"), {"product.yaml": f"slug: sync\n{text}"})
    )


def stored():
    return Product.objects.values_list("help_centre", "colour", "widget_origins", "widget_secret").get()


def test_both_start_off(load):
    load("name: Sync")

    assert stored() == ("signed_in", "", [], "")


def test_the_settings_are_loaded_kept_and_dumped(load, tmp_path):
    product = load(EVERYTHING).product
    changes = Product.history.count()
    load(EVERYTHING)
    load("name: sync")
    assert (stored(), Product.history.count()) == (STORED, changes)

    dump_product(product, tmp_path / "dump")
    load("help_centre: signed_in\ncolour: ''\nwidget: {}")
    assert stored() == ("signed_in", "", [], "")
    load_product(tmp_path / "dump")
    assert stored() == STORED


@pytest.mark.parametrize(
    ("written", "origin"),
    [
        ("HTTPS://app.example.com:443", "https://app.example.com"),
        ("http://localhost:3000/", "http://localhost:3000"),
        ("app.example.com:8443", "https://app.example.com:8443"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_is_stored_as_a_browser_sends_it(load, written, origin):
    assert load(f"widget: {{origins: '{written}'}}").product.widget_origins == [origin]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("help_centre: open", "use one of signed_in, public"),
        ("colour: #1f6feb", "starts a comment"),
        ("colour: blue", "Write a colour as"),
        ("widget: on", "widget must be a set of"),
        ("widget: {origin: app.example.com}", "Did you mean “origins”"),
        ("widget: {secret: hunter2}", "starts with WIDGET_SECRET_"),
        ("widget: {origins: ['https://*.example.com']}", "has a wildcard"),
        ("widget: {origins: ['https://example.com/app']}", "write https://example.com."),
        ("widget: {origins: ['https://a.example; script-src x']}", "is not a site's address"),
        ("widget: {origins: ['https://a.example:99999']}", "is not a site's address"),
        ("widget: {origins: ['https://a.example@b.example']}", "is not a site's address"),
        ("widget: {origins: ['file://a.example']}", "is not a site's address"),
    ],
)
def test_a_mistake_is_named_once_with_its_line(load, text, cause):
    with pytest.raises(Refused) as refusal:
        load(f"{text}\npolicy: {{watch_hours: 6}}")

    assert str(refusal.value).count(cause) == 1
    assert "line 2" in str(refusal.value)


def test_admin_sets_the_same_and_shows_the_script_tag(signed_in, admin, product):
    pages = signed_in(admin)
    fields = {"help_centre": "public", "colour": "#1f6feb", "widget_secret": "WIDGET_SECRET_SYNC"}
    assert "has a wildcard" in post(pages, product, **fields, widget_origins="*")

    post(pages, product, **fields, widget_origins="App.Example.com\r\n\r\n")
    page = pages.get(f"/admin/support/product/{product.pk}/change/").text

    assert stored() == STORED
    assert "/widget.js&quot; data-product=&quot;sync&quot;" in page
    assert "The variable WIDGET_SECRET_SYNC is not set." in page
