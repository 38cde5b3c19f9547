from functools import partial

import pytest

from knowledge import index, ranking
from knowledge.models import Article, Embedding
from knowledge.retrieval import retrieve, warm_up
from tests.factories import ArticleFactory, ProductFactory
from tests.threads import at_once


def keys(product, query="grey tray icon", **options):
    return [hit.key for hit in retrieve(product=product, query=query, **options)]


def test_only_the_products_validated_public_articles_are_found(product):
    ArticleFactory(product=product, key="public")
    ArticleFactory(product=product, key="staff", audience="staff")
    ArticleFactory(product=product, key="draft", status="draft")
    ArticleFactory(product=product, key="outdated", status="outdated")
    ArticleFactory(key="elsewhere")
    everything = ["staff", "draft", "outdated", "elsewhere"]
    assert keys(product, for_staff=True, keep=everything) == ["public", "staff"]
    assert keys(product, keep=everything) == ["public"]


def test_a_product_with_no_articles_finds_nothing(product, embedder):
    assert keys(product) == []


def test_an_article_with_no_body_offers_its_title(product):
    ArticleFactory(
        product=product, title="Refunds", body="", examples=["I want my money back"], feature="Plans"
    )
    (hit,) = retrieve(product=product, query="money back")
    assert (hit.passage, hit.passages, hit.feature) == ("Refunds", ("Refunds",), "Plans")


def change(article, **fields):
    for name, value in fields.items():
        setattr(article, name, value)
    article.save()


@pytest.mark.parametrize(
    "edit",
    [
        lambda article: change(article, body="Nothing of the kind."),
        lambda article: change(article, audience="staff"),
        lambda article: change(article, product=ProductFactory()),
        lambda article: article.delete(),
        lambda article: Article.objects.update(status="outdated"),
        lambda article: Article.objects.all().delete(),
    ],
)
def test_an_edit_counts_from_the_next_retrieval(product, edit):
    article = ArticleFactory(product=product)
    assert keys(product) == [article.key]
    edit(article)
    assert keys(product) == []


def move_in_bulk(article, product):
    article.product = product
    Article.objects.bulk_update([article], ["product"])


@pytest.mark.parametrize(
    "bring",
    [
        lambda _, to: Article.objects.bulk_create(iter([Article(product=to, key="grey", title="Grey icon")])),
        lambda _, to: Article.objects.update(product=to),
        lambda _, to: Article.objects.update(product_id=to.pk),
        move_in_bulk,
    ],
)
def test_an_article_that_arrives_in_bulk_is_found(product, bring):
    elsewhere = ArticleFactory(key="grey")
    assert keys(product) == []
    bring(elsewhere, product)
    assert keys(product) == ["grey"]


def test_an_unchanged_product_costs_one_query(product, django_assert_num_queries):
    ArticleFactory(product=product)
    warm_up(product)
    with django_assert_num_queries(1):
        assert keys(product)


def test_another_process_embeds_only_what_has_changed(product, embedder, monkeypatch):
    edited, _ = ArticleFactory.create_batch(2, product=product)
    warm_up(product)
    change(edited, title="Paused", body="Press Resume.")
    monkeypatch.setattr(index, "_slots", {})
    embedder.texts.clear()
    keys(product, "query")
    assert embedder.texts == ["Paused\nPress Resume.", "Paused", "query"]


def test_an_edit_analyses_that_article_alone(product, monkeypatch):
    edited, _ = ArticleFactory.create_batch(2, product=product)
    warm_up(product)
    change(edited, body="Press Resume.")
    analysed = []
    monkeypatch.setattr(ranking, "split_body", lambda body: analysed.append(body) or [body])
    assert keys(product, "press")[0] == edited.key
    assert analysed == ["Press Resume."]


def test_an_edit_reads_no_other_articles_markup_again(product, monkeypatch):
    edited, _ = ArticleFactory.create_batch(2, product=product)
    warm_up(product)
    change(edited, body="Press Resume.")
    read = []
    monkeypatch.setattr("knowledge.vectors.as_seen", lambda body: read.append(body) or body)
    warm_up(product)
    assert read == ["Press Resume."]


def test_a_picture_becomes_its_words_but_a_sample_of_markdown_stays(product):
    samples = "Type `![words](logo.png)`, or:\n\n```\n![words](logo.png)\n```"
    ArticleFactory(product=product, body=f"![The editor](https://example.com/a_b.png)\n\n{samples}")
    assert retrieve(product=product, query="editor")[0].passages == (f"The editor\n\n{samples}",)


def test_the_model_is_used_as_soon_as_it_arrives(product, request):
    article = ArticleFactory(product=product)
    assert keys(product, "uploads are stuck") == []
    request.getfixturevalue("embedder")
    assert keys(product, "uploads are stuck") == [article.key]


def test_stored_vectors_rank_as_fresh_ones_do(product, embedding_model, monkeypatch):
    ArticleFactory(product=product, key="password", title="Reset your password", body="We mail you a link.")
    ArticleFactory(product=product, key="paused")
    fresh = retrieve(product=product, query="uploads are stuck")
    monkeypatch.setattr(index, "_slots", {})
    assert fresh[0].key == "paused"
    assert retrieve(product=product, query="uploads are stuck") == fresh


@pytest.mark.django_db(transaction=True)
def test_many_threads_share_one_build_and_hold_no_connection_while_embedding(product, embedder):
    article = ArticleFactory(product=product)
    assert at_once(*[partial(keys, product)] * 32) == [[article.key]] * 32
    assert embedder.texts.count(article.title) == 1
    assert not embedder.held_a_connection


@pytest.mark.django_db(transaction=True)
def test_an_article_may_be_deleted_while_it_is_embedded(product, embedder):
    deleted, kept = ArticleFactory.create_batch(2, product=product)
    embedder.meanwhile.append(deleted.delete)
    warm_up(product)
    assert keys(product) == [kept.key]
    assert Embedding.objects.get().article == kept
