import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agents.folders import load_product
from knowledge.models import Article
from knowledge.retrieval import retrieve
from policies.models import ConfidencePolicy
from support.errors import Refused
from support.models import Category, Product
from tests.agents.folders.files import write_folder

pytestmark = pytest.mark.django_db

PRODUCT = """\
slug: sync
name: Sync
mode: off
categories:
  - Billing
  - name: Devices
    policy: {high: 0.9, person_severities: [Critical]}
policy: {high: 0.8, low: 0.30, max_questions: 1, person_problem_types: [refund, 404]}
"""
CAFE = "---\naudience: staff\nexamples: [Où est-il]\n---\n\n# Café – closed\n\nIt’s shut.\nIt costs 5 €.\n"


def row(key, **fields):
    return json.dumps({"key": key, "title": key, "body": "Text."} | fields, ensure_ascii=False) + "\n"


@pytest.fixture
def load(tmp_path_factory):
    return lambda files: load_product(write_folder(tmp_path_factory.mktemp("product"), files))


@pytest.fixture
def refusal(load):
    def refused(files):
        with pytest.raises(Refused) as raised:
            load(files)
        assert not Product.objects.exists()
        assert not Product.history.exists()
        return str(raised.value)

    return refused


def test_product_file_sets_mode_categories_and_policies(load):
    product = load({"product.yaml": PRODUCT}).product
    assert Product.objects.values_list("slug", "name", "mode").get() == ("sync", "Sync", "off")
    billing, devices = product.categories.all()
    general = ConfidencePolicy.ruling(product_id=product.pk, category_id=billing.pk)
    assert (general.high, general.low, general.max_questions) == (0.8, 0.3, 1)
    assert general.person_problem_types == ["refund", "404"]
    special = ConfidencePolicy.ruling(product_id=product.pk, category_id=devices.pk)
    assert (special.high, special.low, special.person_severities) == (0.9, 0.4, ["critical"])


@pytest.mark.parametrize(
    ("text", "key", "title", "body"),
    [
        ("---\ntitle: Given\n---\n# Heading\nText", "given", "Given", "# Heading\nText"),
        ("# Heading\n\nText", "heading", "Heading", "Text"),
        ("#\xa0A\xa0b\nText", "a_b", "A b", "Text"),
        ("Heading\n=======\nText", "heading", "Heading", "Text"),
        ("Intro\n\n## Later\nText", "later", "Later", "Intro\n\n## Later\nText"),
        ("```\n# comment\n```", "reset_a_device", "Reset a device", "```\n# comment\n```"),
        ("\n---\n---\n    code", "reset_a_device", "Reset a device", "    code"),
        ("---\nkey: 404\ntitle: No\n---\nText", "404", "No", "Text"),
        ("---\nkey: 1.10\ntitle: 2024-01-02\n---\nText", "1.10", "2024-01-02", "Text"),
        ("---\nkey: 007\ntitle: true\n---\nText", "007", "true", "Text"),
    ],
)
def test_markdown_in_a_subfolder(load, text, key, title, body):
    load({"articles/devices/reset-a-device.md": text})
    assert Article.objects.values_list("key", "title", "body").get() == (key, title, body)


def test_json_lines_keep_numbers_and_line_separators_as_text(load):
    load({"articles/a.jsonl": '\n{"Key": 1.10, "Title": "a\u2028b", "examples": [404], "feature": null}\n\n'})
    fields = Article.objects.values_list("key", "title", "examples", "feature").get()
    assert fields == ("1.10", "a\u2028b", ["404"], "")


