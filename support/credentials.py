"""Secrets that Admin names and the environment holds."""

import os
import re
from dataclasses import dataclass

MASK = "[credential]"


class Unusable(ValueError):
    pass


@dataclass(frozen=True)
class Kind:
    # The prefix keeps Admin from sending any other setting, such as SECRET_KEY, to a server of its choice.
    prefix: str

    @property
    def pattern(self) -> str:
        return rf"\A{self.prefix}[A-Za-z0-9_]+\Z"

    @property
    def bad_name(self) -> str:
        return f"A credential is the name of an environment variable that starts with {self.prefix}."

    def name_error(self, name: str) -> str | None:
        return None if re.match(self.pattern, name) else self.bad_name

    def read(self, name: str) -> str:
        if error := self.name_error(name):
            raise Unusable(error)
        secret = os.environ.get(name, "").strip()
        if not secret:
            raise Unusable(f"The variable {name} is not set.")
        if not (secret.isascii() and secret.isprintable()):
            raise Unusable(f"The variable {name} holds characters other than printable ASCII.")
        return secret

    def status(self, name: str) -> str:
        """Tells an admin whether this process can read the secret."""
        if not name:
            return "None is sent."
        try:
            self.read(name)
        except Unusable as error:
            return str(error)
        return f"The variable {name} is set."


TOOL = Kind("TOOL_SECRET_")
MAIL = Kind("MAIL_SECRET_")
WIDGET = Kind("WIDGET_SECRET_")
