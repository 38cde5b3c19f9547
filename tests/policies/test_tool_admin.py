import html
import json

import pytest
from django.contrib.admin.models import LogEntry

from policies.models import Grant, Tool
from tests.factories import ProductFactory

TOOLS = "/admin/policies/tool/"
DEVICE = {"type": "object", "properties": {"device": {"type": "string"}}, "required": ["device"]}
FORM = {
    **{"key": "status", "description": "Status", "risk": "low", "read_only": "on", "enabled": "on"},
    **{"method": "GET", "url": "https://api.example.com/", "timeout": 10},
    **dict.fromkeys(["arguments", "query", "body", "keep", "verifies"], ""),
}


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def built_in(db):
    # A test that flushes the database takes the migration's rows with it.
    return Tool.objects.get_or_create(product=None, key="escalate", defaults={"read_only": True})[0]


@pytest.fixture
def relink(product, service):
    service.routes["/relink"] = {"state": "<b>ok</b>"}
    return Tool.objects.create(
        product=product,
        key="relink",
        arguments=DEVICE,
        method="POST",
        url=f"{service.url}/relink",
        body={"email": "{customer.email}", "device": "{arguments.device}"},
    )


@pytest.fixture
def try_it(pages, relink):
    values = {"email": "ann@example.com", "arguments": '{"device": "laptop"}'}
    return lambda **fields: pages.post(f"{TOOLS}{relink.pk}/try/", values | fields)


def test_a_tool_is_added_and_edited_with_history(pages, product, admin):
    pages.post(
        f"{TOOLS}add/", FORM | {"product": product.pk, "keep": "state\nplan.name", "query": '{"a": 1}'}
    )
    tool = product.tools.get()
    assert (tool.keep, tool.arguments, tool.query, tool.body) == (["state", "plan.name"], {}, {"a": 1}, None)

    pages.post(f"{TOOLS}{tool.pk}/change/", FORM | {"risk": "high", "product": ProductFactory().pk})

    tool = product.tools.get()
    assert (tool.risk, tool.keep, tool.query) == ("high", [], {})
    latest, first = tool.history.all()
    assert (first.risk, latest.history_user) == ("low", admin)
    assert "Risk" in pages.get(f"{TOOLS}{tool.pk}/history/").text
    assert "plan.name" in pages.get(f"{TOOLS}{tool.pk}/history/{first.history_id}/").text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"product": ""}, "This field is required"),
        ({"key": "relink"}, "already has a tool with that key"),
        ({"url": "https://{customer.id}.example.com"}, "scheme or host"),
        ({"query": "{'a': 1}"}, "line 1 column 2"),
        ({"query": '{"a": "\\u0000"}'}, "NUL"),
        ({"arguments": "[" * 5000}, "50 levels"),
        ({"arguments": "[]"}, "of an object"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refused_form_names_the_cause_and_keeps_the_text(pages, product, relink, change, cause):
    page = html.unescape(pages.post(f"{TOOLS}add/", FORM | {"product": product.pk} | change).text)

    assert cause in page
    assert all(typed in page for typed in change.values())
    assert product.tools.get() == relink


def test_a_built_in_tool_keeps_its_definition_and_cannot_be_deleted(pages, built_in, product):
    page = f"{TOOLS}{built_in.pk}"
    pages.post(f"{page}/change/", FORM | {"risk": "high", "read_only": "", "products": [product.pk]})
    pages.post(TOOLS, {"action": "delete_selected", "_selected_action": [built_in.pk], "post": "yes"})

    assert pages.post(f"{page}/delete/", {"post": "yes"}).status_code == 403
    assert pages.get(f"{page}/try/").status_code == 404
    built_in.refresh_from_db()
    built_in.full_clean()
    assert (built_in.key, built_in.url, built_in.read_only, built_in.risk) == ("escalate", "", True, "high")
    assert "Sync (built in)" in pages.get(TOOLS).text


def test_the_lists_say_what_is_granted(pages, product, relink):
    Tool.objects.filter(pk=relink.pk).update(permission="write")
    Grant.objects.create(product=ProductFactory(), permission="write")
    assert "write (not granted for Sync)" in pages.get(TOOLS).text

    for _ in range(2):
        pages.post("/admin/policies/grant/add/", {"product": product.pk, "permission": " write "})

    assert product.grants.get().history.count() == 1
    assert "write (granted)" in pages.get(TOOLS).text
    assert "relink" in pages.get("/admin/policies/grant/").text


def test_a_read_only_tool_is_tried_at_once_with_its_credential_hidden(
    pages, try_it, relink, service, monkeypatch
):
    Tool.objects.filter(pk=relink.pk).update(read_only=True, credential="TOOL_SECRET_X", passes_when="!state")
    assert "TOOL_SECRET_X is not set" in pages.get(f"{TOOLS}{relink.pk}/change/").text
    monkeypatch.setenv("TOOL_SECRET_X", "hunter2")

    page, form = try_it().text, pages.get(f"{TOOLS}{relink.pk}/change/").text

    [request] = service.requests
    assert request.headers["Authorization"] == "Bearer hunter2"
    assert "TOOL_SECRET_X is set" in form
    assert "hunter2" not in page + form
    for shown in (
        "Bearer [credential]",
        request.headers["Idempotency-Key"],
        "&lt;b&gt;ok",
        "Verdict: failed",
    ):
        assert shown in page


def test_a_change_is_shown_first_and_sent_once(try_it, service):
    trial = try_it().context["trial"]
    assert service.requests == []

    assert "Outcome: succeeded" in try_it(confirm=trial.confirmation).text
    assert "already been sent" in try_it(confirm=trial.confirmation).text

    [request] = service.requests
    assert request.json == json.loads(trial.request.splitlines()[-1])
    assert request.headers["Idempotency-Key"] in trial.request
    assert LogEntry.objects.get().change_message == "Tried it for ann@example.com: succeeded."


def test_a_confirmation_fits_only_the_request_that_was_shown(try_it, relink, service):
    confirmation = try_it().context["trial"].confirmation

    answers = [try_it(confirm=confirmation, email="bob@example.com"), try_it(confirm="yes")]
    Tool.objects.filter(pk=relink.pk).update(method="DELETE")
    answers.append(try_it(confirm=confirmation))

    assert all("Nothing was sent" in answer.text for answer in answers)
    assert service.requests == []


def test_a_trial_is_refused_with_its_cause(try_it, relink, service, settings, customer):
    Tool.objects.filter(pk=relink.pk).update(read_only=True, query={"id": "{customer.id}"})

    assert "No user has this address" in try_it().text
    assert "is a required property" in try_it(email=customer.email, arguments="").text
    assert "cannot be built" in try_it(email=customer.email, arguments='{"device": "\\ud800"}').text
    settings.HELPDESK_AGENT_KILL_SWITCH = True
    assert "so no tool is called" in try_it(email=customer.email).text
    assert service.requests == []


def test_only_admins_try_tools(signed_in, staff, relink):
    assert signed_in(staff).post(f"{TOOLS}{relink.pk}/try/").status_code == 302


def test_an_admin_lets_staff_approve(pages, staff):
    fields = {"email": staff.email, "role": "staff", "is_active": "on", "approves_tool_calls": "on"}

    pages.post(f"/admin/support/user/{staff.pk}/change/", fields)

    staff.refresh_from_db()
    assert staff.may_approve
