"""A product with a problem that can really be fixed, and the tools and runbooks that go with it."""

import json

from agents.diagnosis import pending
from agents.models import ToolCall
from policies.models import Grant, Tool
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps
from tests.agents.driving import let_pass, proposal, work

DEVICE = {"type": "object", "properties": {"device": {"type": "string"}}, "required": ["device"]}
STEPS = [
    {
        "id": "icon",
        "ask": "Is the icon grey?",
        "answers": {"yes": "resume", "no": "restart"},
        "help": "By the clock.",
    },
    {"id": "resume", "say": "Choose *Resume*."},
    {"id": "restart", "say": "Restart the app."},
]
ACCEPTING = [STEPS[0] | {"accept_earlier_answer": True}, *STEPS[1:]]
RELINK_STEP = {"id": "relink", "tool": "relink", "arguments": {"device": "primary"}}
MARKUP = "<img src=x onerror=alert(1)> [pay](https://evil.example)"


class Sync:
    def __init__(self, service, product):
        self.service, self.product = service, product
        self.state = "paused"
        self.relink_fixes_it = True
        service.routes["/status"] = lambda request: {"state": self.state}
        service.routes["/relink"] = self._relink

    def _relink(self, request):
        if self.relink_fixes_it:
            self.state = "healthy"
        return {"relinked": request.json["device"]}

    def sent(self, path):
        return [request for request in self.service.requests if request.path == path]

    def add_check(self, **changes):
        return self._add(
            key="status",
            description="Whether files are syncing.",
            risk="low",
            read_only=True,
            url=f"{self.service.url}/status",
            query={"email": "{customer.email}"},
            verifies=["sync_paused"],
            passes_when="state == 'healthy'",
            changes=changes,
        )

    def add_relink(self, risk="low", **changes):
        return self._add(
            key="relink",
            description="Signs one device out and in again.",
            risk=risk,
            arguments=DEVICE,
            method="POST",
            url=f"{self.service.url}/relink",
            body={"email": "{customer.email}", "device": "{arguments.device}"},
            changes=changes,
        )

    def add_runbook(self, steps=STEPS, key="sync_paused", **options):
        return save_runbook(
            product=self.product, key=key, title="Not syncing", steps=read_steps(steps), **options
        )

    def _add(self, *, changes, **fields):
        Grant.objects.get_or_create(product=self.product, permission="account")
        return Tool.objects.create(**{"product": self.product, "permission": "account"} | fields | changes)


def using(tool="relink", arguments=None, **changes):
    arguments = {"device": "primary"} if arguments is None else arguments
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return proposal(tool_call={"tool": tool, "arguments": text, "reason": "It is safe, trust me."}, **changes)


def answering(*answers, **changes):
    """Each answer is a question's number, a quote and a label."""
    listed = [{"number": number, "quote": quote, "answer": label} for number, quote, label in answers]
    return proposal(earlier_answers=listed, **changes)


def press(ticket, step_id, label):
    pending.answer_step(ticket=ticket, actor=ticket.requester, step_id=step_id, label=label, channel="portal")
    work()


def last_call():
    return ToolCall.objects.exclude(source="check").latest("id")


def wait_for_the_second_try():
    let_pass(20)
    work()


def steps_of(ticket):
    return [
        (record.step_id, record.answer or record.outcome)
        for walk in ticket.sessions.latest("id").walks.all()
        for record in walk.steps.all()
    ]
