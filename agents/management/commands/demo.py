import os
import secrets
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from agents.demo import sample
from agents.demo.service.api import CREDENTIAL
from support.commands import PROOFDESK, separate_environment
from support.management.commands import serve


class Command(serve.Command):
    help = "Serves a sample product on this computer alone, from a data folder of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.set_defaults(host="127.0.0.1")  # Anyone who reaches the demo can be its admin.

    def execute(self, *args: Any, **options: Any) -> str | None:
        if not settings.DEMO:
            # Settings are read once, so only a new process can have other ones.
            reasoner = settings.REASONER if settings.ANTHROPIC_API_KEY else "local"
            folder = settings.DATA_DIR / "demo"
            folder.mkdir(exist_ok=True, mode=0o700)
            (folder / "demo_only").touch()  # Without this file, the settings ignore PROOFDESK_DEMO.
            environment = separate_environment(folder, PROOFDESK_DEMO="1", REASONER=reasoner)
            os.execve(PROOFDESK[0], [*PROOFDESK, "demo", f"--port={options['port']}"], environment)
        return super().execute(*args, **options)

    def prepare_database(self) -> None:
        super().prepare_database()
        sample.set_up()

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        # Web and worker inherit these: the web process plays the Sync service, and the worker calls it.
        os.environ[CREDENTIAL] = secrets.token_urlsafe()
        os.environ[sample.WIDGET_SECRET] = secrets.token_urlsafe()
        os.environ["OUTBOUND_ALLOWED_HOSTS"] = ",".join([*settings.OUTBOUND_ALLOWED_HOSTS, f"{host}:{port}"])
        sample.point_tools_at(port)
        sample.show_widget_at(port)
        super().handle(host=host, port=port, **options)

    def announce(self, site_url: str) -> None:
        sample.open_tickets()
        self.stdout.write(f"The Proofdesk demo is running at {site_url}/demo/ (Ctrl-C stops it)")
        self.stdout.write(f"Its mail, sign-in codes included, lands in {settings.EMAIL_FILE_PATH}")
        self.stdout.flush()
