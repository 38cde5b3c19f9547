"""Calls a product's tool, or shows what it would send, whatever kind of tool it is."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, Unpack

from policies import http_tools
from policies.mcp import tools as mcp_tools
from policies.models import Tool
from policies.outcomes import Outcome


class Details(TypedDict):
    subject: http_tools.Subject
    arguments: dict[str, Any]
    inputs: NotRequired[Mapping[str, Any] | None]
    idempotency_key: str


def call(tool: Tool, *, seconds: float, **details: Unpack[Details]) -> Outcome:
    """A failing service or a bad definition gives an Outcome, never an exception."""
    return (mcp_tools if tool.is_mcp else http_tools).call(tool, seconds=seconds, **details)


def describe(tool: Tool, **details: Unpack[Details]) -> str:
    """Returns the request as text that holds no secret, or raises Unsendable."""
    if tool.is_mcp:
        return mcp_tools.describe(tool, **details)
    request = http_tools.build_request(tool, **details)
    headers = [f"{name.decode()}: {value.decode()}" for name, value in request.headers.raw]
    return "\n".join([f"{request.method} {request.url}", *headers, "", request.content.decode()]).strip()
