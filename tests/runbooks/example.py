"""A runbook with every kind of step, and the product that it needs."""

import json

import yaml

STEPS = yaml.safe_load("""
- {id: icon, ask: "Is the icon grey?", answers: {"yes": lines, "no": end}, accept_earlier_answer: true}
- {id: lines, tool: get_line, each: "results.account.line_ids", arguments: {id: "{item}"}}
- {id: line, collect: "Which number is it about?", choose_from: {list: steps.lines, label: phone_number}}
- {id: basics, call: no_service}
- {id: usable, if: "steps.line.status == 'Active'", then: amount, else: person}
- {id: amount, collect: "How many GB shall I add?", schema: {type: number, exclusiveMinimum: 0, maximum: 2}}
- {id: refuel, tool: refuel_data, arguments: {line_id: "{steps.line.line_id}", gb_amount: "{steps.amount}"}}
- {id: settle, wait: 6h, then: end}
- {id: person, hand_off: "The line is suspended."}
""")
CALLED = [{"id": "restart", "say": "Restart {steps.line.phone_number}."}]


def _tool(key, *, read_only, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)[:2]}
    return {"key": key, "description": key, "risk": "low", "read_only": read_only, "arguments": schema}


TOOLS = [
    _tool("account", read_only=True),
    _tool("get_line", read_only=True, id={"type": "string", "pattern": "^L"}),
    _tool(
        "refuel_data",
        read_only=False,
        line_id={"type": "string"},
        gb_amount={"type": "number", "maximum": 5},
        plan={"enum": ["{today}", "basic"]},
        notify={"type": "array", "items": {"type": "integer"}, "maxItems": 2},
    ),
]


def files(**runbooks):
    tools = [tool | {"request": {"url": "https://api.example.com/"}} for tool in TOOLS]
    return {"product.yaml": json.dumps({"slug": "phone", "tools": tools})} | {
        f"runbooks/{key}.yaml": yaml.safe_dump({"key": key, "title": key, "steps": steps}, sort_keys=False)
        for key, steps in runbooks.items()
    }
