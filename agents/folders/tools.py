"""Reads and writes the permissions and tools in product.yaml."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from agents.folders.documents import json_value
from agents.folders.save import CHANGE_REASON, by_key, save_if_changed
from agents.tools import dependents
from policies.models import Connection, Grant, Risk, Tool
from policies.rules import Rules
from policies.vocabulary import did_you_mean
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Product
from support.rows import Row, as_texts
from support.schemas import Flag, Number, Schema, Text, one_of, read_with

ALWAYS_WRITTEN = ("key", "description", "risk", "enabled")
JSON_FIELDS = ("arguments", "mcp_definition", *Rules.model_fields)


def as_names(value: Any, name: str) -> list[str]:
    if isinstance(value, str) and "," in value:
        raise Refused(f"{name} must be a list: put [ and ] around it.")
    return as_texts(value, name)


class ToolFields(Schema):
    key: Text = ""
    description: Text = ""
    risk: Annotated[str, one_of(Risk.values)] = Field(
        min_length=1, description=f"A tool needs a risk: one of {', '.join(Risk.values)}."
    )
    enabled: Flag = None
    read_only: Flag = None
    permission: Text = ""
    connection: Text = ""
    credential: Text = ""
    mcp_tool: Text = ""
    arguments: Row | None = None
    # The model checks the shapes of these four, as it does for Admin.
    choose_from: Any = None
    requires: Any = None
    raise_risk: Any = None
    limit: Any = None
    summary: Text = ""
    request: Row | None = None
    timeout: Number = str(Tool().timeout)
    result: Text = ""
    keep: Annotated[list[str], read_with(as_names)] = []
    links: Annotated[list[str], read_with(as_names)] = []
    verifies: Annotated[list[str], read_with(as_names)] = []
    passes_when: Text = ""
    mcp_definition: Row | None = None


class RequestFields(Schema):
    method: Text = ""
    url: Text = ""
    query: Row | None = None
    body: Any = Field(None, alias="json")
    form: Row | None = None


def save_permissions(wanted: list[str], place: Place, product: Product) -> None:
    """A permission that the file does not list is revoked."""
    for grant in product.grants.all():
        if grant.permission not in wanted:
            grant._change_reason = CHANGE_REASON  # type: ignore[attr-defined]
            grant.delete()
    for permission in filter(None, wanted):
        grant = product.grants.filter(permission=permission).first() or Grant(product=product)
        save_if_changed(grant, Row(place), permission=permission)


def save_tools(
    listed: list[Row], product: Product, connections: Mapping[str, Connection | None], report: ErrorReport
) -> None:
    """`connections` has None for one whose own error has been reported."""
    rows, stored = by_key(listed, report), {tool.key: tool for tool in product.tools.all()}
    wanted: dict[str, dict[str, Any]] = {}
    for key, row in rows.items():
        with report.collect():
            if Tool.objects.filter(product=None, key=key).exists():
                raise BadFile(row.place_of("key"), f"“{key}” is a built-in tool. Choose another key.")
            if values := _read_tool(row, connections, report):
                wanted[key] = values
    _release_problem_types(wanted, stored)
    # A tool may read one that comes later in the file, so each is checked against the file as a whole.
    peers = Tool(product=product).peers | {key: Tool(**wanted.get(key, {})) for key in rows}
    for key, values in wanted.items():
        with report.collect():
            tool = stored.get(key) or Tool(product=product)
            tool.peers = peers
            save_if_changed(tool, rows[key], **values)
            if tool.awaits_review:
                report.warn(rows[key].place, f"“{key}” stays off until its change is reviewed in Admin.")


def _release_problem_types(wanted: dict[str, dict[str, Any]], stored: dict[str, Tool]) -> None:
    """A problem type has one check, so tools give theirs up first, whatever their order in the file.

    Only the rows change. `stored` keeps the old values, so that the save that follows enters the history.
    """
    for key in wanted.keys() & stored.keys():
        kept = [name for name in stored[key].verifies if name in wanted[key]["verifies"]]
        Tool.objects.filter(pk=stored[key].pk).update(verifies=kept)


def _read_tool(
    row: Row, connections: Mapping[str, Connection | None], report: ErrorReport
) -> dict[str, Any] | None:
    """Returns the values of the model's fields, or None if the tool's connection could not be saved."""
    fields = ToolFields.read(row, report)
    if fields.connection and fields.connection not in connections:
        hint = did_you_mean(fields.connection, connections)
        raise BadFile(row.place_of("connection"), f"There is no connection “{fields.connection}”.{hint}")
    connection = connections[fields.connection] if fields.connection else None
    if fields.connection and not connection:
        return None
    if connection and connection.mcp:
        fields.mcp_tool = fields.mcp_tool or fields.key
    if fields.request is None and not fields.mcp_tool:
        raise BadFile(row.place_of("request"), "A tool needs a request, such as {method: GET, url: …}.")
    request_row = (fields.request or Row(row.place)).tidied()
    if "body" in request_row and "json" not in request_row and fields.mcp_tool:
        request_row.put("json", request_row.pop("body"), request_row.lines["body"])
    request = RequestFields.read(request_row, report)
    row.lines |= request_row.lines | {"body": request_row.lines.get("json")}
    values = fields.model_dump(exclude={"request", "enabled", *JSON_FIELDS})
    for name in Rules.model_fields.keys() & row.keys():
        row[name] = _tidied_rules(row[name], has_own_names=name == "choose_from")
    for name in JSON_FIELDS:
        values[name] = json_value(row, name) if row.get(name) is not None else getattr(Tool(), name)
    if not values["mcp_definition"]:  # The one that was reviewed stays.
        del values["mcp_definition"]
    # A load does not switch on what an admin has switched off, unless the file says so.
    values |= {} if fields.enabled is None else {"enabled": fields.enabled}
    return values | {
        "read_only": bool(fields.read_only),
        "connection": connection,
        "method": request.method.upper() or Tool.Method.GET,
        "url": request.url,
        "query": json_value(request_row, "query") or {},
        "body": json_value(request_row, "json"),
        "form": json_value(request_row, "form"),
    }


def _tidied_rules(value: Any, *, has_own_names: bool = False) -> Any:
    """Rules take any letter case, as the rest of the file does. The names of arguments stay as written."""
    if isinstance(value, list):
        return [_tidied_rules(item) for item in value]
    if not isinstance(value, Row):
        return value
    row = value if has_own_names else value.tidied()
    for name, inner in row.items():
        row[name] = inner.lower() if name == "to" and isinstance(inner, str) else _tidied_rules(inner)
    return row


def check_context(product: Product, listed: list[Row], place: Place, report: ErrorReport) -> None:
    """It runs on every load, because a file that leaves the context out may still edit one of its tools."""
    tools = {tool.key: tool for tool in Tool.objects.for_product(product.pk)}
    usable = Tool.objects.permitted(product.pk).filter(enabled=True)
    for key in product.context:
        if key not in tools:
            if not any(row.get("key") == key for row in listed):  # If it is, its own error is reported.
                hint = did_you_mean(key, tools)
                report.add(place, f"context names “{key}”, but the product has no such tool.{hint}")
        elif unmet := dependents.unmet_as_context(tools[key]):
            report.add(place, f"context names “{key}”, so that tool must {unmet}.")
        elif tools[key] not in usable:
            report.warn(place, f"context names “{key}”, which is off or not permitted, so it will not run.")


def tool_fields(tool: Tool) -> dict[str, Any]:
    request: dict[str, Any] = {} if tool.mcp_tool else {"method": tool.method, "url": tool.url}
    request |= {"query": tool.query} if tool.query else {}
    request |= {"json": tool.body} if tool.body is not None else {}
    request |= {"form": tool.form} if tool.form is not None else {}
    special = {"request": request, "connection": tool.connection and tool.connection.key}
    blank = Tool()
    fields: dict[str, Any] = {}
    for name in ToolFields.model_fields:
        if name in special:
            fields |= {name: special[name]} if special[name] else {}
        elif name in ALWAYS_WRITTEN or getattr(tool, name) != getattr(blank, name):
            fields[name] = getattr(tool, name)
    return fields
