import re
from html import unescape
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from knowledge import images
from knowledge.help_centre import crawlers
from knowledge.models import Article, Vote
from support.api.throttles import HelpSearches, HelpVotes
from tests import widget
from tests.factories import ArticleFactory, CategoryFactory, ProductFactory
from tests.knowledge.test_help_centre import HELP, links

SITE = "https://help.example.com"
ARTICLE, VOTE = f"{HELP}article/?key=tray", f"{HELP}article/vote/?key=tray"
PICTURE = f"{'a' * 32}.png"


@pytest.fixture(autouse=True)
def site(settings):
    settings.SITE_URL = SITE
    settings.MIDDLEWARE = [each for each in settings.MIDDLEWARE if not each.endswith("RequireHttps")]


@pytest.fixture
def public(product):
    product.help_centre, product.name, product.colour = "public", "Sync & Co", "#ffe066"
    product.save()
    return product


@pytest.fixture
def tray(public):
    return ArticleFactory(product=public, key="tray", title="Tray icon", body="Press **Resume** in the tray.")


def keys(page):
    return [url.partition("key=")[2] for url in links(page)]


def head_links(page, rel):
    return [unescape(each) for each in re.findall(rf'<link rel="{rel}" (.*?)>', page.text)]


def locations(page):
    return [
        each.text.removeprefix(SITE) for each in ElementTree.fromstring(page.content).iterfind("*/{*}loc")
    ]


def counts(article):
    return [article.votes.filter(is_helpful=each).count() for each in (True, False)]


def test_anyone_reads_a_public_product_with_no_cookie(client, tray):
    closed = ArticleFactory(key="tray").product
    assert client.get("/help/").url == HELP
    for url in [HELP, f"{HELP}?q=tray", ARTICLE]:
        page = client.get(url)
        assertContains(page, "Tray icon")
        assertContains(page, "· Sync &amp; Co</title>")
        assertContains(page, "/brand/sync/tokens.css")
        assertContains(page, f'href="/tickets/new/?product={tray.product_id}"')
        assert "Proofdesk" not in page.text and not page.cookies
    for slug in (closed.slug, "no-such-product"):
        for rest in ["", "?q=tray", "article/?key=tray", f"article/images/{PICTURE}"]:
            assert client.get(f"/help/{slug}/{rest}").url.startswith("/accounts/login/")
        assert client.post(f"/help/{slug}/article/vote/?key=tray").url.startswith("/accounts/login/")


def test_the_anonymous_choose_among_public_products_only(client, tray):
    other = ArticleFactory(product=ProductFactory(help_centre="public")).product
    ArticleFactory()
    assert set(re.findall(r'href="/help/([\w-]+)/"', client.get("/help/").text)) == {"sync", other.slug}


@pytest.mark.parametrize("hiding", [{"audience": "staff"}, {"status": "draft"}, {"status": "outdated"}])
def test_nothing_of_a_hidden_article_shows_by_any_route(client, public, tray, hiding):
    category, body = CategoryFactory(product=public, name="Nightjar"), f"Nightjar ![](images/{PICTURE})"
    article = ArticleFactory(product=public, key="old", title="Nightjar tray", body=body, category=category)
    article.key, article.locale, article.problem_type = "nightjar", "de", "tray"
    article.save()
    images.store(public, {PICTURE: b"pixels"})
    gone = [f"?category={category.pk}", "article/?key=nightjar", "article/?key=old"]
    gone = [HELP + rest for rest in [*gone, f"article/images/{PICTURE}"]]
    shown = [HELP, f"{HELP}?q=tray", ARTICLE, "/sitemap.xml"]
    reader = Client(headers={"Accept-Language": "de"})
    assert [reader.get(url).status_code for url in gone] == [200, 200, 301, 200]
    assert all("nightjar" in reader.get(url).text for url in shown)

    Article.objects.filter(pk=article.pk).update(**hiding)

    assert [reader.get(url).status_code for url in gone] == [404] * 4
    assert not any("nightjar" in reader.get(url).text.lower() for url in shown)
    assert client.post(f"{HELP}article/vote/?key=nightjar", {"helpful": "yes"}).status_code == 404


