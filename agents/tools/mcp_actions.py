"""An admin enables a tool of an MCP server, or accepts a change to one."""

import itertools
import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from agents.tools import dependents
from policies.digests import digest, same
from policies.mcp import reviews
from policies.mcp.definitions import NOT_LISTED, Definition, revealed
from policies.models import Connection, Risk, Tool
from support.errors import Conflict, Refused
from support.limits import shorten
from support.models import User

LONGEST_DESCRIPTION, LONGEST_KEY = 500, 90


def enable(*, connection: Connection, name: str, stamp: str, actor: User) -> Tool:
    """`stamp` is the digest of the definition that the admin saw."""
    definition = reviews.list_tools(connection).get(name, NOT_LISTED)
    if error := definition.get("error"):
        raise Refused(error)
    if digest(definition) != stamp:
        raise Conflict("The server changed this tool after you opened the page. Read it again first.")
    with transaction.atomic():
        connection.product.lock()
        if tool := connection.tools.filter(mcp_tool=name).first():
            return tool  # The button was pressed twice.
        tool = Tool(product=connection.product, connection=connection, key=_free_key(connection, name))
        starts_as = {"risk": Risk.HIGH, "read_only": False, **_taken_from(definition, name)}
        _save(tool, actor, "Enabled from its server", mcp_tool=name, mcp_definition=definition, **starts_as)
    return tool


@transaction.atomic
def accept_change(*, tool: Tool, stamp: str, switch_on: bool, actor: User) -> None:
    """`stamp` stands for the difference that the admin saw."""
    assert tool.product
    tool.product.lock()
    tool.refresh_from_db(from_queryset=Tool.objects.select_for_update(no_key=True))
    if not tool.awaits_review:
        raise Conflict("This change has already been reviewed.")
    if reviews.stamp(tool) != stamp:
        raise Conflict("The tool changed again after you opened the page. Review what it says now.")
    change: Any = tool.mcp_change
    if error := change.get("error"):
        raise Refused(error)
    taken = following(tool)
    edited = Tool(arguments=taken.get("arguments", tool.arguments), read_only=tool.read_only)
    if broken := dependents.broken_by(tool, edited):
        raise Refused(f"{broken[0]} Change that step, or the tool's own arguments, first.")
    reason = "Accepted the server's change"
    _save(tool, actor, reason, mcp_definition=change, mcp_change=None, enabled=switch_on, **taken)


def following(tool: Tool) -> dict[str, Any]:
    """Returns the fields that accepting its change would update: those still as the server gave them."""
    old, new = (_taken_from(each, tool.mcp_tool) for each in (tool.mcp_definition, tool.mcp_change or {}))
    return {
        name: value
        for name, value in new.items()
        if same(getattr(tool, name), old[name]) and not same(value, old[name])
    }


def _taken_from(definition: Definition, name: str) -> dict[str, Any]:
    words = " ".join(str(definition.get("description", "")).split()) or name
    description = shorten(revealed(words), LONGEST_DESCRIPTION)
    return {"description": description, "arguments": definition.get("inputSchema", {})}


def _free_key(connection: Connection, name: str) -> str:
    """Expressions read a result by this key, so it has no hyphen or dot."""
    taken = set(Tool.objects.filter(product=None).values_list("key", flat=True))
    taken |= set(connection.product.tools.values_list("key", flat=True))
    plain, prefixed = (_as_key(text) for text in (name, f"{connection.key}_{name}"))
    keys = itertools.chain([plain, prefixed], (f"{prefixed}_{number}" for number in itertools.count(2)))
    return next(key for key in keys if key and key not in taken)


def _as_key(text: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", text.lower()))[:LONGEST_KEY]


def _save(tool: Tool, actor: User, reason: str, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(tool, name, value)
    try:
        tool.full_clean()
    except ValidationError as error:
        raise Refused(f"The tool cannot be saved as the server gives it. {error.messages[0]}") from None
    tool._history_user = actor  # type: ignore[attr-defined]
    reviews.save(tool, reason)
