"""The default install (SQLite, no Redis), idle after one ticket. Linux only."""

import re
import time
from pathlib import Path

from tests.servers import eventually

from . import prose, scratch
from .results import Result
from .served import serving

IDLE_SECONDS = 10
MOST_MEGABYTES = 700


def measure():
    with scratch.folder() as data:
        environment = scratch.plain_environment(DJANGO_SETTINGS_MODULE="support.settings", DATA_DIR=str(data))
        with serving(environment, model_seconds=0, customers=1) as desk:
            ticket = desk.open_ticket(0, prose.message(0))
            eventually(lambda: desk.call(0, "GET", f"/api/tickets/{ticket}")["status"] == "waiting")
            time.sleep(IDLE_SECONDS)
            sizes = [_megabytes(pid) for pid in desk.processes()]
    yield Result(
        "Memory of the default install, idle after one ticket",
        peer="",
        ours=f"{sum(sizes):.0f} MB in {len(sizes)} processes",
        ratio="",
        target=f"< {MOST_MEGABYTES} MB",
        holds=sum(sizes) < MOST_MEGABYTES,
    )


def _megabytes(pid):
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return int(re.search(r"^Pss: +(\d+) kB", rollup, re.MULTILINE)[1]) * 1024 / 10**6
