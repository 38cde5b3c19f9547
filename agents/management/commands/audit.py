from typing import Any

from django.core.management import CommandError

from agents.audit import GUARANTEES, Guarantee, snapshot
from support.commands import DatabaseCommand


class Command(DatabaseCommand):
    help = "Checks the stored history against the guarantees, and lists the rows that break one."

    def handle(self, **options: Any) -> None:
        with snapshot():
            kept = [self.report(guarantee) for guarantee in GUARANTEES]
        if not all(kept):
            raise CommandError(f"Broken guarantees: {kept.count(False)} of {len(kept)}.")

    def report(self, guarantee: Guarantee) -> bool:
        checked, is_kept = 0, True
        for violations in guarantee.check():
            checked += 1
            if violations and is_kept:
                is_kept = False
                self.stdout.write(f"BROKEN  {guarantee.text}")
            for violation in violations:
                self.stdout.write(f"        {violation}")
        if is_kept:
            self.stdout.write(f"ok      {guarantee.text} ({checked:,} checked)")
        return is_kept
