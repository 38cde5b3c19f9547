import io
import re
from base64 import b64encode
from urllib.parse import urljoin

import PIL.Image
import pytest
from django.test import Client

from agents.folders import dump_product, load_product
from knowledge.importing import actions, work
from knowledge.models import Image
from knowledge.retrieval import retrieve
from tests.agents.folders.files import write_folder
from tests.factories import ArticleFactory
from tests.knowledge.test_archives import confirm, preview, zipped

PAGE = "/help/sync/article/?key=tray"


def picture(colour, kind="PNG"):
    PIL.Image.new("RGB", (40, 20), colour).save(content := io.BytesIO(), kind)
    return content.getvalue()


RED, BLUE, GREEN = picture("red"), picture("blue", "JPEG"), picture("green", "GIF")
TRAY = zipped({"tray.md": "Press it.\n\n![The tray icon](icon.png)", "icon.png": RED})


@pytest.fixture
def portal(signed_in, customer):
    return signed_in(customer)


def addresses(page):
    return [urljoin(PAGE, src) for src in re.findall(r'<img src="(?!/static/)([^"]*)"', page.text)]


def test_an_articles_page_shows_the_pictures_that_came_with_it(product, admin, portal):
    body = (
        '![Beside](<../my img/a (1).png> "A title") ![At the root](/img/b%20c.png?v=2) '
        f"![Embedded](data:image/gif;base64,{b64encode(GREEN).decode()})"
    )
    site = {"site/docs/tray.md": body, "site/my img/a (1).png": RED, "site/static/img/b c.png": BLUE}
    confirm(preview(product, admin, ("site.zip", zipped(site))))

    shown = [portal.get(address) for address in addresses(portal.get(PAGE))]
    assert [(each["Content-Type"], each.content) for each in shown] == [
        ("image/png", RED),
        ("image/jpeg", BLUE),
        ("image/gif", GREEN),
    ]


def test_a_remote_picture_is_a_link_and_a_missing_one_is_its_description(product, portal):
    body = "![Menu](https://cdn.example/m.png) ![Lost](lost.png) [![Logo](//cdn.example/l.png)](https://a.example)"
    ArticleFactory(product=product, key="tray", body=body)
    page = portal.get(PAGE)
    assert addresses(page) == []
    assert re.search(
        r'href="https://cdn.example/m.png"[^>]*>Picture: Menu</a> Lost <a [^>]*>Logo</a>', page.text
    )


@pytest.mark.parametrize("hidden", [{"audience": "staff"}, {"status": "draft"}, {"body": "No picture."}])
def test_a_picture_is_shown_only_while_a_public_article_has_it(product, admin, portal, hidden):
    confirm(preview(product, admin, ("a.zip", TRAY)))
    [address] = addresses(portal.get(PAGE))
    assert Client().get(address).status_code == 302
    ArticleFactory(body=product.articles.get().body)  # of another product
    product.articles.update(**hidden)
    assert portal.get(address).status_code == 404


def test_only_real_pictures_inside_the_folder_are_taken(db, tmp_path):
    body = "![Outside](../../secret.png) ![Script](x.png) ![Drawing](data:image/svg+xml,%3Csvg%3E)"
    files = {
        "product.yaml": "name: Ledger\nslug: ledger",
        "articles/a.md": body,
        "articles/x.png": "<script>",
    }
    write_folder(tmp_path / "ledger", files)
    (tmp_path / "secret.png").write_bytes(RED)
    loaded = load_product(tmp_path / "ledger")
    assert not Image.objects.exists()
    assert loaded.product.articles.get().body == "![Outside](../../secret.png) ![Script](x.png) Drawing"
    assert "Some pictures are missing" in loaded.warnings[0]


def test_search_and_the_model_get_a_pictures_description_without_its_address(product, admin):
    confirm(preview(product, admin, ("a.zip", TRAY)))
    [hit] = retrieve(product=product, query="tray icon")
    assert hit.passages == ("Press it.\n\nThe tray icon",)
    product.articles.update(body="| Tray | ![](https://cdn.example/tick.png) |")
    assert retrieve(product=product, query="tray")[0].passage == "| Tray | (picture) |"


def test_a_dump_carries_the_pictures_to_another_desk(product, admin, portal, tmp_path):
    confirm(preview(product, admin, ("a.zip", TRAY)))
    dump_product(product, tmp_path)
    Image.objects.all().delete()
    assert load_product(tmp_path).unchanged == 1
    assert [portal.get(address).content for address in addresses(portal.get(PAGE))] == [RED]


def test_a_cancelled_imports_pictures_are_erased_but_not_an_earlier_versions(product, admin):
    confirm(preview(product, admin, ("a.zip", TRAY)))
    confirm(preview(product, admin, ("a.zip", zipped({"tray.md": "Press it."}))))
    waiting = preview(product, admin, ("b.zip", zipped({"b.md": "![B](b.jpg)", "b.jpg": BLUE})))
    work.tidy_up()
    assert Image.objects.count() == 2

    actions.cancel(job=waiting)
    work.tidy_up()
    assert [bytes(image.content) for image in Image.objects.all()] == [RED]
