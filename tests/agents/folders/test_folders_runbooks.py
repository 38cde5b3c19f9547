import json

import pytest

from agents.folders import dump_product, load_product
from policies.models import Grant, Tool
from runbooks.models import Runbook, Version
from support.errors import Refused
from support.models import Product
from tests.agents.folders.files import write_folder

pytestmark = pytest.mark.django_db

PRODUCT = """\
slug: sync
permissions: [account.read, account.write]
tools:
  - key: sync_status
    description: Whether files are syncing.
    risk: Low
    read_only: yes
    permission: account.read
    credential: TOOL_SECRET_SYNC
    request: {method: get, url: "https://api.example.com/status", query: {email: "{customer.email}", n: 3}}
    timeout: 5
    keep: [state]
    verifies: [paused]
    passes_when: "state == 'healthy'"
  - key: relink
    description: Signs a device in again.
    risk: high
    enabled: false
    arguments:
      type: object
      properties: {device: {type: string}, force: {type: boolean}, wait: {type: number, minimum: 0.50}}
    request:
      method: POST
      url: https://api.example.com/relink
      json: {device: "{arguments.device}", all: [True, "true", 1e3, "1e3", 007, no, null]}
"""
RUNBOOK = """\
key: paused
title: 404
steps:
  - id: 1.10
    ask: Is the icon grey?
    answers: {yes: 2, no: 3, "true": }
  - id: 2
    Ask: |
      Which one?
      Look closely.
    answers: [No, true, 1.0]
  - id: 3
    tool: relink
    arguments: {device: "3", force: true, wait: 1.50}
"""
FILES = {"product.yaml": PRODUCT, "runbooks/paused.yaml": RUNBOOK}


@pytest.fixture
def load(tmp_path_factory):
    return lambda files: load_product(write_folder(tmp_path_factory.mktemp("product"), FILES | files)).product


def contents(product):
    tools = [tool | {"id": 0, "product_id": 0} for tool in product.tools.values()]
    runbooks = product.runbooks.values_list("key", "title", "enabled", "versions__steps")
    grants = product.grants.values_list("permission")
    return json.dumps([tools, list(runbooks), list(grants)], sort_keys=True)


def test_ids_and_answers_are_text_and_arguments_keep_their_types(load):
    product = load({})
    first, second, third = Version.objects.get().flow.steps
    assert [(each.label, each.then) for each in first.answers] == [("yes", "2"), ("no", "3"), ("true", "")]
    assert (first.id, second.labels) == ("1.10", ["No", "true", "1.0"])
    assert json.dumps(third.arguments, sort_keys=True) == '{"device": "3", "force": true, "wait": 1.5}'
    relink, status = product.tools.all()
    assert relink.body["all"] == [True, "true", 1000, "1e3", "007", "no", None]
    assert (relink.enabled, relink.arguments["properties"]["wait"]["minimum"]) == (False, 0.5)
    assert (status.risk, status.method, status.timeout, status.keep) == ("low", "GET", 5, ["state"])
    assert status.can_be_a_check


def test_checks_can_trade_problem_types_in_one_load(load):
    def checks(**verifies):
        shared = {"description": "D", "risk": "low", "read_only": True, "passes_when": "ok"}
        tools = [
            {"key": key, "verifies": names, "request": {"url": "https://a.example"}, **shared}
            for key, names in verifies.items()
        ]
        product = load(
            {"product.yaml": json.dumps({"slug": "s", "tools": tools}), "runbooks/paused.yaml": None}
        )
        return {tool.key: [each.verifies for each in tool.history.all()] for tool in product.tools.all()}

    checks(a=["x"], b=["y", "z"], c=["w"])
    histories = checks(a=["y"], b=["x", "z"], c=["w"])

    assert histories == {"a": [["y"], ["x"]], "b": [["x", "z"], ["y", "z"]], "c": [["w"]]}
    with pytest.raises(Refused, match="b is already the check for z"):
        checks(a=["z"])
    assert Tool.objects.get(key="a").verifies == ["y"]


def test_json_with_tabs_and_escapes(load):
    steps = [{"id": 1, "say": "Tap 🙂 {"}, {"id": 2, "tool": "relink", "arguments": {"wait": 2}}]
    text = json.dumps({"key": "a", "title": "A", "enabled": False, "steps": steps}, indent="\t")
    load({"runbooks/paused.yaml": None, "runbooks/a.JSON": text})
    first, second = Version.objects.get(runbook__enabled=False).flow.steps
    assert (first.id, first.text, second.arguments) == ("1", "Tap 🙂 {", {"wait": 2})


