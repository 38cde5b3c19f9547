from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from support import backups
from support.commands import DatabaseCommand
from support.errors import Refused


class Command(DatabaseCommand):
    help = "Writes the database, the stored files and the secret key to a new folder, while the desk runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        if not backups.holds_data():  # or cron, started in the wrong folder, would back up nothing for years
            name = connection.settings_dict["NAME"]
            raise Refused(f"The database {name} has no users or products. Check DATA_DIR and DATABASE_URL.")
        try:
            manifest = backups.write(folder)
        except OSError as error:
            raise Refused(f"No backup was made: {error}") from error
        for name in sorted(manifest.missing_files):
            self.stderr.write(f"Left out {name}, which is no longer in the storage.")
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Wrote {rows:,} rows, their files and the secret key to {folder}.")
        if lost := backups.lost_files(manifest):
            raise Refused(
                f"The backup lacks {len(lost):,} of the stored files. Check DATA_DIR and its volume."
            )
