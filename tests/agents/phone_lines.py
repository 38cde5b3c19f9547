"""A product whose API has an account, the account's lines, and a change to one line by its id."""

from policies.models import Tool
from tests.agents.fixing import Sync
from tests.tool_service import Response

LINE = {"type": "object", "properties": {"line": {"type": "string"}}, "required": ["line"]}
TOP_UP = {
    "type": "object",
    "properties": {"line": {"type": "string"}, "gb": {"type": "number"}},
    "required": ["line", "gb"],
}
PICK_A_LINE = [
    {"id": "lines", "tool": "line", "each": "results.account.lines", "arguments": {"line": "{item}"}},
    {"id": "line", "collect": "Which number?", "choose_from": {"list": "steps.lines", "label": "number"}},
]
HOW_MUCH = {
    "id": "amount",
    "collect": "How many GB for {steps.line.number}?",
    "schema": {"type": "number", "exclusiveMinimum": 0, "maximum": 2},
}
ADD_DATA = {"id": "add", "tool": "top_up", "arguments": {"line": "{steps.line.id}", "gb": "{steps.amount}"}}


class PhoneLines(Sync):
    def __init__(self, service, product):
        self.service, self.product = service, product
        self.account = {"id": "a1", "lines": ["l1", "l2"]}
        self.lines = {
            "l1": {"id": "l1", "number": "555-0101", "gb": 3, "active": True},
            "l2": {"id": "l2", "number": "555-0102", "gb": 0, "active": True},
            "l9": {"id": "l9", "number": "555-0999", "gb": 0, "active": True},  # It is someone else's.
        }
        service.routes["/account"] = lambda request: self.account
        service.routes["/line"] = lambda request: self.lines.get(request.query["id"], Response(404))
        service.routes["/lines"] = lambda request: [self.lines[each] for each in self.account["lines"]]
        service.routes["/top-up"] = self._top_up
        self.look_up("account", query={"email": "{customer.email}"})
        self.look_up("line", query={"id": "{arguments.line}"}, arguments=LINE)
        self.look_up("lines", query={"account": "{results.account.id}"})
        self.change(
            "top_up",
            arguments=TOP_UP,
            body={"line": "{arguments.line}", "gb": "{arguments.gb}"},
            summary="Add {arguments.gb} GB.",
        )

    def _top_up(self, request):
        self.lines[request.json["line"]]["gb"] += request.json["gb"]
        return {"left": self.lines[request.json["line"]]["gb"]}

    def look_up(self, key, path="", **fields):
        url = f"{self.service.url}/{path or key}"
        return self._add(key=key, description=key, risk="low", read_only=True, url=url, changes=fields)

    def change(self, key, **fields):
        url = f"{self.service.url}/top-up"
        return self._add(key=key, description=key, risk="low", method="POST", url=url, changes=fields)

    def check(self, line="{steps.line.id}"):
        query = {"id": line}
        return self.look_up("has_data", "line", query=query, verifies=["sync_paused"], passes_when="gb > `0`")

    def edit(self, key, **fields):
        Tool.objects.filter(product=self.product, key=key).update(**fields)

    @property
    def top_ups(self):
        return [request.json for request in self.sent("/top-up")]
