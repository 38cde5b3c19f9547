"""One diagnosis turn, without model and retrieval time, against LangGraph."""

from statistics import median

from . import scratch
from .results import Result
from .turn_trial import LENGTH

PEER = ["langgraph==1.3.6", "langgraph-checkpoint-postgres", "psycopg[binary]"]
MOST_TIMES_AS_LONG, MOST_STATEMENTS, MOST_BYTES = 2, 25, 8000
MOST_GROWTH = 1.2  # storing the whole conversation again at each turn would give up to 3


def measure():
    with scratch.peer(*PEER) as python, scratch.database() as url, scratch.proofdesk() as environment:
        peer_environment = scratch.plain_environment(DATABASE_URL=url)
        theirs = scratch.run("turn_langgraph", environment=peer_environment, python=python)
        ours = scratch.run("turn_proofdesk", environment=environment)

    for work, turns, stored in [
        ("Diagnosis turn, new ticket", "first", "first"),
        ("Diagnosis turn, reply", "reply", "late"),
    ]:
        (ms, statements, size), peer = _figures(ours, turns, stored), _figures(theirs, turns, stored)
        yield Result(
            work,
            peer=f"LangGraph 1.3.6: {_describe(*peer)}",
            ours=_describe(ms, statements, size),
            ratio=f"{ms / peer[0]:.2f}× its time",
            target=f"≤ {MOST_TIMES_AS_LONG}×, ≤ {MOST_STATEMENTS} statements, ≤ {MOST_BYTES // 1000} KB",
            holds=ms <= MOST_TIMES_AS_LONG * peer[0] and statements <= MOST_STATEMENTS and size <= MOST_BYTES,
        )

    growth = ours["bytes"]["late"] / ours["bytes"]["early"]
    yield Result(
        f"Stored for a turn, in the first and the second half of {LENGTH}",
        peer=f"LangGraph 1.3.6: {_halves(theirs)}",
        ours=_halves(ours),
        ratio=f"{growth:.2f}× the first half",
        target=f"linear: ≤ {MOST_GROWTH}×",
        holds=growth <= MOST_GROWTH,
    )


def _figures(report, turns, stored):
    ms = median(turn["ms"] for turn in report[turns])
    return ms, max(turn["statements"] for turn in report[turns]), report["bytes"][stored]


def _describe(ms, statements, size):
    return f"{ms:.1f} ms, {statements} statements, {size / 1000:.1f} KB"


def _halves(report):
    return " and ".join(f"{report['bytes'][half] / 1000:.1f} KB" for half in ("early", "late"))
