import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from support import limits
from support.commands import DatabaseCommand
from support.errors import Refused
from support.models import Product
from tickets.mail import inbox
from tickets.models import IncomingMail


class Command(DatabaseCommand):
    help = "Takes one raw mail from a file or standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--product", required=True, metavar="SLUG")
        parser.add_argument("file", nargs="?", default="-")

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Exception as error:
            if isinstance(error.__cause__, Refused):
                raise
            # After any other status a mail server returns the mail to its sender, rather than try again.
            raise CommandError(str(error), returncode=os.EX_TEMPFAIL) from error

    def handle(self, *, product: str, file: str, **options: Any) -> None:
        found = Product.objects.filter(slug=product).first()
        if found is None:
            raise Refused(f"No product has the slug “{product}”.")
        mail, is_new = inbox.receive(product=found, raw=_read(file))
        if not is_new:
            self.stdout.write("This mail has come before, so nothing was added.")
        elif mail.state == IncomingMail.State.TAKEN:
            self.stdout.write(f"Taken in on ticket #{mail.ticket_id}.")
        else:
            where = "Held for staff" if mail.state == IncomingMail.State.HELD else "Set aside"
            self.stdout.write(f"{where}. {mail.cause}")


def _read(file: str) -> bytes:
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            raw = source.read(limits.MAIL_BYTES + 1)
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}.") from error
    if len(raw) > limits.MAIL_BYTES:
        raise Refused(inbox.TOO_LARGE)
    if not raw.strip():
        raise Refused("The mail is empty.")
    return raw
