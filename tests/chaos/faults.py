"""What goes wrong. Each fault strikes as its block is entered, and is put right as the block is left."""

import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tests import scripted_api
from tests.chaos.stack import start
from tests.servers import eventually

ERRORS = [scripted_api.error(529), scripted_api.error(500), scripted_api.error(429), scripted_api.HANG_UP]


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable  # takes the stack and the model
    seconds: float
    excuses: tuple[str, ...] = ()  # the hand-offs that it may cause


@contextmanager
def stopped(*processes, by=signal.SIGKILL):
    for process in processes:
        process.stop(by)
    yield
    start(*processes)


@contextmanager
def frozen(*processes):
    for process in processes:
        process.send(signal.SIGSTOP)
    yield
    for process in processes:
        process.send(signal.SIGCONT)


@contextmanager
def redis_flushed(stack, model):
    # An idle worker takes a wake-up at once, which would leave the flush nothing to lose.
    with frozen(*stack.workers):
        time.sleep(2)
        eventually(lambda: any(stack.broker.scan_iter(_type="list")))
        stack.broker.flushall()
    yield


@contextmanager
def model_failing(stack, model):
    model.trouble = lambda count: ERRORS[count % len(ERRORS)]
    yield
    model.trouble = None


@contextmanager
def model_hanging(stack, model):
    over = threading.Event()
    model.trouble = lambda count: over.wait() and scripted_api.HANG_UP
    yield
    model.trouble = None
    over.set()


def together(name, *faults, seconds):
    @contextmanager
    def strike(stack, model):
        with ExitStack() as struck:
            for fault in faults:
                struck.enter_context(fault.strike(stack, model))
            yield

    return Fault(name, strike, seconds, tuple(excuse for fault in faults for excuse in fault.excuses))


# A change that was out when its worker or the database went goes to staff if it never arrived.
UNKNOWN = ("tool_failed",)

FAULTS = {
    "worker": Fault("One worker killed", lambda stack, _: stopped(stack.workers[0]), 5, UNKNOWN),
    "workers": Fault(
        "Both workers and beat killed", lambda stack, _: stopped(*stack.workers, stack.beat), 5, UNKNOWN
    ),
    "web": Fault("Web killed", lambda stack, _: stopped(stack.web), 2),
    "flush": Fault("Redis flushed", redis_flushed, 0),
    "redis": Fault("Redis killed", lambda stack, _: stopped(stack.redis), 20),
    "freeze": Fault("Redis frozen", lambda stack, _: frozen(stack.redis), 20),
    "restart": Fault(
        "PostgreSQL restarted", lambda stack, _: stopped(stack.postgres, by=signal.SIGINT), 1, UNKNOWN
    ),
    "crash": Fault(
        "PostgreSQL crashed", lambda stack, _: stopped(stack.postgres, by=signal.SIGQUIT), 35, UNKNOWN
    ),
    "errors": Fault("The model fails", model_failing, 60),
    "hang": Fault("The model hangs", model_hanging, 62),  # past the 60 s that a call may take
}
