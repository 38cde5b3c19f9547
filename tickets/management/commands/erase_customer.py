from argparse import ArgumentParser
from typing import Any

from support.commands import DatabaseCommand
from support.errors import Refused
from tickets.records.addresses import customer_named
from tickets.records.erasing import erase_customer


class Command(DatabaseCommand):
    help = "Erases one customer and everything about them, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("customer", help="Their email address or number.")
        parser.add_argument("--yes", action="store_true", help="Without it, only says what would be erased.")

    def handle(self, *, customer: str, yes: bool, **options: Any) -> None:
        user = customer_named(customer)
        if not yes:
            raise Refused(
                f"This would erase {user.email} for good. Tickets: {user.tickets.count()}. Add --yes."
            )
        erasure = erase_customer(customer=user, actor=None)
        self.stdout.write(f"Erased customer {erasure.customer_number}. Tickets: {erasure.tickets}.")
