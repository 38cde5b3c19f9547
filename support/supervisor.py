"""Keeps a few child processes running until it is told to stop."""

import logging
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping

from support.errors import Refused

logger = logging.getLogger(__name__)

GRACE_SECONDS = 20


def supervise(
    commands: Mapping[str, list[str]],
    *,
    environment: Mapping[str, str],
    is_ready: Callable[[], bool],
    on_ready: Callable[[], None],
) -> None:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: stop.set())

    def start(name: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(commands[name], env=environment, stdin=subprocess.DEVNULL)

    children = {name: start(name) for name in commands}
    ready = False
    try:
        while not stop.wait(1 if ready else 0.1):
            for name, child in children.items():
                if child.poll() is None:
                    continue
                if not ready:
                    raise Refused(f"The {name} process could not start; its error is above.")
                logger.error("The %s process ended with status %s; starting another.", name, child.returncode)
                children[name] = start(name)
            if not ready and (ready := is_ready()):
                on_ready()
    finally:
        _stop(list(children.values()))


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        try:
            child.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()  # its turn is taken up again once the lease runs out
            child.wait()
