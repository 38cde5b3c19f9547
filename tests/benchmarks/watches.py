"""10,000 watched tickets that are all due, on two workers: the calls that they make, and live turns."""

import json
import random
import statistics
import subprocess
import sys
import time
from bisect import bisect_left
from collections import defaultdict
from contextlib import contextmanager
from itertools import count

import psycopg

from tests.tool_service import ToolService

from . import prose, scratch
from .results import Result
from .served import serving

WATCHED, RATE = 10_000, 5  # The rate is the default of Budget.watch_calls.
ROUNDS, SETTLE_SECONDS, MEASURED_SECONDS, PAUSE_SECONDS = 4, 3, 12, 0.4
CUSTOMERS = 1000  # Each live ticket has one of its own.
MOST_DELAY = 1.2
IDLE, BUSY, HANGING = "no watch is due", "all are due", "all are due, and the service hangs"


def measure():
    with (
        ToolService() as service,
        scratch.proofdesk(OUTBOUND_ALLOWED_HOSTS=service.host) as environment,
        serving(environment, model_seconds=0, customers=CUSTOMERS) as desk,
        second_worker(desk.environment),
        psycopg.connect(environment["DATABASE_URL"], autocommit=True) as database,
    ):
        trial = Trial(desk, database, service, scratch.run("watches", service.url, environment=environment))
        for _ in range(20):  # Each worker loads the SDK and the index.
            trial.time_a_turn()
        for _ in range(ROUNDS):  # The conditions take turns, because the machine's speed drifts.
            for condition in (IDLE, BUSY, HANGING):
                trial.run(condition)

    times = sorted(at for at, _ in trial.calls)
    busiest = max(bisect_left(times, at + 1) - number for number, at in enumerate(times))
    rate = trial.counted / trial.seconds
    yield Result(
        f"{WATCHED:,} due watches, calls on the service",
        peer=f"the cap: {RATE} a second",
        ours=f"{rate:.1f} a second, {busiest} in the busiest; a signal within {max(trial.signals):.2f} s",
        ratio=f"{rate / RATE:.0%} of it",
        target=f"≤ {RATE} in any second",
        holds=busiest <= RATE,
    )
    for condition in (BUSY, HANGING):
        ratio = statistics.median(trial.turns[condition]) / statistics.median(trial.turns[IDLE])
        yield Result(
            f"A live turn while {condition}",
            peer=f"{IDLE}: {spread(trial.turns[IDLE])}",
            ours=spread(trial.turns[condition]),
            ratio=f"{ratio:.2f}× as long",
            target=f"≤ {MOST_DELAY}×",
            holds=ratio <= MOST_DELAY,
        )


def spread(seconds):
    median, high = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"{median * 1000:.0f} ms, 95% within {high * 1000:.0f} ms (of {len(seconds)})"


@contextmanager
def second_worker(environment):
    command = [sys.executable, "-m", "celery", "--quiet", "--app=support", "worker", "--hostname=second"]
    command += ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    with scratch.folder() as away, (away / "log").open("w") as log:
        worker = subprocess.Popen(command, env=environment, cwd=away, stdout=log, stderr=log)
        try:
            yield
            assert worker.poll() is None, (away / "log").read_text()
        finally:
            worker.terminate()
            worker.wait(40)


class Trial:
    def __init__(self, desk, database, service, staff_token):
        self.desk, self.database, self.condition = desk, database, IDLE
        self.customers, self.staff = count(), len(desk.tokens)
        desk.tokens.append(staff_token)
        self.calls, self.signals, self.turns = [], [], defaultdict(list)
        self.counted = self.seconds = 0
        service.routes["/status"] = self.answer

    def answer(self, request):
        self.calls.append((time.monotonic(), request.query["email"]))
        while self.condition == HANGING:
            time.sleep(0.5)
        return {"state": "paused"}

    def run(self, condition):
        self.condition = condition
        delay = "1 hour" if condition == IDLE else "-1 minute"
        self.database.execute("UPDATE agents_watch SET due_at = now() + %s::interval", [delay])
        time.sleep(SETTLE_SECONDS)
        begin, before = time.monotonic(), len(self.calls)
        while time.monotonic() < begin + MEASURED_SECONDS:
            self.turns[condition].append(self.time_a_turn())
            time.sleep(random.uniform(0, PAUSE_SECONDS))
        if condition == BUSY:
            self.counted += len(self.calls) - before
            self.seconds += time.monotonic() - begin
            self.signals.append(self.time_a_signal())

    def time_a_turn(self):
        """From the request that opens a ticket until its answer is stored."""
        customer, begin = next(self.customers), time.monotonic()
        ticket = self.desk.open_ticket(customer, prose.message(customer))
        answered = "SELECT 1 FROM tickets_message WHERE ticket_id = %s AND author_role = 'ai'"
        return seconds_until(lambda: self.database.execute(answered, [ticket]).fetchone(), begin)

    def time_a_signal(self):
        email, begin = address(WATCHED // 2 + len(self.signals)), time.monotonic()
        self.desk.call(self.staff, "POST", "/api/signals", product="sync", customer=email)
        return seconds_until(lambda: any(each == email and at > begin for at, each in self.calls), begin)


def seconds_until(has_happened, begin):
    while not has_happened():
        assert time.monotonic() < begin + 90, "It has not happened in 90 s."
        time.sleep(0.003)
    return time.monotonic() - begin


def address(number):
    return f"watched{number}@example.com"


def fill(url):
    """Adds tickets that wait for their customers after a failed check, and prints a staff token."""
    import django

    django.setup()
    from datetime import timedelta

    from django.db import connection
    from django.utils import timezone

    from agents.models import Check, Problem, Session, ToolCall, Watch
    from policies.models import Grant, Tool
    from support.actions import issue_token
    from support.models import Product, User
    from tickets.models import Ticket

    def add(model, name, rows, **fields):
        return model.objects.bulk_create(model(**{name: row}, **fields) for row in rows)

    product, now = Product.objects.get(), timezone.now()
    Grant.objects.create(product=product, permission="account")
    check = {"verifies": ["paused"], "passes_when": "state == 'healthy'", "permission": "account"}
    request = {"url": f"{url}/status", "query": {"email": "{customer.email}"}}
    tool = Tool.objects.create(product=product, key="status", risk="low", read_only=True, **check, **request)

    users = add(User, "email", map(address, range(WATCHED)))
    waiting = {"status": "waiting", "handler": "ai", "identity_confirmed": True}
    tickets = add(Ticket, "requester", users, product=product, subject="Paused", **waiting)
    sessions = add(Session, "ticket", tickets, agent="diagnosis", status="troubleshooting")
    failed = {"status": "succeeded", "verdict": "failed", "started_at": now, "finished_at": now}
    calls = add(ToolCall, "session", sessions, tool=tool, tool_key=tool.key, source="check", **failed)
    ToolCall.objects.update(fingerprint=tool.fingerprint)
    add(Check, "call", calls, problem_type="paused", phase="before", condition=tool.passes_when)
    problems = Problem.objects.bulk_create(
        Problem(session=call.session, baseline=call, phase="await_reply", problem_type="paused")
        for call in calls
    )
    add(Watch, "problem", problems, product=product, started_at=now - timedelta(hours=1), renewed_at=now)
    connection.cursor().execute("ANALYZE")
    print(json.dumps(issue_token(user=User.objects.create(email="staff@example.com", role="staff"))))


if __name__ == "__main__":
    fill(sys.argv[1])
