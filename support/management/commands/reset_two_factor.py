from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from support.actions import reset_two_factor
from support.commands import DatabaseCommand
from support.models import User


class Command(DatabaseCommand):
    help = "Removes a user's authenticator app and recovery codes, and signs them out everywhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *, email: str, **options: Any) -> None:
        user = User.objects.filter(email=email.strip().lower()).first()
        if user is None:
            raise CommandError(f"No user has the address {email!r}.")
        reset_two_factor(user=user, actor=None)
        self.stdout.write(f"{user.email} can sign in without an app, and set up a new one.")
