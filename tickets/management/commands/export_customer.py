from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from support.commands import DatabaseCommand
from support.errors import Refused
from tickets.records import archive
from tickets.records.addresses import customer_named


class Command(DatabaseCommand):
    help = "Writes one customer's data as a zip that can be handed to them. It overwrites nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("customer", help="Their email address or number.")
        parser.add_argument("file", type=Path)

    def handle(self, *, customer: str, file: Path, **options: Any) -> None:
        user = customer_named(customer)
        try:
            file.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise Refused(f"{file} cannot be written: {error.strerror}.") from error
        try:
            with file.open("wb") as target:
                archive.write(user, target)
        except BaseException:
            file.unlink()  # half an archive would pass for the whole
            raise
        self.stdout.write(f"Wrote the data of {user.email} to {file}.")
