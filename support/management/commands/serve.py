import http.client
import socket
import sys
from argparse import ArgumentParser
from contextlib import closing
from os import environ
from typing import Any

from django.core.management import CommandError, call_command
from django.db import connection

from support import pulse
from support.commands import DatabaseCommand, child_environment
from support.supervisor import supervise


class Command(DatabaseCommand):
    help = "Migrates, then runs web, worker and beat until SIGTERM."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def prepare_database(self) -> None:
        call_command("migrate", verbosity=0)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host} port {port}: {error}. Choose another.") from error

        pulse.record()  # The worker and beat have until this pulse expires to start.
        connection.close()
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        site_url = environ.get("SITE_URL") or f"http://{_address(reachable, port)}"
        web = environ.get("WEB_CONCURRENCY", "").strip() or "1"  # gunicorn fails on an empty one
        supervise(
            self.processes(_address(host, port)),
            # Without the limit, glibc keeps the freed memory of each thread that rebuilds a search index.
            environment={"MALLOC_ARENA_MAX": "2"} | child_environment(SITE_URL=site_url, WEB_CONCURRENCY=web),
            is_ready=lambda: _answers(reachable, port),
            on_ready=lambda: self.announce(site_url),
        )

    def processes(self, address: str) -> dict[str, list[str]]:
        gunicorn = [sys.executable, "-m", "gunicorn", "--config=python:support.gunicorn"]
        celery = [sys.executable, "-m", "celery", "--quiet", "--app=support"]
        return {
            "web": [*gunicorn, f"--bind={address}"],
            "worker": [*celery, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"],
            "beat": [sys.executable, "-m", "support.beat"],
        }

    def announce(self, site_url: str) -> None:
        self.stdout.write(f"Proofdesk is running at {site_url}/ (Ctrl-C stops it)")
        self.stdout.flush()


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _answers(host: str, port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=2)) as web:
            web.request("GET", "/healthz")
            return web.getresponse().status == 200
    except OSError:
        return False
