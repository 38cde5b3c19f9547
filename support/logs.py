"""Logs as lines of JSON, with the ids of what was being worked on and none of its text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from django.core.exceptions import ImproperlyConfigured
from django.db import InterfaceError, OperationalError
from kombu.exceptions import KombuError
from redis.exceptions import RedisError

from support.redaction import redact

# Any other error may quote the value that caused it, which is as likely as not a customer's words.
_SAFE_TO_QUOTE = (
    OSError,
    ImportError,
    ImproperlyConfigured,
    InterfaceError,
    OperationalError,
    KombuError,
    RedisError,
)

_ids: ContextVar[dict[str, int] | None] = ContextVar("ids", default=None)


def begin() -> None:
    """Clears the ids when a request or a task starts, because its thread has served others."""
    _ids.set({})


def note(**ids: int | None) -> None:
    """Adds these ids to every log line until the request or task ends."""
    _ids.set(noted() | {name: value for name, value in ids.items() if value is not None})


def noted() -> dict[str, int]:
    return _ids.get() or {}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": redact(_message(record)),
            **noted(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["traceback"] = redact(_traceback(record.exc_info[1]))
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    match record.name, record.args:
        case "django.request", _:  # the address may hold a mailed link's token
            return "The request failed."
        case "gunicorn.error", _ if str(record.msg).startswith(("Error handling", "Invalid request")):
            return "The web server could not handle a request."
        case "celery.app.trace", {"name": task, "description": what, "exc": _}:
            return f"Task {task} {what}."
        case _, tuple(args) if args:
            return str(record.msg) % tuple(_error(a) if isinstance(a, BaseException) else a for a in args)
    return record.getMessage()


def _error(error: BaseException) -> str:
    name = type(error).__name__
    return f"{name}: {error}" if isinstance(error, _SAFE_TO_QUOTE) else name


def _traceback(error: BaseException | None) -> str:
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    parts = ("".join(traceback.format_tb(link.__traceback__)) + _error(link) for link in reversed(chain))
    return "\nwhich led to\n".join(parts)
