"""The permissions and tools in product.yaml, in both directions."""

from contextlib import suppress
from typing import Any

from agents.folders.documents import flag, json_value
from agents.folders.saving import CHANGE_REASON, save_if_changed
from policies.models import Grant, Risk, Tool
from support.file_errors import BadFile, ErrorReport
from support.models import Product
from support.rows import Row

TEXTS = ("key", "description", "permission", "credential", "passes_when")
LISTS = ("keep", "verifies")
FIELDS = (
    *("key", "description", "risk", "enabled", "read_only", "permission", "credential"),
    *("arguments", "request", "timeout", "keep", "verifies", "passes_when"),
)
ALWAYS_WRITTEN = ("key", "description", "risk", "enabled", "request")
REQUEST_FIELDS = ("method", "url", "query", "json")


def save_permissions(row: Row, product: Product) -> None:
    """The file's list is the whole list."""
    if "permissions" not in row:
        return
    if not isinstance(row["permissions"], list | None):
        raise BadFile(row.place_of("permissions"), "permissions must be a list, such as [account.read].")
    wanted = row.texts("permissions")
    for grant in product.grants.all():
        if grant.permission not in wanted:
            grant._change_reason = CHANGE_REASON  # type: ignore[attr-defined]
            grant.delete()
    for permission in wanted:
        grant = product.grants.filter(permission=permission).first() or Grant(product=product)
        save_if_changed(grant, Row(row.place_of("permissions")), permission=permission)


def save_tools(row: Row, product: Product, report: ErrorReport) -> None:
    listed = row.get("tools") or []
    if not isinstance(listed, list) or not all(isinstance(item, Row) for item in listed):
        raise BadFile(row.place_of("tools"), "tools must be a list. Start each tool with “- key:”.")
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
        with suppress(BadFile):  # reported when the tool is saved
            row = item.tidied()
            if tool := stored.get(row.text("key").strip()):
                kept = [name for name in tool.verifies if name in _names(row, "verifies")]
                Tool.objects.filter(pk=tool.pk).update(verifies=kept)


def _save_tool(row: Row, tool: Tool, report: ErrorReport) -> None:
    row.allow_only(FIELDS, report)
    if not (risk := row.choice("risk", Risk.values, default="")):
        raise BadFile(row.place_of("risk"), f"A tool needs a risk: one of {', '.join(Risk.values)}.")
    if "request" not in row:
        raise BadFile(row.place, "A tool needs a request, such as {method: GET, url: …}.")
    request = row.section("request")
    request.allow_only(REQUEST_FIELDS, report)
    values = {
        **{name: row.text(name).strip() for name in TEXTS},
        **{name: _names(row, name) for name in LISTS},
        "risk": risk,
        # A load does not switch on what an admin has switched off, unless the file says so.
        "enabled": flag(row, "enabled", default=tool.enabled),
        "read_only": flag(row, "read_only", default=False),
        "arguments": _fields(row, "arguments"),
        "timeout": row.number("timeout") if "timeout" in row else Tool().timeout,
        "method": request.text("method").strip().upper() or Tool.Method.GET,
        "url": request.text("url").strip(),
        "query": _fields(request, "query"),
        "body": json_value(request, "json"),
    }
    row.lines |= request.lines | {"body": request.lines.get("json")}
    save_if_changed(tool, row, **values)


def _names(row: Row, name: str) -> list[str]:
    if isinstance(row.get(name), str) and "," in row[name]:
        raise BadFile(row.place_of(name), f"{name} must be a list: put [ and ] around it.")
    return row.texts(name)


def _fields(row: Row, name: str) -> dict[str, Any]:
    if row.get(name) is None:
        return {}
    if not isinstance(row[name], Row):
        raise BadFile(row.place_of(name), f"{name} must be a set of “name: value” fields.")
    return json_value(row, name)


def tool_fields(tool: Tool) -> dict[str, Any]:
    request = {"method": tool.method, "url": tool.url}
    request |= {"query": tool.query} if tool.query else {}
    request |= {"json": tool.body} if tool.body is not None else {}
    fields = {name: request if name == "request" else getattr(tool, name) for name in FIELDS}
    blank = Tool()
    return {
        name: value
        for name, value in fields.items()
        if name in ALWAYS_WRITTEN or value != getattr(blank, name)
    }
