"""The model and the tool service. Both can keep calls waiting, so that a fault finds them in flight."""

import itertools
import threading
import time
from collections import defaultdict

from tests import scripted_api
from tests.agents.driving import QUOTE, proposal
from tests.agents.fixing import using
from tests.chaos.stories import story_of

THINKING_SECONDS = 0.3


class Gate:
    """Holds the next few calls that pass, until it is opened."""

    def __init__(self, places=0):
        self.places, self.held = places, 0
        self.opened, self._lock = threading.Event(), threading.Lock()

    def pass_through(self):
        with self._lock:
            if self.is_full or self.opened.is_set():
                return
            self.held += 1
        self.opened.wait()

    @property
    def is_full(self):
        return self.held == self.places


class Model:
    """Answers from the prompt alone, so a turn that is taken twice proposes the same change twice."""

    def __init__(self, api):
        self.gate = Gate()
        self.trouble = None  # or a function that gives the reply instead
        self.spoiled = itertools.count()
        api.otherwise = self.answer

    def answer(self, request):
        self.gate.pass_through()
        time.sleep(THINKING_SECONDS)
        if trouble := self.trouble:
            return trouble(next(self.spoiled))
        prompt = scripted_api.sections(request)
        ticket = prompt["untrusted_ticket_data"]
        story = story_of(int(ticket["subject"].split()[-1]))
        written = [said["text"] for said in ticket["conversation"] if said["from"] == "customer"]
        found = {"problem_type": story.problem, "citations": [{"article_key": story.problem, "quote": QUOTE}]}
        if len(written) == 1:
            return proposal(**found, confidence=0.5)
        if written[-1] in ("Done.", "Yes."):
            return proposal(**found, reading="done")
        was_declined = any(call["status"] == "declined" for call in prompt["untrusted_tool_results"])
        if was_declined or story.problem == "runbook":
            return proposal(**found)
        return using(story.tool, {}, **found)


class Accounts:
    """Each is broken until a change arrives. It ignores Idempotency-Key, so a repeat counts twice."""

    def __init__(self, service):
        self.gate = Gate()
        self.healthy = set()
        self.changes = defaultdict(list)  # when each arrived, by customer
        service.routes.update({"/status": self.status, "/change": self.change})

    def status(self, request):
        return {"state": "healthy" if _customer(request) in self.healthy else "paused"}

    def change(self, request):
        self.changes[_customer(request)].append(time.monotonic())
        self.healthy.add(_customer(request))
        self.gate.pass_through()
        return {"done": True}


def _customer(request):
    return int(request.query["email"].partition("@")[0])
