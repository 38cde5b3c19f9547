"""`python -m tests.benchmarks.help_centre`: CPU time of public pages, on SQLite, with BM25 alone."""

import os
import time
from itertools import count
from statistics import median

import django

from . import prose, scratch

SIZES, REPEATS = (50, 10_000), 30
PAGES = {
    "Front page": "/help/sync/",
    "Its second page": "/help/sync/?page=2",
    "Article": "/help/sync/article/?key=article_7",
    "Missing article": "/help/sync/article/?key=missing",
    "Search": "/help/sync/?q=files+stopped+syncing",
    "Sitemap file": "/sitemap.xml?product=sync",
}


def measure():
    from django.core.management import call_command
    from django.test import Client

    from knowledge.models import Article
    from support.models import Product

    call_command("migrate", verbosity=0)
    product = Product.objects.create(slug="sync", name="Sync", help_centre="public", colour="#1f6feb")
    client, readers = Client(SERVER_NAME="localhost"), count()

    def milliseconds(url):
        began = time.process_time()
        assert client.get(url, REMOTE_ADDR=f"2001:db8:{next(readers):x}::1").status_code in (200, 404)
        return (time.process_time() - began) * 1000

    for size in SIZES:
        numbers = range(product.articles.count(), size)
        articles = [Article(product=product, **prose.article(number)) for number in numbers]
        Article.history.bulk_history_create(Article.objects.bulk_create(articles))
        for url in PAGES.values():
            milliseconds(url)
        product.articles.first().save()
        for name, url in PAGES.items():
            first, *later = (milliseconds(url) for _ in range(1 + REPEATS))
            print(f"| {size:,} | {name} | {median(later):.1f} ms | {first:.0f} ms after an edit |")


if __name__ == "__main__":
    with scratch.folder() as data:
        os.environ.update(DJANGO_SETTINGS_MODULE="support.settings", DATA_DIR=str(data), HF_HOME=str(data))
        os.environ.update(DATABASE_URL="", REDIS_URL="", HF_HUB_OFFLINE="1", SITE_URL="http://localhost")
        django.setup()
        measure()
