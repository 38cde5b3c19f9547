"""Admin's pages for MCP: a server's tools, and the review of one that has changed."""

from difflib import SequenceMatcher
from typing import Any, cast

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents.tools import mcp_actions
from policies.digests import digest
from policies.mcp import reviews
from policies.mcp.definitions import NOT_LISTED, revealed, texts
from policies.models import Connection, Tool
from support.errors import Refused
from support.models import User

MOST_LINES_COMPARED = 2000


def server_tools(request: HttpRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection.objects.exclude(mcp=""), pk=pk)
    if request.method == "POST":
        name, stamp = request.POST.get("name", ""), request.POST.get("stamp", "")
        try:
            tool = mcp_actions.enable(connection=connection, name=name, stamp=stamp, actor=_actor(request))
        except Refused as refusal:
            messages.error(request, f"Nothing was enabled. {refusal}")
            return redirect(request.path)
        messages.success(request, f"{tool.key} is now one of {connection.product}'s tools.")
        return redirect("admin:policies_tool_change", tool.pk)

    page: dict[str, Any] = {"title": f"Tools of {connection.key}", "connection": connection}
    try:
        listed = reviews.list_tools(connection)
    except Refused as refusal:
        return _render(request, "server.html", page | {"error": refusal})
    tools = list(connection.tools.all())
    unlisted = {tool.mcp_tool: NOT_LISTED for tool in tools if tool.mcp_tool not in listed}
    page["cards"] = [
        {
            "name": revealed(name),
            "exact_name": name,
            "error": definition.get("error"),
            "texts": texts(definition),
            "stamp": digest(definition),
            "tools": [tool for tool in tools if tool.mcp_tool == name],
        }
        for name, definition in (unlisted | listed).items()
    ]
    return _render(request, "server.html", page)


def review(request: HttpRequest, pk: int) -> HttpResponse:
    tool = get_object_or_404(Tool.objects.exclude(mcp_tool=""), pk=pk)
    if request.method == "POST":
        try:
            return _act_on_review(request, tool)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)
    change = tool.mcp_change or tool.mcp_definition
    old, new = texts(tool.mcp_definition), texts(change)
    page = {
        "title": f"Review {tool.key}",
        "tool": tool,
        "error": change.get("error"),
        "parts": [_compared(label, old[label], new[label]) for label in old if old[label] or new[label]],
        "is_as_reviewed": old == new,
        "following": list(mcp_actions.following(tool)),
        "stamp": reviews.stamp(tool),
    }
    return _render(request, "review.html", page)


def _act_on_review(request: HttpRequest, tool: Tool) -> HttpResponse:
    assert tool.connection
    if "accept" not in request.POST:
        reviews.list_tools(tool.connection)
        messages.success(request, "The server has answered, and this page is up to date.")
        return redirect(request.path)
    switch_on, stamp = request.POST["accept"] == "on", request.POST.get("stamp", "")
    mcp_actions.accept_change(tool=tool, stamp=stamp, switch_on=switch_on, actor=_actor(request))
    messages.success(request, f"The change is accepted, and {tool.key} is {'on' if switch_on else 'off'}.")
    return redirect("admin:policies_tool_change", tool.pk)


def _compared(label: str, old: str, new: str) -> dict[str, Any]:
    """Both sides are shown whole, because a shortened one could hide what the server added."""
    sides = old.splitlines(), new.splitlines()
    matcher = SequenceMatcher(None, sides[0][:MOST_LINES_COMPARED], sides[1][:MOST_LINES_COMPARED])
    blocks = matcher.get_matching_blocks()
    marked = []
    for index, side in enumerate(sides):
        shared = {block[index] + offset for block in blocks for offset in range(block.size)}
        marked.append([(line, old != new and number not in shared) for number, line in enumerate(side)])
    return {"label": label, "is_changed": old != new, "old": marked[0], "new": marked[1]}


def _actor(request: HttpRequest) -> User:
    return cast(User, request.user)


def _render(request: HttpRequest, template: str, page: dict[str, Any]) -> HttpResponse:
    return render(request, f"admin/policies/mcp/{template}", admin.site.each_context(request) | page)
