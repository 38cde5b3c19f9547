"""Which version's tables a backup has. A version is named by each app's last migration."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.apps.registry import Apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from support.errors import Refused


def current() -> list[str]:
    return [f"{app}.{name}" for app, name in MigrationLoader(None).graph.leaf_nodes()]


@contextmanager
def as_of(migrations: list[str]) -> Iterator[Apps]:
    """Takes the database back to that version for the block, and gives that version's models."""
    loader = MigrationLoader(None)
    known = {f"{app}.{name}": (app, name) for app, name in loader.graph.nodes}
    if any(name not in known for name in migrations):
        raise Refused("The backup is from a later version of Proofdesk. Upgrade, then restore it.")
    then, now = dict(known[name] for name in migrations), dict(loader.graph.leaf_nodes())
    _migrate({app: then.get(app) for app in now})
    yield loader.project_state(list(then.items())).apps
    if then != now:
        _migrate(now)
        # There is nothing left to apply, but the command also adds the content types of newer models.
        call_command("migrate", verbosity=0)


def _migrate(targets: Mapping[str, str | None]) -> None:
    def after_each(action: str, *details: object) -> None:
        # PostgreSQL alters no table that has checks waiting for the end of the transaction.
        if action.endswith("apply_success"):
            connection.check_constraints()

    MigrationExecutor(connection, progress_callback=after_each).migrate(list(targets.items()))
