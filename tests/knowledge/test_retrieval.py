from knowledge.retrieval import retrieve
from tests.factories import ArticleFactory


def test_finds_an_article(product):
    article = ArticleFactory(product=product)
    assert [hit.key for hit in retrieve(product=product, query="grey tray icon")] == [article.key]


def test_finds_an_article_by_meaning(product, embedding_model):
    article = ArticleFactory(product=product)
    assert [hit.key for hit in retrieve(product=product, query="uploads are stuck")] == [article.key]
