"""100 conversations at once through `serve`, with a model that takes 5 s."""

import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event

import psycopg

from tests.servers import eventually

from . import prose, scratch
from .results import Result
from .served import serving

CUSTOMERS, MODEL_SECONDS = 100, 5
QUIET_SECONDS = 1.5  # that a reply is left for, in case more follows: agents.diagnosis.actions.QUIET_PERIOD
WARM_UP_SECONDS, MEASURED_SECONDS = 10, 30
LEAST_SHARE, MOST_CONNECTIONS = 0.85, 25

ANSWERED = "SELECT id FROM tickets_ticket WHERE status = 'waiting' AND id = ANY(%s)"
CONNECTIONS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
"""


def measure():
    with (
        scratch.proofdesk() as environment,
        serving(environment, model_seconds=MODEL_SECONDS, customers=CUSTOMERS) as desk,
        psycopg.connect(environment["DATABASE_URL"], autocommit=True) as database,
    ):
        first = desk.open_ticket(0, prose.message("first"))  # loads the SDK and the index
        eventually(lambda: database.execute(ANSWERED, [[first]]).fetchall())
        for what, replying in [("new tickets", False), ("replies", True)]:
            rate, connections = Crowd(desk, database, replying=replying).run()
            limit = CUSTOMERS / (MODEL_SECONDS + QUIET_SECONDS * replying)
            yield Result(
                f"{CUSTOMERS} conversations at once, {what}",
                peer=f"the limit: {limit:.1f} turns a second",
                ours=f"{rate:.1f} turns a second, {connections} connections",
                ratio=f"{rate / limit:.0%} of it",
                target=f"≥ {LEAST_SHARE:.0%}, ≤ {MOST_CONNECTIONS} connections",
                holds=rate >= LEAST_SHARE * limit and connections <= MOST_CONNECTIONS,
            )


class Crowd:
    """Customers who write again through the API as soon as the AI has answered them."""

    def __init__(self, desk, database, *, replying):
        self.desk, self.database, self.replying = desk, database, replying
        self.waiting = {}  # for each ticket, the queue that tells its customer of the answer
        self.stop = Event()

    def run(self):
        """Turns a second, and the most connections seen."""
        begin = time.monotonic() + WARM_UP_SECONDS
        end, turns, connections = begin + MEASURED_SECONDS, 0, 0
        with ThreadPoolExecutor(CUSTOMERS) as threads:
            customers = [threads.submit(self.converse, number) for number in range(CUSTOMERS)]
            try:
                while not all(each.done() for each in customers):
                    time.sleep(0.05)
                    answers = self.tell_of_answers()
                    turns += answers if begin <= time.monotonic() < end else 0
                    connections = max(connections, self.database.execute(CONNECTIONS).fetchone()[0])
                    if time.monotonic() >= end:
                        self.stop.set()
            finally:
                self.stop.set()
        for each in customers:
            each.result()  # raises if a request failed or a message got no answer
        return turns / MEASURED_SECONDS, connections

    def converse(self, customer):
        time.sleep(MODEL_SECONDS * customer / CUSTOMERS)  # or they would move in waves
        answers, ticket, text = SimpleQueue(), None, ""
        while not self.stop.is_set():
            text = prose.message((customer, self.replying, text))
            if ticket and self.replying:
                self.desk.reply(customer, ticket, text)
            else:
                ticket = self.desk.open_ticket(customer, text)
            self.waiting[ticket] = answers
            answers.get(timeout=90)

    def tell_of_answers(self):
        answered = self.database.execute(ANSWERED, [list(self.waiting)]).fetchall()
        for (ticket,) in answered:
            self.waiting.pop(ticket).put(None)
        return len(answered)
