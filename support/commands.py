"""What Proofdesk's own commands share."""

import getpass
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from support.errors import Refused

PROOFDESK = [sys.executable, "-m", "support"]


def child_environment(**changes: str) -> dict[str, str]:
    """Returns the environment for another Proofdesk process, wherever this one was started from."""
    search_path = os.pathsep.join(filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": search_path, **changes}


def separate_environment(data_dir: Path, **changes: str) -> dict[str, str]:
    """Gives the environment for a process that must not touch this installation's data, queue or mail."""
    blank = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SECRET_KEY", "SITE_URL"], "")
    return child_environment(
        DJANGO_SETTINGS_MODULE="support.settings", DATA_DIR=str(data_dir), **(blank | changes)
    )


def operator_name() -> str:
    """Names whoever runs this command, for the history."""
    with suppress(KeyError, OSError):  # a container's user may have no name
        return f"{getpass.getuser()} (command line)"
    return "the command line"


class DatabaseCommand(BaseCommand):
    """Works on a new installation too, and reports a refusal without a traceback."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare_database()
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(str(refusal)) from refusal
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error

    def prepare_database(self) -> None:
        executor = MigrationExecutor(connection)
        if not executor.loader.applied_migrations:
            call_command("migrate", verbosity=0)
        elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise CommandError("The database is from an earlier version. Run the migrate command first.")
