"""Articles in several languages, and questions in Japanese."""

import pytest

from knowledge.models import Article
from knowledge.retrieval import retrieve
from knowledge.translations import group_editions
from tests.factories import ArticleFactory

QUESTION = "Sync shows error E4012"
TITLES = {
    "": "Sync error E4012",
    "de": "Sync-Fehler E4012",
    "fr": "Erreur Sync E4012",
    "es": "Error E4012 de Sync",
    "pt": "Erro E4012 do Sync",
    "pt-br": "Sync com erro E4012",
}


def add_edition(product, locale, **fields):
    key = f"e4012_{locale}" if locale else "e4012"
    fields = {"key": key, "problem_type": key, "title": TITLES[locale], "body": TITLES[locale]} | fields
    return ArticleFactory(product=product, locale=locale, **fields)


@pytest.fixture
def editions(product):
    for locale in reversed(TITLES):
        add_edition(product, locale)
    ArticleFactory(product=product, key="slow", problem_type="slow", title="Sync is slow", body="Wait.")


@pytest.mark.parametrize(
    ("language", "key"),
    [
        ("de", "e4012_de"),
        ("de-at", "e4012_de"),
        ("pt", "e4012_pt"),
        ("pt-br", "e4012_pt-br"),
        ("en", "e4012"),
        ("ja", "e4012"),
    ],
)
def test_an_article_is_found_once_in_the_readers_language(product, editions, language, key):
    hits = retrieve(product=product, query=QUESTION, language=language)
    assert [(hit.key, hit.problem_types) for hit in hits] == [(key, {key, "e4012"}), ("slow", {"slow"})]


def test_an_unknown_language_gets_the_edition_that_matches_best(product, editions):
    assert retrieve(product=product, query="Fehler")[0].key == "e4012_de"


def test_translations_cost_an_article_no_confidence(product):
    add_edition(product, "")
    (alone,) = retrieve(product=product, query=QUESTION)
    for locale in ("de", "fr", "es", "pt"):
        add_edition(product, locale)
    (among,) = retrieve(product=product, query=QUESTION, language="fr")
    assert among.by_code
    assert among.confidence == pytest.approx(alone.confidence, abs=0.03)


def test_the_only_edition_is_found_whatever_its_language(product):
    add_edition(product, "fr")
    add_edition(product, "de", audience="staff")
    assert [hit.key for hit in retrieve(product=product, query=QUESTION, language="de")] == ["e4012_fr"]


def test_an_edition_that_was_cited_is_kept(product, editions):
    hits = retrieve(product=product, query=QUESTION, language="de", limit=1, keep=["e4012"])
    assert [hit.key for hit in hits] == ["e4012_de", "e4012"]


def test_a_translation_keeps_a_problem_type_that_it_was_given(product):
    add_edition(product, "")
    add_edition(product, "de", problem_type="german_law")
    (hit,) = retrieve(product=product, query=QUESTION, language="de")
    assert hit.problem_type == "german_law"


def test_editions_share_an_id_or_a_problem_type_and_differ_in_language():
    articles = [
        Article(key="konto", locale="de", source="desk.json", source_id="7"),
        Article(key="account", locale="en-us", source="desk.json", source_id="7"),
        Article(key="compte", locale="fr", source="other.json", source_id="7"),
        Article(key="refund", problem_type="refund"),
        Article(key="erstattung", locale="de", problem_type="refund"),
        Article(key="slow_mac", problem_type="slow"),
        Article(key="slow_linux", locale="en", problem_type="slow"),
        Article(key="langsam", locale="de", problem_type="slow"),
    ]
    groups = [" ".join(each.key for each in group) for group in group_editions(articles)]
    assert groups == ["account konto", "compte", "refund erstattung", "slow_mac", "slow_linux", "langsam"]


def test_japanese_is_searched_by_its_words_alone(product, embedder):
    for key, title, body in [
        ("invoices", "請求書をダウンロードする", "設定から、過去の請求書と領収書をダウンロードできます。"),
        ("cancel", "プランを解約する", "設定で解約を選びます。期間の終わりまでご利用いただけます。"),
        ("restore", "削除したファイルを復元する", "ごみ箱でファイルを選んで、復元を押してください。"),
    ]:
        ArticleFactory(product=product, key=key, problem_type=key, title=title, body=body, locale="ja")

    def found(query):
        return [hit.key for hit in retrieve(product=product, query=query, language="ja")]

    assert found("領収書はどこにありますか") == ["invoices"]
    assert found("解約したいです") == ["cancel"]
    assert found("営業時間を教えてください") == []
