"""How another app adds to the desk, which never imports it.

The app sets `desk_extension` on its AppConfig to an `Extension`, in `ready()`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.apps import apps
from django.db.models import QuerySet, Subquery
from django.utils.translation import gettext

from support.errors import Refused
from support.models import User
from tickets.models import Channel, Ticket

LinkSources = Callable[[Sequence[Mapping[str, str]]], Sequence[Mapping[str, Any]]]

# Any code may add to these two, with or without an Extension.
# The names of buttons that reply to the customer. Like Send, they are refused if the thread has moved on.
replying: set[str] = set()
# Each function returns one part of a customer's export.
customer_data: dict[str, Callable[[User], Any]] = {}


@dataclass(frozen=True, kw_only=True)
class Extension:
    """Every default adds nothing. A subquery or queryset here refers to the ticket as OuterRef("pk")."""

    # A page's {% slot "name" %} renders name.html from this template folder, if it is there.
    slot_folder: str = ""
    # A button's value is `name:argument`. Its function must check that the user may press it.
    buttons: Mapping[str, Callable[[Ticket, User, str], object]] = field(default_factory=dict)
    # These buttons return text for the reply box.
    insert_buttons: Mapping[str, Callable[[Ticket, User, str], str]] = field(default_factory=dict)
    # These are given the reply that is being written, which stays in its box.
    reply_box_buttons: Mapping[str, Callable[[Ticket, User, str], object]] = field(default_factory=dict)
    # These send that reply as Send does, and return the translation that the customer gets in its place.
    translating_buttons: Mapping[str, Callable[[Ticket, User, str], str]] = field(default_factory=dict)
    # The queue with this key has a page of its own, at this URL name.
    queue_pages: Mapping[str, str] = field(default_factory=dict)
    # These are read with the ticket, so that its page's slots need no query for them.
    annotations: Mapping[str, Subquery] = field(default_factory=dict)
    # The desk redraws a ticket's page when the number of rows in one of these changes.
    watched_rows: Sequence[QuerySet[Any]] = ()
    # While one of these has a row, the ticket waits for us, so its customer is not reminded.
    waiting_on_us: Sequence[QuerySet[Any]] = ()
    # Until the `due_at` of a row of one of these, the customer need do nothing. Silence counts from then.
    pauses: Sequence[QuerySet[Any]] = ()
    # Each returns rows, with `created_at`, that count toward the write limit of the customer with this id.
    customer_writes: Sequence[Callable[[int], QuerySet[Any]]] = ()
    # Each describes a choice that the ticket's customer has yet to make, for the portal and the API.
    pending_choices: Sequence[Callable[[Ticket], dict[str, Any] | None]] = ()
    # This says whether the customer has asked for a person in words, rather than with the button.
    asked_for_a_person: Callable[[Ticket], bool] = lambda ticket: False
    # This is asked once for each stranger's ticket that the app would work. If it is false, staff get it.
    serves: Callable[[User], bool] = lambda stranger: True
    # If this is true, a reply leaves the resolved ticket as it is, with `has_unread_reply` set. The app hears
    # of it through `customer_wrote`, and must then call `reopen` or `accept_thanks`.
    reads_replies: Callable[[Ticket], bool] = lambda ticket: False
    # This gets the locked ticket on "That solved it", with the id of the message that the button was beside.
    # If it returns True, it has taken the customer's word, and the ticket stays open.
    takes_solved: Callable[[Ticket, Channel, int | None], bool] = lambda ticket, channel, message_id: False
    # Its function adds to each citation of an article: `help_path` and `help_url` if the article is public,
    # the `language` that it is in if that is known, and `is_foreign` if that is not the ticket's.
    # With `folds_title`, a page or a mail names the source in words of our own, which are translated.
    source_links: Callable[[Ticket], LinkSources] | None = None


def installed() -> list[Extension]:
    return [app.desk_extension for app in apps.get_app_configs() if hasattr(app, "desk_extension")]


def annotations() -> dict[str, Subquery]:
    return {name: value for each in installed() for name, value in each.annotations.items()}


def insert_buttons() -> dict[str, Callable[[Ticket, User, str], str]]:
    return {name: insert for each in installed() for name, insert in each.insert_buttons.items()}


def reply_box_buttons() -> dict[str, Callable[[Ticket, User, str], object]]:
    return {name: press for each in installed() for name, press in each.reply_box_buttons.items()}


def translating_buttons() -> dict[str, Callable[[Ticket, User, str], str]]:
    return {name: translate for each in installed() for name, translate in each.translating_buttons.items()}


def source_links(ticket: Ticket) -> LinkSources:
    return next((each.source_links(ticket) for each in installed() if each.source_links), list)


def press(value: str, *, ticket: Ticket, actor: User) -> None:
    name, _, argument = value.partition(":")
    extension = next((each for each in installed() if name in each.buttons), None)
    if extension is None:
        raise Refused(gettext("That is not something you can do to a ticket."))
    extension.buttons[name](ticket, actor, argument)


def pending_choice(ticket: Ticket) -> dict[str, Any] | None:
    """Merges the choices, so that none hides another. Where two have the same field, the first wins."""
    choices = [describe(ticket) or {} for each in installed() for describe in each.pending_choices]
    return {name: value for choice in reversed(choices) for name, value in choice.items()} or None