def test_a_dump_loads_back_whole(load, tmp_path):
    product = load({"runbooks/b.yml": "{key: ../B, title: B, enabled: no, steps: [{id: a, say: '1e3'}]}"})
    before = contents(product)
    dump_product(product, tmp_path)
    product.delete()
    assert contents(load_product(tmp_path).product) == before


def test_loading_again_writes_nothing_and_switches_nothing_on(load):
    load({})
    Tool.objects.filter(key="sync_status").update(enabled=False)
    Runbook.objects.update(enabled=False)
    product = load({})
    assert [model.history.count() for model in (Tool, Grant, Runbook)] == [2, 2, 1]
    assert (Version.objects.count(), Runbook.objects.get().enabled) == (1, False)
    assert not product.tools.filter(enabled=True).exists()


@pytest.mark.parametrize(
    ("line", "left"),
    [("", 2), ("permissions: [account.read]", 1), ("permissions: []", 0), ("permissions:", 0)],
)
def test_permissions_are_the_whole_list(load, line, left):
    load({})
    product = load({"product.yaml": f"slug: sync\n{line}"})
    assert (product.grants.count(), product.tools.count()) == (left, 2)


def test_another_products_tools_are_left_alone(load):
    first = load({})
    before = contents(first)
    load({"product.yaml": PRODUCT.replace("slug: sync", "slug: other").replace("risk: high", "risk: medium")})
    assert contents(first) == before


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("product.yaml", "    risk: high\n", "", "line 15: A tool needs a risk"),
        ("product.yaml", "key: relink", "key: escalate", "line 15: “escalate” is a built-in tool"),
        ("product.yaml", "key: relink", "key: sync_status", "line 15: The key “sync_status” is also used"),
        ("product.yaml", "read_only: yes", "readonly: yes", "line 7: “readonly” is not a field. Did you"),
        ("product.yaml", "read_only: yes", "read_only: maybe", "line 7: read_only is “maybe”"),
        ("product.yaml", "timeout: 5", "timeout: 1.5", "line 11: timeout"),
        ("product.yaml", "method: POST", "method: SEND", "line 23: method"),
        ("product.yaml", '"{customer.email}"', "{customer.email}", "line 10: Put quotes around the place"),
        ("product.yaml", "007", "1e999", "line 25: json has a number that JSON cannot hold"),
        ("product.yaml", "007", '"\\0"', "line 25: json contains a NUL"),
        ("product.yaml", "[account.read, account.write]", "a, b", "line 2: permissions must be a list"),
        ("runbooks/paused.yaml", "no: 3", "no: 4", "line 6: Step 1 (“1.10”): The target “4” is unknown"),
        ("runbooks/paused.yaml", "force: true", "force: 1", "line 14: Step 3 (“3”): The arguments do not"),
        ("runbooks/paused.yaml", "title: 404\n", "", "line 1: A runbook needs a title"),
        ("runbooks/paused.yaml", "404", "a" * 501, "line 1: The runbook's title has 501 characters"),
        ("runbooks/paused.yaml", "steps:", "step:", "line 3: “step” is not a field. Did you mean “steps”?"),
        ("runbooks/z.yaml", "", "key: PAUSED\ntitle: A", "line 1: The key “PAUSED” is also used in"),
        ("runbooks/a.json", "", '{"key": "}",\n"title": "A", "steps": [\n{"id": 1}]}', "line 3: Step 1"),
        ("runbooks/a.json", "", '{"key": "a",\n"title" 1}', "line 2: This is not JSON"),
        ("runbooks/a.json", "", "[]", "line 1: Expected one JSON object"),
        ("runbooks/a.json", "", "[" * 5000, "nested more than 50"),
        ("runbooks/a.docx", "", "Text", "A runbook's file must end in"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_file_line_and_cause_and_stores_nothing(load, name, old, new, expected):
    with pytest.raises(Refused) as refusal:
        load({name: FILES.get(name, "").replace(old, new)})
    assert any(name in line and expected in line for line in str(refusal.value).splitlines())
    assert not Product.objects.exists()
    assert not Tool.history.exists()
