"""Retrieval among 10,000 articles, against the bare libraries that any hybrid search would call."""

import json
import time
from statistics import median

import django

from . import prose, scratch
from .results import Result

ARTICLES, QUERIES = 10_000, 300
MOST_TIMES_AS_LONG = 2


def measure():
    with scratch.proofdesk() as environment:
        ms = scratch.run("retrieval", environment=environment)
    yield Result(
        f"Retrieval among {ARTICLES:,} articles",
        peer=f"bare bm25s, embedding and matrix product: {ms['bare']:.1f} ms",
        ours=f"{ms['ours']:.1f} ms",
        ratio=f"{ms['ours'] / ms['bare']:.2f}× its time",
        target=f"≤ {MOST_TIMES_AS_LONG}×",
        holds=ms["ours"] <= MOST_TIMES_AS_LONG * ms["bare"],
    )


class RandomVectors:
    """For the articles, which would take minutes to embed. No search's time depends on their values."""

    def __init__(self):
        import numpy as np

        self.random = np.random.default_rng(0)

    def embed(self, texts):
        vectors = self.random.standard_normal((len(texts), 384), dtype="float32")
        return vectors / (vectors**2).sum(axis=1, keepdims=True) ** 0.5


def proofdesk_search(articles):
    from knowledge.models import Article
    from knowledge.retrieval import retrieve
    from knowledge.vectors import document_of, vectors_of
    from support.models import Product

    product = Product.objects.create(slug="sync", name="Sync")
    rows = Article.objects.bulk_create(Article(product=product, **fields) for fields in articles)
    vectors_of({row.pk: document_of(row) for row in rows}, RandomVectors())
    return lambda query: retrieve(product=product, query=query)


def bare_search(articles, embedder):
    import bm25s
    from Stemmer import Stemmer

    texts = [f"{article['title']}\n{article['body']}" for article in articles]
    options = {"stopwords": "en", "stemmer": Stemmer("english"), "show_progress": False}
    index, matrix = bm25s.BM25(), RandomVectors().embed(texts)
    index.index(bm25s.tokenize(texts, **options), show_progress=False)

    def search(query):
        by_terms = index.get_scores(bm25s.tokenize(query, return_ids=False, **options)[0])
        return (by_terms + matrix @ embedder.embed([query])[0]).argpartition(-5)[-5:]

    return search


def main():
    django.setup()
    from knowledge.embedding import get_embedder

    embedder = get_embedder()
    assert embedder, "The embedding model cannot be had."
    articles = [prose.article(number) for number in range(ARTICLES)]
    searches = {"ours": proofdesk_search(articles), "bare": bare_search(articles, embedder)}
    times = {name: [] for name in searches}
    for query in map(prose.message, range(QUERIES)):
        for name, search in searches.items():
            started = time.perf_counter()
            assert len(search(query)) == 5
            times[name].append((time.perf_counter() - started) * 1000)
    print(json.dumps({name: median(each) for name, each in times.items()}))


if __name__ == "__main__":
    main()
