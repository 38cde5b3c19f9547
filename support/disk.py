"""Detects a full disk, which would otherwise look like a database that does not answer."""

import errno
import logging
import shutil
import sqlite3
import time

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext_lazy

logger = logging.getLogger(__name__)

FULL = gettext_lazy("The server's disk is full, so nothing was saved. Try again later.")
LEAST_FREE_BYTES = 2**20
# The database may be on a disk that this process cannot see, and then a failed write is the only sign.
REMEMBERED_SECONDS = 30
_failed_until = 0.0


def is_full() -> bool:
    return time.monotonic() < _failed_until or _has_no_space()


def explains(error: BaseException) -> bool:
    """Whether a full disk caused the error. If so, it is logged, and `is_full` says so for a while."""
    global _failed_until
    if not _is_for_lack_of_space(error):
        return False
    logger.error("The disk is full.")
    _failed_until = time.monotonic() + REMEMBERED_SECONDS
    return True


def _has_no_space() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES


def _is_for_lack_of_space(error: BaseException | None) -> bool:
    match error:
        case None:
            return False
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return True
        case _ if getattr(error, "sqlstate", "") == "53100":  # PostgreSQL's code for it.
            return True
        case sqlite3.OperationalError(sqlite_errorcode=code):
            # Where SQLite cannot make its log or its shared memory, it says only that a write failed.
            return code == sqlite3.SQLITE_FULL or _has_no_space()
    return _is_for_lack_of_space(error.__cause__)


class FullDiskMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not explains(error):
            return None
        # The page is rendered without the request, so that it needs no database.
        return render(None, "full_disk.html", {"message": FULL}, status=503)
