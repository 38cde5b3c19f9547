"""Settings and URLs for the peer, django-helpdesk: what its manual asks for, set up for production."""

import os

from django.urls import include, path
from django.utils.functional import SimpleLazyObject
from psycopg.conninfo import conninfo_to_dict

SECRET_KEY = "benchmark"
ALLOWED_HOSTS = ["localhost"]
SITE_ID = 1
STATIC_URL = "/static/"
ROOT_URLCONF = __name__
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
HELPDESK_TEAMS_MODE_ENABLED = False
INSTALLED_APPS = [
    *(
        f"django.contrib.{app}"
        for app in (
            "admin",
            "auth",
            "contenttypes",
            "humanize",
            "messages",
            "sessions",
            "sites",
            "staticfiles",
        )
    ),
    "rest_framework",
    "helpdesk",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
_server = conninfo_to_dict(os.environ["DATABASE_URL"])
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _server.pop("dbname"),
        "OPTIONS": _server,
        "CONN_MAX_AGE": None,
    }
}


def _urls():
    from django.contrib import admin

    return [path("admin/", admin.site.urls), path("", include("helpdesk.urls"))]


urlpatterns = SimpleLazyObject(_urls)  # not before the apps are loaded
