import gzip
import re
import shutil
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from agents import audit
from agents.diagnosis import approvals
from agents.models import Escalation
from knowledge.models import Article, Embedding
from policies.models import KillSwitch, Tool
from support import backups
from support.backups import tables
from support.commands import separate_environment
from support.models import User
from tests.agents.driving import proposal, work
from tests.agents.fixing import Sync, last_call, using
from tests.factories import ArticleFactory, TicketFactory, UserFactory
from tests.guards.survey import undone
from tests.guards.world import World
from tests.servers import Installation
from tests.threads import at_once
from tests.tickets.attachments.samples import file
from tickets import actions
from tickets.actions import ratings
from tickets.mail import outbox, threads
from tickets.models import Attachment, Message, OutgoingMail, Ticket


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def every_row():
    rows = {
        name: list(model._base_manager.order_by("pk").values()) for name, model in tables.by_name().items()
    }
    for entry in rows["tickets_searchentry"]:  # PostgreSQL sorts and quotes them
        entry["terms"] = set(entry["terms"].replace("'", "").split())
    return rows


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def move_to(db, settings, tmp_path, monkeypatch):
    """move_to(name) gives the installation a new data folder."""
    monkeypatch.delenv("SECRET_KEY", raising=False)

    def move(name):
        settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path / name, tmp_path / name / "files"
        settings.DATA_DIR.mkdir()
        return settings.DATA_DIR

    move("old")
    yield move
    ContentType.objects.clear_cache()


@pytest.fixture
def backup(move_to, tmp_path):
    """Of one ticket with a file, which is gone from the database."""
    with undone():
        TicketFactory(files=[file("sync.log", "E401")])
        run("backup", tmp_path / "backup")
    move_to("new")
    return tmp_path / "backup"


def test_every_row_file_and_id_survives_a_trip_through_sqlite(
    move_to, tmp_path, settings, claude, service, api, monkeypatch
):
    """When the tests run on PostgreSQL, this is the move in both directions."""
    monkeypatch.setattr("agents.api.waiting.pause", lambda seconds: work())
    with undone():
        world = World(claude, service)
        Embedding.objects.create(article=Article.objects.first(), digest="d", vectors=bytes(range(256)))
        deleted_id = UserFactory().pk
        User.objects.filter(pk=deleted_id).delete()
        files = files_in(settings.MEDIA_ROOT)
        found = api(world.staff).get("/api/tickets?q=nightjar sync").json()["results"]
        message = world.names["mailed"].messages.last()
        message_id = threads.headers_for(message)["Message-ID"]
        before = every_row()
        run("backup", tmp_path / "backup")
    assert sum(map(bool, before.values())) > 55

    if connection.vendor == "postgresql":
        on_sqlite = Installation(tmp_path, separate_environment(tmp_path / "between"))
        on_sqlite.run("restore", (tmp_path / "backup").rename(tmp_path / "first"), "--moved")
        on_sqlite.run("backup", tmp_path / "backup")
    new = move_to("new")
    run("restore", tmp_path / "backup", "--moved")

    assert every_row() == before
    assert files_in(new / "files") == files != {}
    assert (new / "secret_key").read_text() == settings.SECRET_KEY
    assert api(world.staff).get("/api/tickets?q=nightjar sync").json()["results"] == found != []
    assert threads.signed_for([message_id]) == {message_id: message.ticket}
    assert UserFactory().pk == deleted_id + 1
    assert TicketFactory().pk == before["tickets_ticket"][-1]["id"] + 1
    assert audit.violations() == []


