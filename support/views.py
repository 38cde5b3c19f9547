"""Routes for operators."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django_prometheus.exports import ExportToDjangoView
from prometheus_client import CollectorRegistry, generate_latest

from support import disk, pulse
from support.loopback import LOOPBACK, is_from_this_computer

# This is separate from django-prometheus's registry, which drops custom collectors in its multiprocess mode.
STORED_METRICS = CollectorRegistry()


def healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    if disk.is_full():
        return JsonResponse({"status": "the disk is full"}, status=503)
    try:
        has_stopped = pulse.has_stopped()
    except DatabaseError:
        return JsonResponse({"status": "the database is unreachable"}, status=503)
    if has_stopped:
        return JsonResponse({"status": "the worker, beat or the broker has stopped"}, status=503)
    return JsonResponse({"status": "ok"})


def metrics(request: HttpRequest) -> HttpResponse:
    if settings.METRICS_TOKEN:
        given = request.headers.get("Authorization", "")
        allowed = constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}")
    else:
        # A proxy on the same machine also connects from loopback, but a site behind one has a public address.
        allowed = is_from_this_computer(request) and urlsplit(settings.SITE_URL).hostname in LOOPBACK
    if not allowed:
        return JsonResponse(
            {"detail": "Set METRICS_TOKEN and send it as a bearer token."},
            status=401,
            headers={"WWW-Authenticate": "Bearer"},
        )
    response = ExportToDjangoView(request)
    response.write(generate_latest(STORED_METRICS))
    return response
