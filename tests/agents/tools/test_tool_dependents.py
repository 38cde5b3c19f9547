"""What depends on a tool: runbooks, problem types, and the record of who tried it."""

import html
import json

import pytest
from django.contrib.admin.models import LogEntry

from agents.folders import load_product
from policies.models import Tool
from support.errors import Refused
from tests.agents.driving import proposal, work
from tests.agents.fixing import DEVICE, RELINK_STEP, STEPS
from tests.agents.folders.files import write_folder
from tests.factories import UserFactory
from tickets import actions
from tickets.records.erasing import erase_customer

TOOLS = "/admin/policies/tool/"
RENAMED = {"type": "object", "properties": {"name": {"type": "string"}}}
WIDENED = DEVICE | {"properties": DEVICE["properties"] | {"force": {"type": "boolean"}}}
BREAKING = {
    "renamed": RENAMED,
    "retyped": {"type": "object", "properties": {"device": {"type": "integer"}}},
    "one more required": WIDENED | {"required": ["device", "force"]},
}


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def relink(sync):
    tool = sync.add_relink(body=None)
    sync.add_runbook([*STEPS, RELINK_STEP])
    return tool


def text(response):
    return html.unescape(response.text)


def save(pages, tool, **changes):
    names = ["description", "risk", "method", "url", "timeout", "passes_when"]
    fields = {name: getattr(tool, name) for name in names} | {"arguments": json.dumps(tool.arguments)}
    fields |= {name: "on" for name in ("enabled", "read_only") if getattr(tool, name)}
    return pages.post(f"{TOOLS}{tool.pk}/change/", fields | changes, follow=True)


def delete(pages, tool):
    return pages.post(f"{TOOLS}{tool.pk}/delete/", {"post": "yes"})


def delete_in_bulk(pages, tool):
    return pages.post(TOOLS, {"action": "delete_selected", "_selected_action": [tool.pk], "post": "yes"})


def folder(path, product, files=None, **tool):
    tool = {"key": "relink", "description": "Relinks.", "risk": "low", "arguments": DEVICE} | tool
    settings = {"slug": product.slug, "tools": [tool | {"request": {"url": "https://api.example.com/"}}]}
    return write_folder(path, {"product.yaml": json.dumps(settings)} | (files or {}))


@pytest.mark.parametrize("way", [delete, delete_in_bulk])
def test_a_tool_that_a_runbook_uses_cannot_be_deleted(pages, relink, sync, way):
    assert "runbook “Not syncing” (sync_paused)" in text(way(pages, relink))
    assert sync.product.tools.count() == 1

    sync.add_runbook(STEPS)
    way(pages, relink)
    assert sync.product.tools.count() == 0


@pytest.mark.parametrize("schema", BREAKING.values(), ids=BREAKING)
def test_its_arguments_cannot_be_changed_so_that_the_runbook_breaks(pages, relink, schema, tmp_path):
    assert "runbook “Not syncing” (sync_paused)" in text(save(pages, relink, arguments=json.dumps(schema)))
    with pytest.raises(Refused, match=r"product\.yaml.*runbook “Not syncing”"):
        load_product(folder(tmp_path, relink.product, arguments=schema))

    assert relink.product.tools.get().arguments == DEVICE


def test_an_edit_that_breaks_nothing_is_saved_and_so_is_switching_off(pages, relink):
    save(pages, relink, arguments=json.dumps(WIDENED), enabled="")

    relink.refresh_from_db()
    assert (relink.arguments, relink.enabled) == (WIDENED, False)


def test_a_runbook_that_was_broken_already_does_not_lock_the_tool(pages, relink):
    Tool.objects.filter(pk=relink.pk).update(arguments=RENAMED)
    relink.refresh_from_db()

    save(pages, relink, enabled="")

    assert not relink.product.tools.get().enabled


def test_a_folder_may_change_a_tool_and_its_runbook_together(relink, tmp_path):
    steps = [RELINK_STEP | {"arguments": {"name": "primary"}}]
    runbook = json.dumps({"key": "sync_paused", "title": "Not syncing", "steps": steps})

    load_product(folder(tmp_path, relink.product, {"runbooks/a.json": runbook}, arguments=RENAMED))

    assert relink.product.tools.get().arguments == RENAMED


def test_an_earlier_version_counts_while_a_ticket_is_walking_it(pages, relink, sync, claude, ticket, staff):
    claude.script(proposal())
    work()
    sync.add_runbook(STEPS)

    assert f"under way on #{ticket.pk}" in text(delete(pages, relink))
    actions.take(ticket=ticket, actor=staff)
    assert delete(pages, relink).status_code == 302


def test_a_built_in_tool_cannot_be_taken_from_a_product_whose_runbook_uses_it(pages, sync):
    tool = Tool.objects.update_or_create(
        product=None, key="escalate", defaults={"all_products": True, "description": "Hands off."}
    )[0]
    sync.add_runbook([{"id": "person", "tool": "escalate"}])

    assert "runbook “Not syncing”" in text(save(pages, tool))
    assert "changed successfully" in text(save(pages, tool, products=[sync.product.pk]))


@pytest.mark.parametrize(("name", "is_mistyped"), [("sync_pasued", True), ("Sync_Paused", False)])
def test_a_mistyped_problem_type_is_pointed_out(pages, sync, article, tmp_path, name, is_mistyped):
    check = {"key": "status", "read_only": True, "arguments": {}, "verifies": [name], "passes_when": "ok"}

    saved = text(save(pages, sync.add_check(), verifies=name))
    warnings = "\n".join(load_product(folder(tmp_path, sync.product, **check)).warnings)

    hint = "“sync_pasued”, but no article has that problem type. Did you mean “sync_paused”?"
    assert (hint in saved, hint in warnings) == (is_mistyped, is_mistyped)
    assert (f"{name} (no such problem type)" in text(pages.get(TOOLS))) == is_mistyped


def test_a_folders_own_articles_count_as_problem_types(product, tmp_path):
    check = {"read_only": True, "arguments": {}, "verifies": ["fresh"], "passes_when": "ok"}
    files = {"articles/fresh.md": "# Fresh\n\nA new article."}

    assert load_product(folder(tmp_path, product, files, **check)).warnings == []


@pytest.mark.parametrize("named_by", ["email", "ticket", "argument"])
def test_admins_see_who_tried_a_tool_on_whom_until_erasure(pages, signed_in, admin, sync, ticket, named_by):
    customer = ticket.requester
    query, fields = {
        "email": ("{customer.email}", {"email": customer.email}),
        "ticket": ("{ticket.id}", {"ticket_id": ticket.pk}),
        "argument": ("{arguments.device}", {"arguments": json.dumps({"device": customer.email.upper()})}),
    }[named_by]
    tool = sync.add_check(query={"who": query}, arguments=DEVICE if named_by == "argument" else {})
    pages.post(f"{TOOLS}{tool.pk}/try/", fields)
    colleague = signed_in(UserFactory(role="admin"))

    for page in ("try", "history"):
        shown = text(colleague.get(f"{TOOLS}{tool.pk}/{page}/"))
        assert admin.email in shown and f"Tried it for {customer.email}: succeeded." in shown

    erase_customer(customer=customer, actor=admin)
    assert customer.email not in str(list(LogEntry.objects.values())).lower()
