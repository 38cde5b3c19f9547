import gc
import os

from support.celery import app as celery_app

__all__ = ["celery_app"]

# At the default of 700, a fifth of start-up goes on searching Django's own long-lived objects for garbage.
gc.set_threshold(50_000)
# numpy's threads spin after a large product, which costs a search among 10,000 articles more than its work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
