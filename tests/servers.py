"""Real Proofdesk processes on a database of their own, for tests that need web, worker and beat."""

import os
import socket
import subprocess
import time
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import psycopg
import redis
from django.conf import settings

from support.commands import PROOFDESK, separate_environment


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, *, seconds=60):
    """The check's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s."
        time.sleep(0.1)
    return result


def forget_redis_keys():
    if settings.REDIS_URL:
        with redis.from_url(settings.REDIS_URL) as server:
            for key in server.scan_iter(f"proofdesk:{settings.RUN_NAME}[:_]*"):
                server.delete(key)


class Installation:
    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "server.log"

    def run(self, *arguments):
        done = subprocess.run(
            [*PROOFDESK, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def api(self, email, role):
        token = self.run("create_token", email, "--role", role)
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False)

    @contextmanager
    def serving(self, command="serve"):
        """Runs `serve` or `demo` until the block ends."""
        with self.log.open("w") as log:
            arguments = [*PROOFDESK, command, "--port", str(self.port)]
            process = subprocess.Popen(arguments, env=self.environment, stdout=log, stderr=log)
        try:
            eventually(lambda: self.url in self.log.read_text() or process.poll() is not None, seconds=180)
            assert process.poll() is None, self.log.read_text()
            yield process
        finally:
            process.terminate()
            process.wait(40)


@contextmanager
def installation(folder, **variables):
    """On PostgreSQL and Redis when the tests are, and otherwise on SQLite and a folder."""
    server = os.environ["DATABASE_URL"]
    if not server.startswith("postgres"):
        yield Installation(folder, separate_environment(folder / "data", **variables))
        return
    name = f"{settings.RUN_NAME}_{uuid.uuid4().hex[:8]}"
    stores = {"DATABASE_URL": urlsplit(server)._replace(path=name).geturl(), "REDIS_URL": settings.REDIS_URL}
    with psycopg.connect(server, autocommit=True) as postgres:
        postgres.execute(f"CREATE DATABASE {name}")
        try:
            yield Installation(folder, separate_environment(folder / "data", **stores, **variables))
        finally:
            postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")
