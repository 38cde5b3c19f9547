import gc

from support.celery import app as celery_app

__all__ = ["celery_app"]

# At the default of 700, a fifth of start-up goes on searching Django's own long-lived objects for garbage.
gc.set_threshold(50_000)
