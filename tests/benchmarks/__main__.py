"""`make benchmark`, or `make benchmark ROWS=desk` for a part. docs/measurements.md gives the method."""

import argparse
import os
import signal
import sys
import time
from importlib import import_module

from .results import table

# Each is a module here whose `measure()` yields Results.
ROWS = [
    "desk",
    "turn",
    "conversations",
    "watches",
    "retrieval",
    "memory",
]


def main():
    parser = argparse.ArgumentParser(prog="make benchmark", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    rows = parser.parse_args().rows or ROWS
    if unknown := set(rows) - set(ROWS):
        parser.error(f"no row is called {', '.join(sorted(unknown))}. Choose from {', '.join(ROWS)}.")
    if not (os.environ.get("DATABASE_URL", "").startswith("postgres") and os.environ.get("REDIS_URL")):
        parser.error("set REDIS_URL, and DATABASE_URL for a PostgreSQL user who may create databases.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch databases are still dropped

    results = []
    try:
        for row in rows:
            started = time.monotonic()
            print(f"Measuring {row}...", file=sys.stderr)
            results += import_module(f"{__package__}.{row}").measure()
            print(f"Measured {row} in {time.monotonic() - started:.0f} s.", file=sys.stderr)
    finally:
        print(table(results))
    return 0 if all(result.holds for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
