"""What another app adds to a ticket's pages. The AI side does, and the desk cannot import it."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet, Subquery

from support.errors import Refused
from support.models import User
from tickets.models import Ticket

Button = Callable[[Ticket, User, str], None]

_buttons: dict[str, Button] = {}
inserts: dict[str, Callable[[Ticket, User, str], str]] = {}  # buttons that give text for the reply box
watched: list[QuerySet[Any]] = []
facts: dict[str, Subquery] = {}  # read with the ticket, for its pages' templates
customer_data: dict[str, Callable[[User], Any]] = {}  # each gives one part of a customer's export
writes: list[Callable[[User], QuerySet[Any]]] = []  # rows, with created_at, that count toward the write rate


def add_button(name: str, button: Button) -> None:
    """For a button whose value is `name:argument`. It checks for itself who may press it."""
    _buttons[name] = button


def press(value: str, *, ticket: Ticket, actor: User) -> None:
    name, _, argument = value.partition(":")
    if name not in _buttons:
        raise Refused("That is not something you can do to a ticket.")
    _buttons[name](ticket, actor, argument)


def insert(value: str, draft: dict[str, str], *, ticket: Ticket, actor: User) -> dict[str, str]:
    """The reply box, with a button's text after whatever was typed."""
    name, _, argument = value.partition(":")
    typed = draft["body"].replace("\r\n", "\n").strip()
    if typed and draft["mode"] == "note":  # or the note would become part of a reply
        raise Refused("Add or clear the note that you are writing first.")
    text = inserts[name](ticket, actor, argument)
    return draft | {"body": typed if text in typed else f"{typed}\n\n{text}".strip(), "mode": "reply"}


def watch(*rows: QuerySet[Any]) -> None:
    """The desk's page of the ticket OuterRef("pk") is redrawn when the number of any of these changes."""
    watched.extend(rows)
