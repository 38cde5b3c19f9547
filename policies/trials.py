"""An admin's own call of an HTTP tool, from the "Try it" page."""

import json
import uuid
from dataclasses import dataclass
from typing import Any

import httpx2
from django.core.cache import cache
from django.utils.crypto import salted_hmac

from policies import http_tools, placeholders
from policies.models import KillSwitch, Tool
from policies.outcomes import Outcome
from support.errors import Conflict, Refused, Unavailable

_REMEMBERED_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Trial:
    request: str
    outcome: Outcome | None = None
    confirmation: str = ""  # Posting this back sends this request and no other.

    @property
    def result(self) -> str:
        result = self.outcome and self.outcome.result
        return "" if result is None else json.dumps(result, indent=2, ensure_ascii=False)


def try_tool(
    tool: Tool, *, subject: http_tools.Subject, arguments: dict[str, Any], confirmation: str = ""
) -> Trial:
    """A tool that changes something is only shown, until the request that was shown is confirmed."""
    if KillSwitch.stops_the_ai():
        raise Unavailable("The kill switch is on, so no tool is called.")
    key = confirmation.partition(":")[0] or str(uuid.uuid4())
    details: dict[str, Any] = {"subject": subject, "arguments": arguments, "idempotency_key": key}
    try:
        request = _as_text(http_tools.build_request(tool, **details))
    except placeholders.Unsendable as error:
        raise Refused(f"{error} Nothing was sent.") from None
    if not tool.read_only:
        signature = salted_hmac(__name__, tool.fingerprint + request, algorithm="sha256").hexdigest()
        expected = f"{key}:{signature}"
        if not confirmation:
            return Trial(request, confirmation=expected)
        if confirmation != expected:
            raise Conflict("The tool or the values changed after the request was shown. Nothing was sent.")
        # A double click or a reload posts the same confirmation again.
        if not cache.add(f"trial:{key}", True, _REMEMBERED_SECONDS):
            raise Conflict("That request has already been sent, and was not sent again.")
    return Trial(request, http_tools.call(tool, **details, seconds=tool.timeout))


def _as_text(request: httpx2.Request) -> str:
    headers = [f"{name.decode()}: {value.decode()}" for name, value in request.headers.raw]
    return "\n".join([f"{request.method} {request.url}", *headers, "", request.content.decode()]).strip()
