import pytest

from knowledge.models import Article
from knowledge.retrieval import retrieve
from tests.factories import ArticleFactory, CategoryFactory

LIST = "/admin/knowledge/article/"


@pytest.fixture
def site(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def form(product):
    return {
        "product": product.pk,
        "title": "Reset your password",
        "body": "Open the sign-in page.\r\nChoose Forgot password.",
        "examples": "I am locked out\r\n\r\n  Lost my login ",
        "audience": "public",
        "status": "validated",
    }


def test_a_new_article_is_found_at_once_and_has_a_history(site, form, product, admin):
    assert site.post(f"{LIST}add/", form).status_code == 302
    article = Article.objects.get()
    assert article.examples == ["I am locked out", "Lost my login"]
    assert article.body == "Open the sign-in page.\nChoose Forgot password."
    assert retrieve(product=product, query="locked out")[0].key == "reset_your_password"
    assert "I am locked out\nLost my login</textarea>" in site.get(f"{LIST}{article.pk}/change/").text
    assert str(admin) in site.get(f"{LIST}{article.pk}/history/").text


def test_examples_can_be_cleared(site, form, product):
    article = ArticleFactory(product=product, examples=["Old"])
    site.post(f"{LIST}{article.pk}/change/", form | {"examples": ""})
    assert Article.objects.get().examples == []


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"body": "", "examples": ""}, "needs a body or examples"),
        ({"key": "taken"}, "already has an article with that key"),
        ({"source_url": "javascript:alert(1)"}, "valid URL"),
        ({"locale": "German"}, "language tag"),
        ({"examples": "a\0b"}, "Null characters"),
        ({"product": ""}, "required"),
    ],
)
def test_a_faulty_article_is_refused_with_its_cause(site, form, product, changes, cause):
    ArticleFactory(product=product, key="taken")
    assert cause in site.post(f"{LIST}add/", form | changes).text
    assert Article.objects.count() == 1


def test_another_products_category_is_refused(site, form):
    response = site.post(f"{LIST}add/", form | {"category": CategoryFactory().pk})
    assert "belongs to another product" in response.text


def test_search_and_filters(site, product):
    wanted = ArticleFactory(product=product, examples=["Uploads hang"], status="draft")
    ArticleFactory(product=product)
    for query in ({"q": "hang"}, {"status__exact": "draft"}):
        assert list(site.get(LIST, query).context["cl"].result_list) == [wanted]


def test_a_bulk_status_change_keeps_history_and_reaches_retrieval(site, product, admin):
    changed = ArticleFactory(product=product)
    already = ArticleFactory(product=product, status="outdated")
    assert retrieve(product=product, query="tray icon")
    chosen = {"action": "mark_outdated", "_selected_action": [changed.pk, already.pk]}
    assert "Marked 1 article as outdated." in site.post(LIST, chosen, follow=True).text
    assert changed.history.values_list("status", "history_user").first() == ("outdated", admin.pk)
    assert already.history.count() == 1
    assert retrieve(product=product, query="tray icon") == []


def test_staff_cannot_edit_articles(signed_in, staff, form):
    signed_in(staff).post(f"{LIST}add/", form)
    assert not Article.objects.exists()