@pytest.mark.parametrize(
    "files",
    [
        {"articles/a.md": CAFE},
        *({"articles/a.md": CAFE.encode(encoding)} for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        {"articles/a.md": CAFE.replace("\n", "\r\n")},
        {"Articles/A.MD": CAFE.replace("audience: staff", "Audience: STAFF")},
        {"product.yaml": None, "product.yml": "slug: sync", "articles/a.md": CAFE},
        {f"articles/{name}": CAFE for name in ("a.md", "a.md~", "._a.md", "#a.md#", "a.md.bak", ".DS_Store")},
    ],
)
def test_files_as_people_save_them(load, files):
    load(files)
    fields = Article.objects.values_list("title", "body", "examples", "audience").get()
    assert fields == ("Café – closed", "It’s shut.\nIt costs 5 €.", ["Où est-il"], "staff")


@pytest.mark.parametrize("text", ["£5", "x", "€", "日本語", "<meta charset=windows-1252> é"])
def test_utf8_is_never_taken_for_another_encoding(load, text):
    load({"articles/a.md": text})
    assert Article.objects.get().body == text


def test_loading_again_touches_only_what_changed(load):
    load({"product.yaml": PRODUCT, "articles/a.jsonl": row("same") + row("edited") + row("dropped")})
    same, edited = Article.objects.get(key="same"), Article.objects.get(key="edited")
    assert retrieve(product=same.product, query="zebra") == []

    again = row("same") + row("edited", body="Zebra.") + row("new")
    loaded = load({"product.yaml": PRODUCT, "articles/a.jsonl": again})

    assert (loaded.added, loaded.changed, loaded.unchanged, loaded.kept) == (1, 1, 1, 1)
    assert Article.objects.get(pk=same.pk).updated_at == same.updated_at
    assert same.history.count() == 1
    assert list(edited.history.values_list("history_type", "body")) == [("~", "Zebra."), ("+", "Text.")]
    assert (Product.history.count(), Category.history.count()) == (1, 2)
    assert ConfidencePolicy.history.filter(product=same.product).count() == 2
    assert "Zebra." in retrieve(product=same.product, query="zebra")[0].passage


def test_settings_that_the_file_leaves_out_stay(load):
    load({"product.yaml": PRODUCT})
    load({"product.yaml": "slug: SYNC\npolicy: {high: 0.85}"})
    assert Product.objects.values_list("name", "mode").get() == ("Sync", "off")
    policy = ConfidencePolicy.objects.get(product__slug="sync", category=None)
    assert (policy.high, policy.low, policy.person_problem_types) == (0.85, 0.3, ["refund", "404"])


def test_a_refused_load_changes_nothing(load):
    load({"product.yaml": PRODUCT, "articles/a.jsonl": row("a")})
    with pytest.raises(Refused):
        load({"product.yaml": "slug: sync\nname: New", "articles/a.jsonl": row("a", body="New.") + "{"})
    assert Article.objects.values_list("product__name", "body").get() == ("Sync", "Text.")


def test_articles_are_written_in_bulk(load, django_assert_max_num_queries):
    with django_assert_max_num_queries(55):
        load({"articles/a.jsonl": "".join(row(f"a{n}", category="Billing") for n in range(500))})
    assert Article.history.filter(category__name="Billing").count() == 500


def test_a_category_is_found_however_it_is_typed(load):
    articles = row("a", category="CAFÉ") + row("b", category="Cafe\u0301 ")
    loaded = load({"product.yaml": "slug: sync\ncategories: [Café]", "articles/a.jsonl": articles})
    assert list(Article.objects.values_list("category__name", flat=True)) == ["Café", "Café"]
    assert loaded.warnings == []


def test_warnings(load):
    load({"articles/a.jsonl": row("a", audience="staff")})
    articles = row("a", author="Kim", category="Fresh", audience="public") + row("b", author="Lee")
    warnings = "\n".join(load({"articles/a.jsonl": articles}).warnings)
    for expected in ("“author”", "“Fresh”", "is now published"):
        assert warnings.count(expected) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "line 1: The product needs a slug"),
        ("- sync", "line 1: Expected YAML fields"),
        ("name: Sync\nslug: my app", "line 2: slug: Enter a valid"),
        ("slug: a\nslug: b", "line 2: “slug” is given twice"),
        ("slug: a\nname: b: c", "line 2: This is not valid YAML"),
        ("slug: a\nname: \x07", "line 2: YAML does not allow the character U+0007"),
        ('slug: a\nname: "\\0"', "line 2: name contains a NUL"),
        ("slug: a\nmode: of", "line 2: mode is “of”; use one of live, draft, off"),
        ("slug: a\npolicies: {}", "line 2: “policies” is not a field. Did you mean “policy”?"),
        ("slug: a\npolicy: strict", "line 2: policy must be"),
        ("slug: a\npolicy:\n  hihg: 0.9", "line 3: “hihg” is not a field. Did you mean “high”?"),
        ("slug: a\npolicy:\n  low: 0.1\n  high: 75", "line 4: high: Ensure this value is less"),
        ("slug: a\npolicy:\n  high: nan", "line 3: high"),
        ("slug: a\npolicy:\n  high:", "line 3: high"),
        ("slug: a\npolicy: {max_questions: 1.5}", "line 2: max_questions"),
        ("slug: a\npolicy: {low: 0.9}", "line 2: Low must not be above high"),
        ("slug: a\npolicy: {person_severities: [bad]}", "line 2: person_severities has bad"),
        ("slug: a\ncategories: Billing, Devices", "line 2: categories must be a list"),
        ("slug: &s a\nname: *s", "line 2: YAML aliases"),
        ("slug: a\nname: " + "[" * 5000, "line 2: This is nested more than 50 levels"),
        ("slug: a\n---\nslug: b", "several YAML documents"),
    ],
    ids=lambda value: value[:40],
)
def test_faults_in_the_product_file(refusal, text, expected):
    message = refusal({"product.yaml": text})
    assert "product.yaml" in message
    assert expected in message


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "---\ntitle: A\naudiance: staff\n---\nText", ", line 3: “audiance” is not a field. Did you"),
        ("a.md", "---\nstatus: done\n---\nText", ", line 2: status is “done”"),
        ("a.md", "---\naudience: staff\nText", ", line 1: Front matter must be"),
        ("a.md", "audience: staff\n---\nText", ", line 1: Front matter must be"),
        ("a.md", "+++\ndraft = true\nText", ", line 1: Front matter must be"),
        ("a.md", "---\nexamples:\n- Error: 404\n---\nText", ", line 2: examples has a list or fields"),
        ("a.md", "# Title alone", ", line 1: body: An article needs a body or examples"),
        ("a.md", "# A\n\nB\0", ", line 3: There is a NUL"),
        ("a.jsonl", "\n" + row("a")[:-3], ", line 2: This is not JSON"),
        ("a.jsonl", "[1]", ", line 1: Each line must hold one object"),
        ("a.jsonl", "[" * 51 + "]" * 51, ", line 1: This is nested more than 50"),
        ("a.jsonl", "[" * 5000, ", line 1: This is nested more than 50"),
        ("a.jsonl", row("a", title=""), ", line 1: An article needs a title"),
        ("a.jsonl", row("a" * 201), ", line 1: key: Ensure this value has at most 200"),
        ("a.jsonl", row("a", category="c" * 101), ", line 1: A category needs a name of up to 100"),
        ("a.jsonl", row("a", body="\0"), ", line 1: body contains a NUL"),
        ("a.jsonl", '{"title": "\\ud800", "body": "b"}', ", line 1: title contains a NUL or an invalid"),
        ("a.pptx", "PK", ": Articles cannot be read from .pptx files"),
    ],
    ids=lambda value: value[:40],
)
def test_faults_in_articles(refusal, name, text, expected):
    assert name + expected in refusal({f"articles/{name}": text})


