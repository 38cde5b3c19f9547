"""Keeps each MCP tool to the definition that an admin has seen."""

from typing import Any

from django.db import transaction

from policies.digests import digest, same
from policies.mcp.definitions import NOT_LISTED, Definition
from policies.models import Connection, Tool
from support.errors import Refused, Unavailable

LISTING_SECONDS = 15


def list_tools(connection: Connection) -> dict[str, Definition]:
    """Asks the server, and switches off each of the connection's tools that it has changed."""
    from policies.mcp.client import Failure, Visit

    tools = list(connection.tools.all())
    try:
        listed = Visit(connection, seconds=LISTING_SECONDS).list_tools()
    except Failure as failure:
        raise Unavailable(f"{failure} It said: {failure.said}" if failure.said else str(failure)) from None
    for tool in tools:
        _compare(tool, listed.get(tool.mcp_tool, NOT_LISTED))
    return listed


def require_reviewed(tool: Tool, definition: Definition) -> None:
    """Raises Refused unless what the server now says is what this copy of the tool was reviewed with."""
    current = _compare(tool, definition)
    if current and current.awaits_review:
        raise Refused("The server has changed this tool, so it is off until an admin reviews it.")
    if current is None or current.mcp_revision != tool.mcp_revision:
        raise Refused("The tool was edited.")
    if error := definition.get("error"):
        raise Refused(error)


def stamp(tool: Tool) -> str:
    """Stands for the old and the new definition that a review page shows."""
    return digest([tool.mcp_revision, tool.mcp_definition, tool.mcp_change])


def save(tool: Tool, reason: str, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(tool, name, value)
    tool._change_reason = reason  # type: ignore[attr-defined]
    tool.save()


def _compare(tool: Tool, definition: Definition) -> Tool | None:
    """Returns the row as it now is, or None if it no longer stands for the tool that was asked about."""
    row = Tool.objects.filter(pk=tool.pk, connection=tool.connection_id, mcp_tool=tool.mcp_tool)
    current = row.first()
    if current is None or not _is_news(current, definition):
        return current  # Nearly every call ends here, with no lock.
    with transaction.atomic():
        current = row.select_for_update(no_key=True).first()
        if current is None or not _is_news(current, definition):
            return current
        if current.mcp_definition:
            save(current, "Switched off, because the server changed it", mcp_change=definition)
        else:
            save(current, "Pinned what the server said at first contact", mcp_definition=definition)
    return current


def _is_news(tool: Tool, definition: Definition) -> bool:
    if not tool.mcp_definition:
        return "error" not in definition
    return not same(definition, tool.mcp_change if tool.awaits_review else tool.mcp_definition)
