"""Reads and writes the permissions and tools in product.yaml."""

from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import Field

from agents.folders.documents import json_value
from agents.folders.save import CHANGE_REASON, save_if_changed
from agents.tools import dependents
from policies.models import Grant, Risk, Tool
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Product
from support.rows import Row, as_texts
from support.schemas import Flag, Number, Schema, Text, one_of, read_with

ALWAYS_WRITTEN = ("key", "description", "risk", "enabled", "request")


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
    credential: Text = ""
    arguments: Row | None = None
    request: Row = Field(description="A tool needs a request, such as {method: GET, url: …}.")
    timeout: Number = str(Tool().timeout)
    keep: Annotated[list[str], read_with(as_names)] = []
    verifies: Annotated[list[str], read_with(as_names)] = []
    passes_when: Text = ""


class RequestFields(Schema):
    method: Text = ""
    url: Text = ""
    query: Row | None = None
    body: Any = Field(None, alias="json")


def save_permissions(wanted: list[str], place: Place, product: Product) -> None:
    """A permission that the file does not list is revoked."""
    for grant in product.grants.all():
        if grant.permission not in wanted:
            grant._change_reason = CHANGE_REASON  # type: ignore[attr-defined]
            grant.delete()
    for permission in filter(None, wanted):
        grant = product.grants.filter(permission=permission).first() or Grant(product=product)
        save_if_changed(grant, Row(place), permission=permission)


def save_tools(listed: list[Row], product: Product, report: ErrorReport) -> None:
    stored = {tool.key: tool for tool in product.tools.all()}
    _release_problem_types(listed, stored)
    seen: dict[str, Row] = {}
    for item in listed:
        with report.collect():
            tool_row = item.tidied()
            key = tool_row.text("key").strip()
            if (first := seen.setdefault(key, tool_row)) is not tool_row:
                raise BadFile(tool_row.place_of("key"), f"The key “{key}” is also used at {first.place}.")
            if Tool.objects.filter(product=None, key=key).exists():
                raise BadFile(tool_row.place_of("key"), f"“{key}” is a built-in tool. Choose another key.")
            _save_tool(tool_row, stored.get(key) or Tool(product=product), report)


def _release_problem_types(listed: list[Row], stored: dict[str, Tool]) -> None:
    """A problem type has one check, so tools give theirs up first, whatever their order in the file.

    Only the rows change. `stored` keeps the old values, so that the save that follows enters the history.
    """
    for item in listed:
        with suppress(Refused):  # It is reported when the tool is saved.
            row = item.tidied()
            if tool := stored.get(row.text("key").strip()):
                kept = [name for name in tool.verifies if name in as_names(row.get("verifies"), "verifies")]
                Tool.objects.filter(pk=tool.pk).update(verifies=kept)


def _save_tool(row: Row, tool: Tool, report: ErrorReport) -> None:
    fields = ToolFields.read(row, report)
    request_row = fields.request.tidied()
    request = RequestFields.read(request_row, report)
    values = fields.model_dump(exclude={"request", "arguments"}) | {
        # A load does not switch on what an admin has switched off, unless the file says so.
        "enabled": tool.enabled if fields.enabled is None else fields.enabled,
        "read_only": bool(fields.read_only),
        "arguments": json_value(row, "arguments") or {},
        "method": request.method.upper() or Tool.Method.GET,
        "url": request.url,
        "query": json_value(request_row, "query") or {},
        "body": json_value(request_row, "json"),
    }
    row.lines |= request_row.lines | {"body": request_row.lines.get("json")}
    save_if_changed(tool, row, **values)


def check_context(product: Product, listed: list[Row], place: Place, report: ErrorReport) -> None:
    """It runs on every load, because a file that leaves the context out may still edit one of its tools."""
    tools = {tool.key: tool for tool in Tool.objects.for_product(product.pk)}
    usable = Tool.objects.permitted(product.pk).filter(enabled=True)
    for key in product.context:
        if key not in tools:
            if not any(row.get("key") == key for row in listed):  # If it is, its own error is reported.
                meant = get_close_matches(key, tools, n=1)
                hint = f" Did you mean “{meant[0]}”?" if meant else ""
                report.add(place, f"context names “{key}”, but the product has no such tool.{hint}")
        elif unmet := dependents.unmet_as_context(tools[key]):
            report.add(place, f"context names “{key}”, so that tool must {unmet}.")
        elif tools[key] not in usable:
            report.warn(place, f"context names “{key}”, which is off or not permitted, so it will not run.")


def tool_fields(tool: Tool) -> dict[str, Any]:
    request = {"method": tool.method, "url": tool.url}
    request |= {"query": tool.query} if tool.query else {}
    request |= {"json": tool.body} if tool.body is not None else {}
    fields = {name: request if name == "request" else getattr(tool, name) for name in ToolFields.model_fields}
    blank = Tool()
    return {
        name: value
        for name, value in fields.items()
        if name in ALWAYS_WRITTEN or value != getattr(blank, name)
    }
