"""Each archive in released/ is a backup that a release made of the desk in tests/guards/world.py."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from agents import audit
from policies.models import KillSwitch
from support import backups
from support.models import User
from tests.shipping.test_backups import files_in, move_to, run  # noqa: F401
from tickets.models import Ticket

pytestmark = pytest.mark.django_db(transaction=True)

RELEASED = sorted((Path(__file__).parent / "released").glob("*.tar.gz"))

# What migrations rewrite on purpose. Each has a test of its own.
REWRITTEN = {
    ("mfa_authenticator", "data"),
    ("tickets_message", "html"),
    ("knowledge_import", "tries"),
    ("agents_session", "memory"),
}


@pytest.fixture(params=RELEASED, ids=lambda path: path.name)
def released(request, move_to, tmp_path):  # noqa: F811
    shutil.unpack_archive(request.param, tmp_path / "released")
    return tmp_path / "released"


def cells(backup):
    """Every value in a backup, by its table, column and row."""
    found = {}
    for path in (backup / "tables").iterdir():
        table = path.name.partition(".")[0]
        for line in gzip.decompress(path.read_bytes()).splitlines():
            row = json.loads(line)
            if "terms" in row:  # PostgreSQL sorts and quotes them
                row["terms"] = set(row["terms"].replace("'", "").split())
            found |= {(table, column, next(iter(row.values()))): value for column, value in row.items()}
    return found


def is_fully_migrated():
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def test_a_released_backup_opens_whole(released, tmp_path, settings, signed_in):
    run("restore", released, "--moved")
    settings.SECRET_KEY = (settings.DATA_DIR / "secret_key").read_text()
    run("backup", tmp_path / "again")

    before, after = cells(released), cells(tmp_path / "again")
    assert len(before) > 5000
    assert {key[:2] for key, value in before.items() if after.get(key, "gone") != value} == REWRITTEN
    assert files_in(settings.MEDIA_ROOT) == files_in(released / "files") != {}
    assert (released / "secret_key").read_text() == settings.SECRET_KEY
    assert is_fully_migrated()
    assert audit.violations() == []

    staff = signed_in(User.objects.get(email="sam@example.com"))
    owner = signed_in(User.objects.get(email="casey@example.com"))
    for ticket in Ticket.objects.filter(requester__email="casey@example.com"):
        assert (
            staff.get(ticket.get_absolute_url()).status_code
            == owner.get(ticket.portal_url).status_code
            == 200
        )


def test_a_released_backup_s_work_in_flight_is_held(released):
    said = run("restore", released)

    assert "The kill switch is on" in said
    assert KillSwitch.stops_the_ai()
    assert not Ticket.objects.filter(handler="ai", status__in=["open", "waiting"]).exists()


def test_a_restore_that_fails_after_migrating_leaves_an_empty_database(released, monkeypatch):
    def fail(taken_at):
        raise OSError("No space left on device")

    monkeypatch.setattr("agents.management.commands.restore._hold_work_in_flight", fail)
    with pytest.raises(CommandError, match="Nothing was restored"):
        call_command("restore", released)

    assert not backups.holds_data()
    assert is_fully_migrated()
