"""What another app adds to a ticket's pages. The AI side does, and the desk cannot import it."""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, QuerySet

from support.errors import Refused
from support.models import User
from tickets.models import Ticket

Button = Callable[[Ticket, User, str], None]

_buttons: dict[str, Button] = {}
watched: list[QuerySet[Any]] = []
facts: dict[str, Exists] = {}  # read with the ticket, for its pages' templates


def add_button(name: str, button: Button) -> None:
    """For a button whose value is `name:argument`. It checks for itself who may press it."""
    _buttons[name] = button


def press(value: str, *, ticket: Ticket, actor: User) -> None:
    name, _, argument = value.partition(":")
    if name not in _buttons:
        raise Refused("That is not something you can do to a ticket.")
    _buttons[name](ticket, actor, argument)


def watch(*rows: QuerySet[Any]) -> None:
    """The desk's page of the ticket OuterRef("pk") is redrawn when the number of any of these changes."""
    watched.extend(rows)