def test_examples_comments_and_their_pictures_never_show(client, public):
    body = f"<!-- Nightjar ![](images/{PICTURE}) -->\n\nResume in the tray."
    ArticleFactory(product=public, key="tray", body=body, examples=["Nightjar says my tray is grey"])
    ArticleFactory(product=public, key="bare", body="", examples=["Nightjar says my tray is red"])
    images.store(public, {PICTURE: b"pixels"})
    for url in [HELP, f"{HELP}?q=says+my+tray", ARTICLE, f"{HELP}article/?key=bare"]:
        assertNotContains(client.get(url), "Nightjar")
    assert client.get(f"{HELP}article/images/{PICTURE}").status_code == 404


def test_a_former_key_redirects(client, tray):
    tray.key = "a/b c"
    tray.save()
    moved = client.get(ARTICLE)
    assert (moved.status_code, moved.url) == (301, f"{HELP}article/?key=a%2Fb%20c")
    assert "no-cache" in moved["Cache-Control"]
    assertContains(client.get(f"{ARTICLE}s"), "Search the articles", status_code=404)


def test_pages_describe_themselves_to_search_engines(client, tray):
    article, search = client.get(f"{ARTICLE}&utm_source=x"), client.get(HELP, {"q": "tray"})
    assert head_links(article, "canonical") == [f'href="{SITE}{ARTICLE}"']
    assertContains(article, '<meta name="description" content="Press Resume in the tray.">')
    assert head_links(client.get(HELP, {"page": "x"}), "canonical") == [f'href="{SITE}{HELP}"']
    assert "noindex" in search.text and "noindex" not in article.text
    assert not head_links(search, "canonical") and not head_links(article, "alternate")


def test_a_reader_gets_each_article_once_in_their_language(public, tray):
    ArticleFactory(product=public, key="bills", title="Bills", body="Pay them.", locale="en")
    for locale in ("de", "it"):
        ArticleFactory(product=public, key=f"tray_{locale}", title=f"Tray {locale}", locale=locale)

    def listed(accepted, **query):
        return keys(Client().get(HELP, query, headers={"Accept-Language": accepted}))

    assert listed("") == listed("en-GB") == listed("fi") == ["bills", "tray"]
    assert listed("de-AT") == listed("fi, de;q=0.5") == listed("it", lang="de") == ["tray_de", "bills"]
    assert listed("it") == ["tray_it", "bills"]
    assert listed("de", q="tray") == ["tray_de"]

    assert Client().get(f"{ARTICLE}&lang=de").url == f"{ARTICLE}_de"
    assert Client().get(f"{ARTICLE}_de&lang=fr").status_code == 200
    article = Client().get(f"{ARTICLE}_de")
    assertContains(article, 'lang="de">Tray de</h1>')
    assertContains(article, 'hreflang="it">Italiano</a>')
    suffixes = {"en": "", "de": "_de", "it": "_it", "x-default": ""}
    assert set(head_links(article, "alternate")) == {
        f'hreflang="{tag}" href="{SITE}{ARTICLE}{suffix}"' for tag, suffix in suffixes.items()
    }
    front = Client().get(HELP, {"lang": "de"})
    assert f'hreflang="de" {head_links(front, "canonical")[0]}' in head_links(front, "alternate")


def test_crawlers_get_nothing_until_a_product_is_public(client, product):
    ArticleFactory(product=product)
    assert [client.get(url).status_code for url in ("/sitemap.xml", "/robots.txt")] == [404, 404]


def test_the_sitemap_lists_public_pages_and_splits_when_large(client, public, tray, monkeypatch):
    ArticleFactory(product=public, key="a&b")
    closed = ArticleFactory().product
    pages = [HELP, ARTICLE, f"{HELP}article/?key=a%26b"]
    assert locations(client.get("/sitemap.xml")) == pages
    assertContains(client.get("/robots.txt"), f"Sitemap: {SITE}/sitemap.xml")

    monkeypatch.setattr(crawlers, "MOST_URLS", 1)
    parts = locations(client.get("/sitemap.xml"))
    assert [locations(client.get(part)) for part in parts] == [pages[:2], pages[2:]]
    for query in [f"product={closed.slug}", "product=sync&page=3", "product=sync&page=x"]:
        assert client.get(f"/sitemap.xml?{query}").status_code == 404


def test_search_is_limited_for_those_with_no_account(client, tray, signed_in, customer, monkeypatch):
    monkeypatch.setattr(HelpSearches, "most", 2)
    query = {"q": "tray " + "x" * 5000}
    first, _, refused = (client.get(HELP, query) for _ in range(3))
    assert keys(first) == ["tray"] and f'value="{query["q"][:300]}"' in first.text
    assertContains(refused, 'value="tray x', status_code=429)
    assert widget.stranger(tray.product).get(HELP, query).status_code == 429
    assert Client(REMOTE_ADDR="192.0.2.9").get(HELP, query).status_code == 200
    assert signed_in(customer).get(HELP, query).status_code == 200


