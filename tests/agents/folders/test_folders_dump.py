import pytest
from django.core.management import CommandError, call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.folders import dump, dump_product, load_product
from policies.models import ConfidencePolicy
from support.errors import Refused
from tests.agents.folders.files import write_folder
from tests.factories import ArticleFactory, CategoryFactory, ProductFactory

pytestmark = pytest.mark.django_db

KEYS = [
    "../../up",
    "/etc/x",
    "a/b",
    "a b",
    "a-b",
    "a-b-2",
    ".",
    "Key",
    "key",
    "日本語",
    "404",
    "1.10",
    "null",
]
BODIES = [
    "Open. <!-- For staff. -->",
    "---\ntitle: Not mine\n---\nText",
    "# Heading\nText",
    "    code",
    "+++",
    "...",
    "",
]
POLICY_FIELDS = [
    "category__name",
    "high",
    "low",
    "max_questions",
    "person_problem_types",
    "person_severities",
]


def contents(product):
    articles = product.articles.values_list(
        "key", "title", "body", "examples", "problem_type", "feature", "category__name", "audience", "status"
    )
    policies = product.policies.order_by("high").values_list(*POLICY_FIELDS)
    categories = product.categories.values_list("name", flat=True)
    return product.slug, product.name, product.mode, list(categories), list(policies), list(articles)


def test_a_dump_loads_back_whole(tmp_path):
    product = ProductFactory(name="No", mode="off")
    CategoryFactory(product=product, name="2024")
    category = CategoryFactory(product=product, name="A: b")
    ConfidencePolicy.objects.create(product=product, high=0.8, low=1e-7, person_problem_types=["yes"])
    ConfidencePolicy.objects.create(product=product, category=category, person_severities=["high"])
    for key in KEYS:
        ArticleFactory(product=product, key=key, category=category, audience="staff", status="draft")
    for body in BODIES:
        ArticleFactory(product=product, body=body, examples=["no", "a: b"], problem_type="~", feature="1.0")
    before = contents(product)

    call_command("dump_product", product.slug, tmp_path / "new/out")
    product.delete()

    assert contents(load_product(tmp_path / "new/out").product) == before
    written = {path.parent for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {tmp_path / "new/out", tmp_path / "new/out/articles"}


PIECES = st.sampled_from(["---", "...", "\n", "\r", " ", "#", ": ", "\x85", "\u2028", "\ufeff", "null", "é"])
TEXT = st.lists(PIECES | st.characters(codec="utf-8", min_codepoint=1), max_size=8).map("".join)
WORDS = TEXT.map(str.strip).filter(bool)


@settings(deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(key=WORDS, title=WORDS, body=TEXT, example=WORDS)
def test_any_text_survives(tmp_path_factory, key, title, body, example):
    article = ArticleFactory(key=key, title=title, body=body, examples=[example])
    folder = tmp_path_factory.mktemp("dump")
    dump_product(article.product, folder)
    article.product.articles.all().delete()
    assert load_product(folder).product.articles.get().as_fields() == article.as_fields()


@pytest.mark.parametrize("name", ["product.yaml", "product.yml", "articles/mine.md", "runbooks/mine.yaml"])
def test_a_dump_overwrites_nothing(tmp_path, product, name):
    write_folder(tmp_path, {"product.yaml": None, name: "Mine"})
    with pytest.raises(Refused, match="already exists"):
        dump_product(product, tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["Mine"]


def test_a_failed_dump_leaves_only_what_was_there(tmp_path, product, monkeypatch):
    def disk_full(product):
        raise OSError(28, "No space left on device")

    ArticleFactory(product=product)
    (tmp_path / "cases.jsonl").write_text("Mine")
    monkeypatch.setattr(dump, "product_fields", disk_full)
    with pytest.raises(Refused, match="No space left"):
        dump_product(product, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["cases.jsonl"]


def test_an_unknown_product_is_named(tmp_path, product):
    with pytest.raises(CommandError, match=r"There is no product “synk”\. Products: sync"):
        call_command("dump_product", "synk", tmp_path)
