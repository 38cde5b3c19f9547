from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from django.db import IntegrityError

from agents.models import Session, ToolCall
from agents.runner.kill_switch import set_kill_switch
from support import backups
from support.commands import DatabaseCommand
from support.errors import Refused
from tickets.actions import ratings, silence, tell_followers
from tickets.models import OutgoingMail


class Command(DatabaseCommand):
    help = "Reads a backup, from either database, into an empty one. Start the desk only afterwards."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--moved",
            action="store_true",
            help="The old desk was stopped before this backup and stays so: let its work in flight go on.",
        )

    def handle(self, *, folder: Path, moved: bool, **options: Any) -> None:
        try:
            with backups.restoring(folder) as manifest:
                held = "Work in flight goes on." if moved else _hold_work_in_flight(manifest.taken_at)
        except (OSError, IntegrityError) as error:
            raise Refused(f"Nothing was restored: {error}") from error
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Restored {rows:,} rows from {manifest.taken_at:%Y-%m-%d %H:%M} UTC.\n{held}")
        if manifest.missing_files:
            self.stderr.write(f"Files that the backup had left out: {len(manifest.missing_files):,}.")


def _hold_work_in_flight(taken_at: datetime) -> str:
    """The old desk went on after the backup, so it may have done whatever the rows say is still to do."""
    # The notices that have fallen due since then join the outbox first, to be held with the rest.
    tell_followers()
    silence.chase()
    ratings.ask_due()
    unsent = OutgoingMail.objects.filter(state__in=[OutgoingMail.State.PENDING, OutgoingMail.State.SENDING])
    mails = unsent.update(state=OutgoingMail.State.UNKNOWN, error="It may have gone out before a restore.")
    # A call that the backup shows as unsent may have run since, so nobody is told what came of it.
    ToolCall.objects.filter(is_report_owed=True).update(is_report_owed=False)
    sessions = Session.objects.active().count()
    reason = (
        f"Restored from a backup of {taken_at:%Y-%m-%d %H:%M} UTC. What the AI did after that is not on "
        "record, so look in your product before you repeat an action."
    )
    set_kill_switch(on=True, reason=reason, by="the restore command")
    return (
        f"Mails marked “Perhaps sent”, which go out only if staff send them again: {mails:,}.\n"
        f"AI sessions ended, with their tickets handed to staff: {sessions:,}.\n"
        "The kill switch is on. Turn it off once the mailboxes have caught up: kill_switch off"
    )
