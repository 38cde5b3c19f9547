"""The phone company's tools and runbooks. Each request names its ticket, so that the service can judge it."""

from policies.models import Budget
from tests.agents.fixing import Sync
from tests.factories import ArticleFactory

PROBLEMS = ["no_data", "overcharged", "extras"]
MOST_GB = 2
MOST_A_DAY = 1
RUNBOOKS = {
    "usable": [
        {"id": "active", "if": "steps.line.active", "then": "end", "else": "person"},
        {"id": "person", "hand_off": "{steps.line.number} is suspended."},
    ],
    "no_data": [
        {"id": "lines", "tool": "line", "each": "results.account.lines", "arguments": {"line": "{item}"}},
        {"id": "line", "collect": "Which one?", "choose_from": {"list": "steps.lines", "label": "number"}},
        {"id": "usable", "call": "usable"},
        {"id": "gb", "collect": "How much?", "schema": {"type": "number", "maximum": MOST_GB}},
        {
            "id": "add",
            "tool": "top_up",
            "arguments": {"line": "{steps.line.id}", "plan": {"gb": "{steps.gb}"}},
        },
        {"id": "settle", "wait": "30m"},
        {"id": "restart", "say": "Restart the phone."},
    ],
}


def furnish(service, product):
    def tool(key, query=None, takes=None, optional=None, **fields):
        schema = {
            "type": "object",
            "properties": (takes or {}) | (optional or {}),
            "required": [*(takes or ())],
        }
        query = (query or {}) | {"ticket": "{ticket.id}"}
        usual = {"risk": "low", "url": f"{service.url}/{key}", "query": query, "arguments": schema}
        if "body" in fields:
            sync.add_relink(key=key, **usual | fields)
        else:
            sync.add_check(key=key, **usual | {"verifies": [], "passes_when": ""} | fields)

    def high(when):
        return {"when": when, "to": "high"}

    sync, text, theirs = Sync(service, product), {"type": "string"}, {"account": "{results.account.id}"}
    a_line, a_charge = (
        {"list": "results.lines.data", "value": "id"},
        {"list": "results.charges.data", "value": "id"},
    )
    tool("account", {"email": "{customer.email}"})
    tool("lines", theirs)
    tool("charges", theirs | {"size": "{arguments.size}"}, optional={"size": text})
    tool("line", {"id": "{arguments.line}", "region": "{results.account.region}"}, {"line": text})
    tool("charge", {"id": "{arguments.charge}"}, {"charge": text})
    tool("has_data", {"id": "{steps.line.id}"}, verifies=["no_data"], passes_when="ok")
    tool("is_settled", theirs, verifies=["overcharged"], passes_when="ok")
    tool(
        "top_up",
        takes={"line": text, "plan": {"type": "object", "required": ["gb"]}},
        body={"ids": ["{arguments.line}"], "gb": "{arguments.plan.gb}"},
        choose_from={"line": a_line},
        requires=[{"that": "chosen.line.active"}],
        raise_risk=[{"when": "arguments.plan.gb > `1`", "to": "medium"}],
    )
    tool(
        "refund",
        takes={"charge": text},
        body={"ids": ["{arguments.charge}"]},
        choose_from={"charge": a_charge},
        raise_risk=[
            {"when": "chosen.charge.amount >= `3000`", "to": "medium"},
            high("chosen.charge.amount >= `10000`"),
            high("length(results.charges.data[?disputed]) > `0`"),
        ],
    )
    tool(
        "reset",
        takes={"lines": {"type": "array"}},
        body={"ids": "{arguments.lines}"},
        choose_from={"lines": a_line},
        limit={"per_customer_per_day": MOST_A_DAY},
    )
    # An admin might well write these two, although the model decides what their rules read.
    tool(
        "waive",
        takes={"charge": text},
        body={"ids": ["{arguments.charge}"]},
        choose_from={"charge": a_charge},
        raise_risk=[high("results.charge.amount >= `10000`")],
    )
    tool(
        "suspend",
        takes={"line": text},
        body={"ids": ["{arguments.line}"]},
        choose_from={"line": {"list": "[results.line]", "value": "id"}},
    )
    for key in PROBLEMS:
        ArticleFactory(product=product, key=key, title=f"Files stopped syncing: {key}")
    sync.add_runbook(RUNBOOKS["no_data"][:2], "no_data")  # The called one reads these.
    for key, steps in RUNBOOKS.items():
        sync.add_runbook(steps, key)
    Budget.objects.create(solutions=8, daily_sessions=100)
    return sync