@pytest.mark.parametrize("moved", [False, True])
def test_work_in_flight_goes_on_only_after_a_move(
    moved, move_to, tmp_path, claude, service, mailoutbox, django_capture_on_commit_callbacks
):
    with undone():
        ticket, admin = TicketFactory(), UserFactory(role="admin")
        ArticleFactory(product=ticket.product, key="sync_paused")
        sync = Sync(service, ticket.product)
        sync.add_relink("high")
        claude.script(using())
        work()
        approvals.approve(call=last_call(), actor=admin)
        resolved = TicketFactory(product=ticket.product)
        actions.reply(ticket=resolved, actor=admin, body="An answer that waits in the outbox.")
        actions.resolve(ticket=resolved, actor=admin)
        Ticket.objects.filter(pk=resolved.pk).update(updated_at=timezone.now() - timedelta(hours=2))
        run("backup", tmp_path / "backup")

    with django_capture_on_commit_callbacks(execute=True):
        said = run("restore", tmp_path / "backup", *["--moved"] * moved)
    claude.script(*[proposal()] * moved)
    work()
    ratings.ask_due()
    outbox.send_due()

    mailed = " ".join(mail.body for mail in mailoutbox)
    assert len(sync.sent("/relink")) == moved
    assert ("waits in the outbox" in mailed) == ("marked this as resolved" in mailed) == moved
    assert KillSwitch.stops_the_ai() != moved
    assert audit.violations() == []
    if not moved:
        assert f"send them again: {OutgoingMail.objects.filter(state='unknown').count()}." in said
        assert "handed to staff: 1." in said
        assert "before you repeat an action" in Escalation.objects.get(session__ticket=ticket).detail
        assert [mail.to for mail in mailoutbox] == [[ticket.requester.email]]  # of the hand-off


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_one_moment_of_a_busy_desk(move_to, tmp_path, monkeypatch):
    ticket, dump = TicketFactory(files=[file("sync.log", "E401")]), tables.dump
    erased = Attachment.objects.get().file.name

    def dump_while_others_write(model, folder):
        if model is Ticket:
            at_once(lambda: (TicketFactory(product=ticket.product), Attachment.objects.all().delete()))
        return dump(model, folder)

    monkeypatch.setattr(tables, "dump", dump_while_others_write)
    assert f"Left out {erased}" in run("backup", tmp_path / "backup")
    assert Ticket.objects.count() == 2

    call_command("flush", interactive=False)
    run("restore", tmp_path / "backup", "--moved")
    assert (Ticket.objects.get(), Message.objects.count(), Attachment.objects.count()) == (ticket, 1, 1)


def test_a_backup_that_cannot_find_the_files_fails(staff, settings, tmp_path):
    actions.reply(ticket=TicketFactory(), actor=staff, body="Here", files=[SimpleUploadedFile("a.txt", b"x")])
    settings.MEDIA_ROOT = tmp_path / "not mounted"

    with pytest.raises(CommandError, match="lacks 1 of the stored files"):
        run("backup", tmp_path / "backup")


def test_a_damaged_backup_restores_nothing(backup, tmp_path, settings):
    messages = "tables/tickets_message.jsonl.gz"
    attachment = next(name for name in files_in(backup) if name.parts[0] == "files")

    def rows(old, new):
        return lambda content: gzip.compress(re.sub(old, new, gzip.decompress(content)))

    for number, (name, damage, cause) in enumerate(
        [
            ("manifest.json", None, "not a whole backup"),
            ("manifest.json", lambda content: content[:-20], "not a whole backup"),
            ("manifest.json", lambda content: content.replace(b"tickets.0", b"tickets.9"), "a later version"),
            ("secret_key", None, "secret_key"),
            (attachment, None, "lost 1 of its files"),
            (attachment, lambda content: content.replace(b"E401", b"E402"), "does not match its checksum"),
            (messages, None, messages),
            (messages, lambda content: content[:-20], "is damaged"),
            (messages, rows(b".*\n", b""), "has 0 rows, and should have 1"),
            (messages, rows(b'"body": "[^"]*"', b'"body": null'), "does not take a row"),
            (messages, rows(b'"ticket_id": ', b'"ticket_id": 9'), "Nothing was restored"),
        ]
    ):
        copy = shutil.copytree(backup, tmp_path / str(number))
        if damage:
            (copy / name).write_bytes(damage((copy / name).read_bytes()))
        else:
            (copy / name).unlink()
        with pytest.raises(CommandError, match=cause):
            run("restore", copy)
        assert not backups.holds_data()
        assert Tool.objects.filter(key="escalate").exists()
        assert not files_in(settings.DATA_DIR)


def test_neither_command_overwrites_anything(backup, tmp_path, settings, monkeypatch):
    with pytest.raises(CommandError, match="no users or products"):
        run("backup", tmp_path / "of nothing")

    saved, user = files_in(backup), UserFactory()
    with pytest.raises(CommandError, match="File exists"):
        run("backup", backup)
    with pytest.raises(CommandError, match="Restore into an empty one"):
        run("restore", backup)
    assert (files_in(backup), User.objects.get()) == (saved, user)
    assert backup.stat().st_mode & 0o077 == 0

    settings.SECRET_KEY = "another"
    monkeypatch.setenv("SECRET_KEY", "another")
    with pytest.raises(CommandError, match="SECRET_KEY is not the backup's"):
        run("restore", backup)
