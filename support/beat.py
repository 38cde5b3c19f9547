"""`celery beat` in half the memory. It sends tasks by name, so it has no need to load the apps."""

from logging.config import dictConfig

from celery.beat import Service
from django.conf import settings

from support.celery import app

if __name__ == "__main__":
    dictConfig(settings.LOGGING)
    Service(app, scheduler_cls=app.conf.beat_scheduler).start()