def test_pages_read_no_more_as_articles_grow(client, public, tray):
    def queries():
        urls = [HELP, ARTICLE, f"{HELP}article/?key=missing", "/sitemap.xml"]
        for _ in ("to read the catalogue", "to count"):
            with CaptureQueriesContext(connection) as captured:
                [client.get(url) for url in urls]
        return len(captured)

    few = queries()
    Article.objects.bulk_create(Article(product=public, key=f"k{n}", title="T", body="B") for n in range(100))
    assert queries() == few


def test_a_vote_counts_once_and_can_be_changed(tray):
    reader = Client(enforce_csrf_checks=True, REMOTE_ADDR="192.0.2.7")
    for _ in range(2):
        assertContains(reader.post(VOTE, {"helpful": "yes"}, follow=True), "Thank you")
    assert counts(tray) == [1, 0]
    sorry = reader.post(VOTE, {"helpful": "no"}, follow=True)
    assert "We are sorry" in sorry.text and "Open a ticket" in sorry.text
    assert counts(tray) == [0, 1] and not reader.cookies
    assert reader.post(VOTE, {"helpful": "maybe"}).status_code == 400
    assert reader.get(VOTE).url == ARTICLE
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM cache")
        assert "192.0.2.7" not in repr([cursor.fetchall(), *Vote.objects.values()])


def test_a_network_votes_once_and_an_account_votes_for_itself(tray, signed_in, customer):
    for address in ("2001:db8::1", "2001:db8::2"):
        Client(REMOTE_ADDR=address).post(VOTE, {"helpful": "no"}, headers={"X-Forwarded-For": address[-1]})
    for _ in range(2):
        widget.stranger(tray.product).post(VOTE, {"helpful": "no"})
    for browser in (signed_in(customer), widget.customer(tray.product, customer.email)):
        browser.post(VOTE, {"helpful": "yes"})
    assert counts(tray) == [1, 2]


def test_other_sites_and_floods_cannot_vote(client, tray, monkeypatch):
    for headers in [{"Origin": "https://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]:
        assert client.post(VOTE, {"helpful": "no"}, headers=headers).status_code == 403
    monkeypatch.setattr(HelpVotes, "most", 1)
    client.post(VOTE, {"helpful": "yes"}, headers={"Origin": "http://testserver"})
    assertContains(client.post(VOTE, {"helpful": "no"}), "not counted", status_code=429)
    assert counts(tray) == [1, 0]


def test_admins_sort_articles_by_their_votes(client, public, tray, signed_in, admin):
    ArticleFactory(product=public, key="bills")
    for number, answer in enumerate(["yes", "no", "no"]):
        Client(REMOTE_ADDR=f"192.0.2.{number}").post(VOTE, {"helpful": answer})
    for order, expected in [("9", ["0", "2"]), ("-9", ["2", "0"])]:
        page = signed_in(admin).get("/admin/knowledge/article/", {"o": order})
        assert re.findall(r'field-not_helpful">(\d+)', page.text) == expected
    assert re.findall(r'field-helpful">(\d+)', page.text) == ["1", "0"]


@pytest.mark.parametrize("open_widget", [widget.stranger, widget.customer])
def test_a_visit_reads_its_own_product_and_no_other(product, open_widget):
    ArticleFactory(product=product, key="tray", body=f"In the tray. ![](images/{PICTURE})")
    ArticleFactory(product=product, key="staff", audience="staff")
    other = ArticleFactory(product=ProductFactory(help_centre="public"), key="tray").product
    images.store(product, {PICTURE: b"pixels"})
    frame = open_widget(product)

    assert frame.get("/help/").url == HELP
    assert keys(frame.get(HELP)) == keys(frame.get(HELP, {"q": "tray"})) == ["tray"]
    [picture] = re.findall(r'<img src="(/help/.*?)"', frame.get(ARTICLE).text)
    assert frame.get(picture).content == b"pixels"
    assert frame.get(f"{HELP}article/?key=staff").status_code == 404
    for rest in ["", "?q=tray", "article/?key=tray"]:
        assert frame.get(f"/help/{other.slug}/{rest}").status_code == 404
