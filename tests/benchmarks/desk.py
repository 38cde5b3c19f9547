"""The desk's pages against django-helpdesk's at 100,000 tickets, and against themselves at a million."""

import json
import subprocess
import sys
from base64 import b64encode
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median

from . import corpus, scratch
from .results import Result

PEER = "django-helpdesk==2.6.1"
WARM_UPS = 3
SEARCHES = 7  # fewer than the other pages' visits, because the peer takes seconds over each
VISITS = len(corpus.LONG_TICKETS) - WARM_UPS


@dataclass(frozen=True)
class Page:
    """Its addresses are visited in turn. An answer must hold `mark` so many times, or it is wrong."""

    addresses: list[str]
    mark: str
    times: int


@dataclass(frozen=True)
class Timing:
    ms: float
    queries: int

    def __str__(self):
        return f"{self.ms:,.0f} ms, {self.queries} queries"


def our_list(query="", rows=50):
    return Page([f"/desk/{query}"], 'class="row-link"', rows)


def their_list(rows=25, **query):
    """The request that fills its table. The page around it is another request, which is not counted."""
    encoded = b64encode(json.dumps({"sorting": "created", **query}).encode()).decode()
    return Page([f"/datatables_ticket_list/{encoded}?length=25"], '"submitter"', rows)


# No ticket is visited twice, so no cache can have seen it.
OUR_TICKET = Page([f"/desk/tickets/{number}/" for number in corpus.LONG_TICKETS], 'id="message-', 100)
THEIR_TICKET = Page([f"/tickets/{number}/" for number in corpus.LONG_TICKETS], "list-group-item-action", 100)


def measure():
    with ExitStack() as stack:
        python = stack.enter_context(scratch.peer(PEER, "django~=5.2.0", "psycopg[binary]"))
        helpdesk = scratch.plain_environment(
            DJANGO_SETTINGS_MODULE=f"{__package__}.helpdesk_site",
            DATABASE_URL=stack.enter_context(scratch.database()),
        )
        # With a key, as in production, each page also asks how the last model call went. None is made.
        small, large = (stack.enter_context(scratch.proofdesk(ANTHROPIC_API_KEY="unused")) for _ in range(2))
        scratch.run("desk_data", 1_000_000, environment=large)
        scratch.run("desk_data", 100_000, environment=small)
        scratch.run("helpdesk_data", 100_000, environment=helpdesk, python=python)
        with visitor(helpdesk, python) as theirs, visitor(small) as ours, visitor(large) as million:
            yield from compare(theirs, ours, million)


def compare(theirs, ours, million):
    unfinished = their_list(filtering={"status__in": [1, 2]})
    peer, queue, large_queue = race(VISITS, (theirs, unfinished), (ours, our_list()), (million, our_list()))
    yield faster("Queue, first page of the open tickets", peer, queue, times=20, most_queries=8)
    everything = race(VISITS, (theirs, their_list()), (ours, our_list("?queue=all")))
    yield faster("Queue, first page of all tickets", *everything, times=20, most_queries=8)

    for kind, word, rows in [("rare", corpus.RARE_WORD, 10), ("common", corpus.COMMON_WORD, 50)]:
        their_page, our_page = their_list(min(rows, 25), search_string=word), our_list(f"?q={word}", rows)
        yield faster(
            f"Search, {kind} word", *race(SEARCHES, (theirs, their_page), (ours, our_page)), times=15
        )

    peer, ticket, large_ticket = race(
        VISITS, (theirs, THEIR_TICKET), (ours, OUR_TICKET), (million, OUR_TICKET)
    )
    yield faster("Ticket page, 100 messages", peer, ticket, times=8, most_queries=15)
    yield as_fast("Queue at a million tickets", queue, large_queue)
    yield as_fast("Ticket page at a million tickets", ticket, large_ticket)


def faster(work, peer, ours, *, times, most_queries=None):
    ratio = peer.ms / ours.ms
    return Result(
        work,
        peer=f"django-helpdesk: {peer}",
        ours=str(ours),
        ratio=f"{ratio:.1f}× faster",
        target=f"{times}× faster" + (f", ≤ {most_queries} queries" if most_queries else ""),
        holds=ratio >= times and (most_queries is None or ours.queries <= most_queries),
    )


def as_fast(work, small, large):
    ratio = large.ms / small.ms
    return Result(work, f"at 100,000: {small}", str(large), f"{ratio:.2f}× as long", "≤ 1.5×", ratio <= 1.5)


def race(visits, *entrants):
    """A Timing for each visitor and its page. They take turns, so that a slow spell slows them all."""
    rounds = [[visit(page, turn) for visit, page in entrants] for turn in range(WARM_UPS + visits)]
    return [
        Timing(1000 * median(each["seconds"] for each in answers), max(each["queries"] for each in answers))
        for answers in zip(*rounds[WARM_UPS:], strict=True)
    ]


@contextmanager
def visitor(environment, python=sys.executable):
    def visit(page, turn):
        address = page.addresses[turn % len(page.addresses)]
        print(address, file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
        if (found := answer.pop("body").count(page.mark)) != page.times:
            raise RuntimeError(f"{address} gave {answer['status']} with {found} rows, not {page.times}.")
        return answer

    command = [python, "-m", f"{__package__}.visitor"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with scratch.folder() as away, subprocess.Popen(command, env=environment, cwd=away, **pipes) as process:
        yield visit
