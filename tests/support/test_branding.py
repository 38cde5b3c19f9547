import io
import re
from itertools import product as combinations

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template import Context, Template
from PIL import Image, PngImagePlugin

from agents.folders import dump_product, load_product
from support.branding import colours, logos
from support.errors import Refused
from tests.factories import ProductFactory
from tests.tickets.test_desk_look import TOKENS


def picture(size=(40, 20), colour=(200, 0, 0, 128)):
    remark = PngImagePlugin.PngInfo()
    remark.add_text("Comment", "<script>")
    Image.new("RGBA", size, colour).save(file := io.BytesIO(), "PNG", pnginfo=remark, icc_profile=b"<script>")
    return SimpleUploadedFile("logo.png", file.getvalue() + b"<script>")


def addresses(product):
    tags = Template("{% load branding %}{% brand_stylesheet product %}{% brand_logo product %}")
    return re.findall(r'"(/brand/.*?)"', tags.render(Context({"product": product})))


def test_contrast_is_measured_as_wcag_says():
    assert colours.contrast("#000000", "#ffffff") == pytest.approx(21)
    assert colours.contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


def test_any_colour_gives_legible_tokens():
    for channels in combinations([0, 60, 119, 200, 255], repeat=3):
        tokens = colours.tokens(f"#{bytes(channels).hex()}")
        assert colours.contrast(tokens["--brand"], tokens["--on-brand"]) >= 4.5
        for scheme in (0, 1):
            page = {name: f"#{pair[scheme]}" for name, pair in TOKENS.items()}
            for name in ("accent", "on-accent", "accent-soft"):
                page[name] = re.findall(r"#\w+", tokens[f"--{name}"])[scheme]
            pairs = [("accent", paper) for paper in ("canvas", "surface", "sunken", "accent-soft")]
            pairs += [("on-accent", "accent"), ("text", "accent-soft"), ("muted", "accent-soft")]
            for ink, paper in pairs:
                assert colours.contrast(page[ink], page[paper]) >= 4.5, (channels, scheme, ink, paper)


def test_a_colour_that_is_legible_stays_as_it_is():
    assert colours.tokens("#1d3a8a")["--accent"].startswith("light-dark(#1d3a8a,")


def test_a_logo_keeps_its_pixels_and_nothing_else():
    png = logos.redraw(picture((2048, 512)))
    drawn = Image.open(io.BytesIO(png))
    assert (drawn.size, drawn.getpixel((0, 0))[3], drawn.info) == ((512, 128), 128, {})
    assert b"script" not in png
    assert logos.redraw(io.BytesIO(png)) == png


@pytest.mark.parametrize(
    "content", [b"", b"<svg onload='x()'/>", picture().read(60)], ids=["empty", "svg", "cut"]
)
def test_what_is_no_picture_is_refused(content):
    with pytest.raises(ValidationError, match="must be a PNG"):
        logos.redraw(io.BytesIO(content))


@pytest.mark.parametrize(
    ("settings_", "status"),
    [({}, 404), ({"help_centre": "public"}, 200), ({"widget_origins": ["https://app.example.com"]}, 200)],
)
def test_a_brand_is_public_with_the_help_centre_or_the_widget(db, client, settings_, status):
    product = ProductFactory(colour="#ffe066", **settings_)
    logos.set_logo(product=product, png=logos.redraw(picture()), actor=None)
    answers = [client.get(address) for address in addresses(product)]
    assert [(answer.status_code, bool(answer.cookies)) for answer in answers] == [(status, False)] * 2


def test_a_new_logo_has_a_new_address_and_a_line_in_the_history(product, admin):
    assert addresses(product) == []
    seen = []
    for colour in ("red", "red", "blue"):
        logos.set_logo(product=product, png=logos.redraw(picture(colour=colour)), actor=admin)
        seen += addresses(product)
    assert seen[0] == seen[1] != seen[2]
    assert product.history.filter(history_user=admin, history_change_reason="Changed the logo").count() == 2


def test_an_admin_uploads_keeps_and_removes_a_logo(product, admin, signed_in):
    browser, page = signed_in(admin), f"/admin/support/product/{product.pk}/change/"
    form = {"name": "Sync", "slug": "sync", "mode": "live"}
    form |= {"categories-TOTAL_FORMS": 0, "categories-INITIAL_FORMS": 0}
    refused = browser.post(page, form | {"logo": SimpleUploadedFile("logo.png", b"<svg/>")})
    assert "A logo must be a PNG" in refused.text

    for change in ({"logo": picture()}, {}):
        assert browser.post(page, form | change).status_code == 302
        [address] = addresses(product)
        assert address in browser.get(page).text
        assert browser.get(address).content == logos.redraw(picture())

    browser.post(page, form | {"remove_logo": "on"})
    assert browser.get(address).status_code == 404


def test_a_folder_carries_the_logo(db, tmp_path):
    (tmp_path / "product.yaml").write_text("slug: ledger")
    (tmp_path / "logo.png").write_bytes(b"<svg/>")
    with pytest.raises(Refused, match=r"logo\.png.*must be a PNG"):
        load_product(tmp_path)

    (tmp_path / "logo.png").write_bytes(picture().read())
    product = load_product(tmp_path).product
    dump_product(product, tmp_path / "dump")
    assert (tmp_path / "dump/logo.png").read_bytes() == logos.redraw(picture())

    versions = product.history.count()
    load_product(tmp_path / "dump")
    assert product.history.count() == versions
