"""Holds conversations with a real desk while its parts fail. docs/measurements.md gives the method."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import django

FEWEST_A_FAULT = 5


def main():
    # This process only borrows the tests' helpers, and opens no database.
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", DATABASE_URL="", REDIS_URL="")
    django.setup()
    from tests.chaos import checks, report
    from tests.chaos.faults import FAULTS
    from tests.chaos.run import run
    from tests.chaos.stack import missing_programs

    parser = argparse.ArgumentParser(prog="make chaos", description=__doc__)
    parser.add_argument("faults", nargs="*", help=f"any of {', '.join(FAULTS)}; all by default")
    parser.add_argument("--conversations", type=int, default=500, help="shared among the faults")
    parser.add_argument("--seconds", type=float, help="how long each fault lasts, instead of its own time")
    options = parser.parse_args()
    if unknown := set(options.faults) - set(FAULTS):
        parser.error(f"no fault is called {', '.join(sorted(unknown))}. Choose from {', '.join(FAULTS)}.")
    faults = [FAULTS[name] for name in options.faults or FAULTS]
    if options.seconds is not None:
        faults = [replace(fault, seconds=max(0, options.seconds)) for fault in faults]
    if options.conversations < FEWEST_A_FAULT * len(faults):
        parser.error(
            f"each fault needs {FEWEST_A_FAULT} conversations, so {FEWEST_A_FAULT * len(faults)} in all."
        )
    if missing := missing_programs():
        parser.error(missing)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit("Stopped."))  # by way of the clean-up

    logs = Path(tempfile.mkdtemp(prefix="proofdesk-chaos-logs-"))
    print(f"Logs are in {logs}, and stay there unless the run passes.", file=sys.stderr)
    result = run(
        faults,
        conversations=options.conversations,
        logs=logs,
        on_wave=lambda wave: print(f"{wave.fault.name}: resumed in {wave.resumed_in:.1f} s", file=sys.stderr),
    )
    findings = checks.violations(result) | checks.delays(result)
    print(report.table(result), report.verdicts(findings), sep="\n\n")
    if any(findings.values()):
        return 1
    shutil.rmtree(logs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
