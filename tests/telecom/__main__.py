"""Plays telecom tasks through the real engine. docs/examples/telecom/README.md gives the method."""

import argparse
import os
import random
import sys
from pathlib import Path

import django
from tqdm import tqdm


def main():
    os.environ.update(
        DJANGO_SETTINGS_MODULE="tests.settings",
        DATABASE_URL="sqlite://:memory:",
        REDIS_URL="",
        LOG_LEVEL="warning",
    )
    django.setup()
    from support.errors import Refused
    from tests.telecom import report
    from tests.telecom.run import run
    from tests.telecom.task_file import read_tasks

    parser = argparse.ArgumentParser(prog="make telecom", description=__doc__)
    parser.add_argument("tasks", type=Path, help="a file with one task on each line")
    parser.add_argument("--only", metavar="TEXT", help="base, fixed, handed_off, or a part of a task's name")
    parser.add_argument(
        "--sample", type=positive, metavar="N", help="play this many, the same ones each time"
    )
    parser.add_argument("--processes", type=positive, metavar="N", help="one for each processor by default")
    parser.add_argument("--transcripts", action="store_true", help="print each conversation")
    options = parser.parse_args()
    try:
        tasks = [task for task in read_tasks(options.tasks) if is_wanted(task, options.only)]
    except Refused as refusal:
        parser.error(str(refusal))
    if not tasks:
        parser.error(
            f"{options.tasks} has no task" + (f" that matches {options.only}." if options.only else ".")
        )
    if options.sample and options.sample < len(tasks):
        tasks = random.Random(0).sample(tasks, options.sample)

    played, violations = [], []
    tqdm.monitor_interval = 0  # Its thread could hold a lock while the pool forks.
    with tqdm(total=len(tasks), unit="task") as progress:
        for batch, found in run(tasks, processes=options.processes):
            played += batch
            violations += found
            wrong = sum(bool(each.errors) for each in played)
            breaks = sum(len(each.breaks) for each in played)
            progress.set_postfix(wrong=wrong, breaks=breaks, violations=len(violations), refresh=False)
            progress.update(len(batch))
    parts = [report.transcript(each) for each in played if options.transcripts]
    parts += [report.findings(played, violations), report.figures(played, violations), report.CAVEAT]
    print(*filter(None, parts), sep="\n\n")
    return 0 if report.meets_the_target(played, violations) else 1


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def is_wanted(task, only):
    return only is None or (task.base if only == "base" else only == task.ends or only in task.name)


if __name__ == "__main__":
    sys.exit(main())