def test_all_faults_are_named_together_and_a_duplicate_names_both_places(refusal):
    files = {
        "product.yaml": "name: A",
        "articles/a.jsonl": "{\n" + row("k"),
        "articles/b.md": "---\nkey: k\n---\nText",
    }
    first, duplicate, last = refusal(files).splitlines()
    assert "a.jsonl, line 1" in first
    assert "b.md, line 2: The key “k” is also used at" in duplicate
    assert duplicate.endswith("a.jsonl, line 2.")
    assert "needs a slug" in last


def test_reading_stops_after_twenty_faults(refusal):
    assert len(refusal({"articles/a.jsonl": "oops\n" * 1000}).splitlines()) == 21


def test_an_oversize_file_is_refused(tmp_path):
    with (write_folder(tmp_path, {"articles/a.md": ""}) / "articles/a.md").open("w") as file:
        file.truncate(100 * 2**20 + 1)
    with pytest.raises(Refused, match=r"a\.md: The file is over the limit of 100 MB"):
        load_product(tmp_path)


def test_a_link_loop_is_refused(tmp_path):
    (write_folder(tmp_path, {"articles/a.md": "Text"}) / "articles/again").symlink_to(".")
    with pytest.raises(Refused, match="again: This link leads back"):
        load_product(tmp_path)


def test_the_command_reports_counts_warnings_and_refusals(tmp_path):
    with pytest.raises(CommandError, match="No such file or directory"):
        call_command("load_product", tmp_path / "missing")
    with pytest.raises(CommandError, match=r"There is no product\.yaml"):
        call_command("load_product", tmp_path)
    out, err = StringIO(), StringIO()
    write_folder(tmp_path, {"articles/a.jsonl": row("a", author="Kim")})
    call_command("load_product", tmp_path, stdout=out, stderr=err)
    assert out.getvalue() == "Loaded sync. Articles: 1 added, 0 changed, 0 unchanged.\n"
    assert "line 1: “author” is not a field" in err.getvalue()
