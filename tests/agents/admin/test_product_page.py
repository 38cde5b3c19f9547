"""The AI's settings on a product's page, and the checklist's question about them."""

import html

import pytest

from agents.admin import checklist
from policies.models import Tool
from support.models import Product
from tests.agents.tools.test_tool_dependents import delete, delete_in_bulk, save

PLAIN = {"name": "Sync", "slug": "sync", "mode": "live"}
NO_CATEGORIES = {"categories-TOTAL_FORMS": 0, "categories-INITIAL_FORMS": 0}
NEEDS_AN_ID = '{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}'


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def account(product):
    url = "https://api.example.com/"
    return product.tools.create(key="account", description="Your plan.", risk="low", read_only=True, url=url)


def post(pages, product, **fields):
    response = pages.post(f"/admin/support/product/{product.pk}/change/", PLAIN | NO_CATEGORIES | fields)
    product.refresh_from_db()
    return html.unescape(response.text)


def endings_step(product):
    return next(step for step in checklist.steps(product) if step.label == "Choose how a fault ends")


def test_the_page_saves_each_setting(pages, product, account):
    post(pages, product, guidance="Be warm.", context=["account"], unproven_fixes="accept", watch_hours=6)

    assert (product.guidance, product.context) == ("Be warm.", ["account"])
    assert (product.unproven_fixes, product.watch_hours, product.early_look_ups) == ("accept", 6, False)
    assert "This field is required" in post(pages, product, watch_hours="")


def test_only_a_tool_that_can_be_context_is_offered_or_accepted(pages, product, account):
    product.tools.create(key="refund", description="Refunds.", risk="low", url="https://api.example.com/")
    page = pages.get(f"/admin/support/product/{product.pk}/change/").text

    offered = {tool.key for tool in Tool.objects.all() if f'name="context" value="{tool.key}"' in page}
    assert offered == {"account", "known_issues", "ticket_status"}
    assert "“refund” is not one of this product's low-risk" in post(pages, product, context=["refund"])
    assert product.context == []


@pytest.mark.parametrize("way", [delete, delete_in_bulk])
def test_a_context_tool_cannot_be_deleted(pages, product, account, way):
    post(pages, product, context=["account"])
    assert "Sync looks up account before the first diagnosis" in way(pages, account).text

    post(pages, product)
    way(pages, account)
    assert not product.tools.exists()


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"risk": "high"}, "be low-risk"),
        ({"read_only": ""}, "be read-only"),
        ({"arguments": NEEDS_AN_ID}, "need no argument"),
    ],
)
def test_a_context_tool_cannot_be_spoilt_but_can_be_switched_off(pages, product, account, change, need):
    post(pages, product, context=["account"])

    assert f"so the tool must {need}" in save(pages, account, **change).text
    save(pages, account, enabled="")
    assert "Your plan. (off, or not permitted)" in post(pages, product, name="")


def test_a_built_in_context_tool_cannot_be_taken_from_its_product(pages, product):
    post(pages, product, context=["known_issues"])
    assert "so Sync must keep it" in save(pages, Tool.objects.get(key="known_issues")).text


@pytest.mark.parametrize("choice", ["review", "accept"])
def test_either_choice_completes_the_checklists_step_and_changes_nothing_else(pages, product, choice):
    post(pages, product, guidance="Be warm.", early_look_ups="on")
    step = endings_step(product)
    assert (product.unproven_fixes, step.done) == ("review", False)

    response = pages.post(step.url, {"unproven_fixes": choice, "watch_hours": 24})

    product.refresh_from_db()
    assert response.url == f"/admin/?product={product.pk}#set-up"
    assert (product.unproven_fixes, endings_step(product).done) == (choice, True)
    assert (product.guidance, product.early_look_ups) == ("Be warm.", True)


def test_a_product_that_is_not_watched_is_told_so(pages, product):
    def shown():
        policy_page = checklist.pages_of(product)["Confidence policy"]
        return [
            "Watching for proof is off" in pages.get(url, follow=True).text
            for url in ("/admin/", policy_page)
        ]

    assert shown() == [False, False]
    Product.objects.update(watch_hours=0)
    assert shown() == [True, True]
