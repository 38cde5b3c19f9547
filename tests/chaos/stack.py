"""PostgreSQL, Redis and Proofdesk's processes, started for one run on free ports in a temporary folder."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2
import psycopg
import redis

from support.commands import PROOFDESK, separate_environment
from support.management.commands import serve
from tests.servers import eventually, free_port

START_SECONDS = 180


def find(program):
    # Debian keeps PostgreSQL's server programs off the PATH.
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return shutil.which(program, path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, versions)]))


def missing_programs():
    """In words, or nothing."""
    missing = ", ".join(name for name in ("initdb", "postgres", "redis-server") if not find(name))
    advice = "Install PostgreSQL and Redis (on Debian: postgresql, redis-server), or put them on the PATH."
    return missing and f"This run starts servers of its own, and cannot find {missing}. {advice}"


class Process:
    """In a process group of its own, so that a signal reaches its children too."""

    def __init__(self, command, *, log, probe=None, last_signal=signal.SIGKILL, **options):
        self.command, self.log, self.options = list(map(str, command)), log, options
        self.probe, self.last_signal = probe, last_signal
        self.running = None

    def start(self):
        with self.log.open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.running = subprocess.Popen(self.command, start_new_session=True, **streams, **self.options)

    def wait_until_up(self):
        def answers():
            assert not self.has_died, f"{self.log.stem} did not start:\n{self.log.read_text()}"
            with suppress(psycopg.OperationalError, redis.RedisError, httpx2.TransportError):
                return self.probe()

        eventually(answers, seconds=START_SECONDS)

    @property
    def has_died(self):
        return self.running is not None and self.running.poll() is not None

    def send(self, number):
        os.killpg(self.running.pid, number)

    def stop(self, number=None):
        if self.running:
            with suppress(ProcessLookupError):
                self.send(number or self.last_signal)
            self.running.wait()
            self.running = None


class Stack:
    def __init__(self, folder, logs, variables):
        self.folder, self.logs = folder, logs
        database_port, redis_port, web_port = free_port(), free_port(), free_port()
        self.url = f"http://127.0.0.1:{web_port}"
        self.broker = redis.Redis("127.0.0.1", redis_port)
        self.environment = separate_environment(
            folder / "data",
            DATABASE_URL=f"postgres://postgres@127.0.0.1:{database_port}/postgres",
            REDIS_URL=f"redis://127.0.0.1:{redis_port}/0",
            SITE_URL=self.url,
            HF_HUB_OFFLINE="1",  # the embedding model is used if it is already here
            **variables,
        )
        # PostgreSQL refuses to run as root.
        self.owner = {"user": "nobody"} if os.geteuid() == 0 else {}
        self.postgres = self._process(
            "postgres",
            [find("postgres"), "-D", folder / "postgres", "-h", "127.0.0.1", "-p", database_port, "-k", ""],
            probe=lambda: psycopg.connect(self.environment["DATABASE_URL"]).close() or True,
            last_signal=signal.SIGQUIT,  # its children leave the group, so it has to end them itself
            **self.owner,
        )
        self.redis = self._process(
            "redis",
            [find("redis-server"), "--bind", "127.0.0.1", "--port", redis_port, "--save", ""],
            probe=self.broker.ping,
        )
        commands = serve.Command().processes(f"127.0.0.1:{web_port}")
        self.client = httpx2.Client(
            base_url=self.url, timeout=30, trust_env=False, limits=httpx2.Limits(max_connections=None)
        )
        self.web = self._process("web", commands["web"], probe=lambda: self.client.get("/healthz").is_success)
        self.workers = [self._process(f"worker-{number}", commands["worker"]) for number in (1, 2)]
        self.beat = self._process("beat", commands["beat"])
        self.processes = [self.postgres, self.redis, self.web, *self.workers, self.beat]

    def _process(self, name, command, **options):
        log = self.logs / f"{name}.log"
        return Process(command, log=log, cwd=self.folder, env=self.environment, **options)

    def _run(self, *command, **options):
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, **options
        )

    def start(self, product, customers):
        """Returns an approver's token, and one for each customer."""
        cluster = self.folder / "postgres"
        cluster.mkdir()
        if self.owner:
            self.folder.chmod(0o711)
            shutil.chown(cluster, **self.owner)
        settings = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        made = self._run(find("initdb"), *settings, cluster, **self.owner)
        assert made.returncode == 0, made.stderr
        start(self.postgres, self.redis)
        furnished = self._run(sys.executable, "-m", "tests.chaos.furnish", product, str(customers))
        assert furnished.returncode == 0, furnished.stderr
        start(self.web, *self.workers, self.beat)
        return json.loads(furnished.stdout.splitlines()[-1])

    def audit(self):
        """What `audit` complains of."""
        done = self._run(*PROOFDESK, "audit")
        lines = (done.stdout + done.stderr).splitlines()
        complaints = [line for line in lines if not line.startswith("ok")] or ["It failed without a word."]
        return complaints if done.returncode else []


def start(*processes):
    for process in processes:
        process.start()
    for process in processes:
        if process.probe:
            process.wait_until_up()


@contextmanager
def stack(logs, **variables):
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="proofdesk-chaos-")))
        made = Stack(folder, logs, variables)
        for process in made.processes:
            cleanup.callback(process.stop)
        cleanup.enter_context(made.broker)
        cleanup.enter_context(made.client)
        yield made
