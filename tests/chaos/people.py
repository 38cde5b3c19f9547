"""A customer and the approver, who use only the API and note down what it tells them."""

import threading
import time
import uuid
from dataclasses import dataclass, field

import httpx2

from tests.chaos.stories import OPENING, story_of

POLL_SECONDS = 1
PATIENCE_SECONDS = 240
DECISION_LINES = ("**Allowed:**", "**Declined:**")  # Any other notice comes with a hand-off.


@dataclass
class Record:
    number: int
    # While it went on.
    ticket_ids: set = field(default_factory=set)  # that the API accepted
    written: list = field(default_factory=list)  # the texts that it accepted
    seen: dict = field(default_factory=dict)  # every message that it ever showed, by id
    allowed_at: float | None = None  # when consent or approval was first sent
    waits: list = field(default_factory=list)  # from the first try of each move to the AI's answer
    retries: int = 0
    gave_up: str = ""
    # Once the run is over.
    tickets: list = field(default_factory=list)
    messages: list = field(default_factory=list)
    session: dict = field(default_factory=dict)
    changes: list = field(default_factory=list)  # when the tool service received each
    is_healthy: bool = False

    @property
    def handoff_reason(self):
        return (self.session.get("escalation") or {}).get("reason")

    @property
    def had_an_unknown_change(self):
        return any(call["status"] in ("started", "unknown") for call in self.session.get("tool_calls", []))


class GaveUp(Exception):
    pass


class Conversation(threading.Thread):
    def __init__(self, number, *, client, accounts, token, approver):
        super().__init__(daemon=True)
        self.client, self.accounts, self.token, self.approver = client, accounts, token, approver
        self.record, self.story = Record(number), story_of(number)
        self.is_writing = False
        self.route = None

    def run(self):
        try:
            for answers, move in enumerate([OPENING, *self.story.moves], start=1):
                self.began = time.monotonic()
                self.make(move)
                is_with_ai = self.wait_for(answers)
                self.record.waits.append((self.began, time.monotonic()))
                if not is_with_ai:
                    return
        except Exception as error:
            self.record.gave_up = repr(error)

    def make(self, move):
        if move == OPENING:
            subject = f"Syncing {self.story.problem} {self.record.number}"
            copies = self.create("/api/tickets", product="sync", subject=subject, body=move)
            self.record.ticket_ids |= {ticket["id"] for ticket in copies}
            self.route = f"/api/tickets/{copies[0]['id']}"
        elif move == "approve":
            call = self.send("GET", f"{self.route}/session", token=self.approver)["tool_calls"][-1]
            self.decide(call, "approve", token=self.approver)
        elif move in ("consent", "decline"):
            self.decide(self.send("GET", self.route)["pending"], "approve" if move == "consent" else "reject")
        else:
            if move == "Done.":
                self.accounts.healthy.add(self.record.number)
            self.create(f"{self.route}/messages", body=move)

    def create(self, route, **fields):
        """Every third customer sends it again, as if the answer had been lost on its way."""
        key, times = str(uuid.uuid4()), 1 + (self.record.number % 3 == 0)
        copies = [self.send("POST", route, key=key, fields=fields) for _ in range(times)]
        self.record.written.append(fields["body"])
        return copies

    def decide(self, call, verb, token=None):
        if verb == "approve":
            self.record.allowed_at = time.monotonic()
        self.send("POST", f"/api/tool-calls/{call['id']}/{verb}", token=token)

    def wait_for(self, answers):
        """Whether the AI has given that many, and not handed the ticket off."""
        while True:
            self.pause()
            messages = self.send("GET", f"{self.route}/messages")["results"]
            self.record.seen |= {message["id"]: message["body"] for message in messages}
            roles = [each["author_role"] for each in messages if not each["body"].startswith(DECISION_LINES)]
            if "system" in roles or roles.count("ai") >= answers:
                return "system" not in roles

    def send(self, method, route, *, token=None, key=None, fields=None):
        """Until the desk gives an answer that is not its own failure."""
        headers = {"Authorization": f"Bearer {token or self.token}"} | (
            {"Idempotency-Key": key} if key else {}
        )
        is_retry = False
        while True:
            self.is_writing = method == "POST"
            try:
                response = self.client.request(method, route, headers=headers, json=fields)
            except httpx2.TransportError:
                response = None
            self.is_writing = False
            if response is not None and response.status_code < 500:
                # A decision has no key: 409 says that an earlier try got through.
                if response.is_success or (is_retry and not key and response.status_code == 409):
                    return response.json()
                raise GaveUp(f"{method} {route} answered {response.status_code}: {response.text}")
            self.record.retries += method == "POST" and not is_retry
            is_retry = True
            self.pause()

    def pause(self):
        if time.monotonic() - self.began > PATIENCE_SECONDS:
            raise GaveUp(f"No answer in {PATIENCE_SECONDS} s.")
        time.sleep(POLL_SECONDS)

    def look_back(self):
        """Completes the record with what the desk and the tool service hold now."""
        record, self.began = self.record, time.monotonic()
        record.changes = self.accounts.changes[record.number]
        record.is_healthy = record.number in self.accounts.healthy
        record.tickets = self.send("GET", "/api/tickets")["results"]
        if record.tickets:
            route = f"/api/tickets/{record.tickets[-1]['id']}"
            record.messages = self.send("GET", f"{route}/messages")["results"]
            record.session = self.send("GET", f"{route}/session", token=self.approver)
