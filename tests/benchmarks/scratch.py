"""Databases, folders and environments that last for one benchmark, and the processes that use them."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import venv
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def database():
    """The URL of a new, empty database on DATABASE_URL's server."""
    server = os.environ["DATABASE_URL"]
    name = f"benchmark_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def folder():
    with tempfile.TemporaryDirectory(prefix="proofdesk-benchmark-") as path:
        yield Path(path)


def plain_environment(**variables):
    """This process's variables, without those that would point a child at a real desk's mail or model."""
    kept = ("PATH", "HOME", "LANG", "TMPDIR", "HF_", "PG", "SSL_", "XDG_")
    return {name: value for name, value in os.environ.items() if name.startswith(kept)} | {
        "PYTHONPATH": str(ROOT),
        **variables,
    }


@contextmanager
def proofdesk(**variables):
    """The variables of a migrated, empty Proofdesk with a database, folder and Redis prefix of its own."""
    with database() as url, folder() as data:
        environment = plain_environment(
            DJANGO_SETTINGS_MODULE="support.settings",
            DATABASE_URL=url,
            REDIS_URL=os.environ["REDIS_URL"],
            DATA_DIR=str(data),
            **variables,
        )
        try:
            migrate = [sys.executable, "-m", "support", "migrate", "--verbosity=0"]
            subprocess.run(migrate, env=environment, cwd=data, check=True)
            yield environment
        finally:
            with redis.Redis.from_url(environment["REDIS_URL"]) as store:
                for key in store.scan_iter(f"proofdesk:{urlsplit(url).path[1:]}:*"):
                    store.delete(key)


@contextmanager
def peer(*requirements):
    """The Python of a throwaway environment with these packages from PyPI."""
    with folder() as path:
        venv.create(path, symlinks=True, with_pip=True)
        python = str(path / "bin" / "python")
        install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
        subprocess.run([*install, *requirements], check=True)
        yield python


def run(module, *arguments, environment, python=sys.executable):
    """Run a module of this package in a process of its own, and return the JSON on its last line."""
    command = [python, "-m", f"{__package__}.{module}", *map(str, arguments)]
    with folder() as away:  # from the checkout's .env
        done = subprocess.run(command, env=environment, cwd=away, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout.splitlines()[-1])
