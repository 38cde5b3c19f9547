"""A turn as server-sent events, read from the chat's stored steps."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.db import DatabaseError
from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

from agents.api import waiting
from agents.api.serializers import ChatStepSerializer, as_id
from agents.models import Chat
from support.api.auth import caller
from support.api.inputs import Route
from support.database import release_database
from support.errors import Busy, Conflict

logger = logging.getLogger(__name__)

TURN_SECONDS = 300  # This covers a turn's work, and its waits between tries.
KEEP_ALIVE_SECONDS = 1  # Only a write finds out that the reader has gone.
LAST_EVENT_ID = OpenApiParameter(
    "Last-Event-ID",
    location=OpenApiParameter.HEADER,
    description="Replays what came after that event, and starts nothing again.",
)

Describe = Callable[[Chat], Mapping[str, Any]]


def documented(takes: type | None) -> Callable[..., Any]:
    fields = {
        "id": {"type": "string"},
        "event": {"type": "string", "enum": ["step", "done", "error"]},
        "data": {"type": "string", "description": "JSON."},
    }
    event = {"type": "object", "properties": fields}
    events = OpenApiResponse(event, description="`step` events, then `done`, or `error` with `retry`.")
    return extend_schema(
        request=takes, responses={(200, "text/event-stream"): events}, parameters=[LAST_EVENT_ID]
    )


class StreamView(Route):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that accepts only an event stream gets its errors in JSON, rather than a 406."""
        return JSONRenderer(), JSONRenderer.media_type


def last_step_seen(request: Request, **of_chat: Any) -> tuple[Chat, int] | None:
    """Returns the chat and step that Last-Event-ID names, if the request has one."""
    if not (given := request.headers.get(LAST_EVENT_ID.name)):
        return None
    step_id = as_id(given) // 2
    chat = caller(request).chats.filter(steps=step_id, **of_chat).first()
    if chat is None:
        raise NotFound(f"{LAST_EVENT_ID.name} names no event of yours on this route.")
    return chat, step_id


def start_or_replay(
    request: Request,
    given: Mapping[str, Any],
    start: Callable[..., Chat],
    describe: Describe,
    **of_chat: Any,
) -> StreamingHttpResponse:
    chat, after = last_step_seen(request, **of_chat) or (start(actor=caller(request), **given), 0)
    if (chat.product, chat.question) != (given["product"], given["question"]):
        raise Conflict(f"{LAST_EVENT_ID.name} belongs to another question. Leave it out to ask a new one.")
    return respond(chat, describe, after=after)


def respond(chat: Chat, describe: Describe, *, after: int) -> StreamingHttpResponse:
    headers = {"Cache-Control": "no-cache, no-store, no-transform", "X-Accel-Buffering": "no"}
    events = _Stream(chat, describe, after).events()
    return StreamingHttpResponse(events, content_type="text/event-stream; charset=utf-8", headers=headers)


class _Stream:
    """A step's event has twice its id, and a closing event the odd number after the last step's."""

    def __init__(self, chat: Chat, describe: Describe, after: int) -> None:
        self.chat, self.describe, self.after = chat, describe, after

    def events(self) -> Iterator[str]:
        """The web server closes this when the reader goes, which frees the slot."""
        try:
            yield from self._new_steps()
            if self.chat.is_working:
                with waiting.slot(self.chat.customer):
                    yield from self._follow()
            ending = self._error("The turn is taking long.") if self.chat.is_working else self._done()
        except Busy as refusal:
            ending = self._error(str(refusal))
        except DatabaseError:
            logger.exception("The stream of chat %s lost the database.", self.chat.pk)
            ending = self._error("The database is unreachable.")
        release_database()
        yield ending

    def _follow(self) -> Iterator[str]:
        seconds = TURN_SECONDS if self.chat.is_conversation else waiting.ONE_SHOT_SECONDS
        kept_alive = time.monotonic()
        for _ in waiting.polls(self.chat, seconds=seconds):
            yield from self._new_steps()
            if time.monotonic() - kept_alive >= KEEP_ALIVE_SECONDS:
                kept_alive = time.monotonic()
                yield ": working\n\n"

    def _new_steps(self) -> Iterator[str]:
        """The steps are read after the chat, so a turn that is seen to be over has all its steps here."""
        steps = list(self.chat.shown_steps().filter(pk__gt=self.after))
        release_database()  # A slow reader can hold up any write.
        for step in steps:
            self.after = step.pk
            yield _event("step", 2 * step.pk, ChatStepSerializer(step).data)

    def _done(self) -> str:
        return _event("done", 2 * self.after + 1, self.describe(self.chat))

    def _error(self, cause: str) -> str:
        retry = Busy.retry_seconds * 1000
        data = {"detail": f"{cause} Repeat the request with {LAST_EVENT_ID.name}.", "retry": retry}
        return f"retry: {retry}\n" + _event("error", 2 * self.after + 1, data)


def _event(name: str, event_id: int, data: Mapping[str, Any]) -> str:
    # JSON in ASCII has no line break of any kind, so no text can end the event.
    return f"id: {event_id}\nevent: {name}\ndata: {json.dumps(data)}\n\n"
