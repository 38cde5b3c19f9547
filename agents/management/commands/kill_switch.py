from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from agents.runner.kill_switch import set_kill_switch
from policies.models import KillSwitch
from support.commands import DatabaseCommand, operator_name


class Command(DatabaseCommand):
    help = "Stops the AI at once, lets it run again, or says which is the case."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("position", choices=["on", "off", "status"])
        parser.add_argument("--reason", default="", help="Recorded, and shown to staff.")

    def handle(self, *, position: str, reason: str, **options: Any) -> None:
        if position != "status":
            set_kill_switch(on=position == "on", reason=reason, by=operator_name())
        switch = KillSwitch.current()
        self.stdout.write("on" if KillSwitch.stops_the_ai() else "off")
        if settings.HELPDESK_AGENT_KILL_SWITCH:
            self.stdout.write("HELPDESK_AGENT_KILL_SWITCH is set. Unset it and restart to let the AI run.")
        if switch.flipped_at:
            why = f": {switch.reason}" if switch.reason else "."
            self.stdout.write(
                f"Last flipped at {switch.flipped_at:%Y-%m-%d %H:%M} UTC by {switch.flipped_by}{why}"
            )
