from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.utils.translation import to_locale

NOT_OUR_WORDS = [".*", "data", "dist", "docs", "tests"]


class Command(BaseCommand):
    help = "Brings each language's catalogue up to date with the source, and compiles it. Needs GNU gettext."
    requires_system_checks = []

    def handle(self, *args: Any, verbosity: int, **options: Any) -> None:
        if not Path("templates").is_dir():
            raise CommandError("Run this in the root folder of a checkout.")
        locales = [to_locale(tag) for tag, _ in settings.LANGUAGES if tag != settings.LANGUAGE_CODE]
        shared = {"locale": locales, "ignore_patterns": NOT_OUR_WORDS, "verbosity": verbosity}
        # Line numbers would change every catalogue with every commit.
        call_command("makemessages", add_location="file", no_obsolete=True, no_wrap=True, **shared)
        call_command("compilemessages", **shared)
