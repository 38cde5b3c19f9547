"""One customer's data, as a zip to hand to them. Every field is named here, so no new one slips in."""

import json
import shutil
from collections.abc import Iterable
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models.fields.files import FieldFile
from django.urls import reverse
from django.utils import timezone

from support.errors import Unavailable
from support.models import User
from tickets import access, extensions
from tickets.models import Follower, Message, Party, Ticket
from tickets.records.addresses import mail_from


def fields_of(row: object, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}


def each_with(rows: Iterable[object], names: str) -> list[dict[str, Any]]:
    return [fields_of(row, names) for row in rows]


def write(customer: User, target: IO[bytes]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        tickets = access.own_tickets(customer).select_related("rating").order_by("id")
        data = {
            "exported_at": timezone.now(),
            "account": _account(customer),
            "tickets": [_ticket(ticket, archive) for ticket in tickets],
            "mail": _mail(customer, archive),
            "unsent": _unsent(customer, archive),
            "followed_issues": _followed_issues(customer),
            **{name: read(customer) for name, read in extensions.customer_data.items()},
        }
        archive.writestr("data.json", json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2))


def _account(customer: User) -> dict[str, Any]:
    return fields_of(customer, "id email name is_active created_at last_login") | {
        "history": each_with(customer.history.reverse(), "email name is_active history_date"),
        "api_tokens": each_with(customer.api_tokens.all(), "hint created_at"),
    }


def _ticket(ticket: Ticket, archive: ZipFile) -> dict[str, Any]:
    messages = access.public_messages(ticket).select_related("author").prefetch_related("attachments")
    return fields_of(ticket, "id subject status resolved_by channel created_at") | {
        "product": ticket.product.name,
        "category": ticket.category and ticket.category.name,
        "rating": fields_of(ticket.rating, "score comment rated_at") if hasattr(ticket, "rating") else None,
        "messages": [_message(message, archive) for message in messages],
        "actions": each_with(
            ticket.events.filter(actor=ticket.requester_id, actor_role=Party.CUSTOMER),
            "kind detail created_at",
        ),
    }


def _message(message: Message, archive: ZipFile) -> dict[str, Any]:
    folder = f"tickets/{message.ticket_id}"
    return fields_of(message, "id author_role body parts verbatim quoted citations created_at") | {
        "author_name": message.author and message.author.name,
        "files": [
            _add_file(archive, each.file, f"{folder}/{each.pk}-{each.name}")
            for each in message.attachments.all()
        ],
    }


def _mail(customer: User, archive: ZipFile) -> list[dict[str, Any]]:
    """Exports each mail that they sent, as it arrived, whether or not it became a message."""
    return [
        fields_of(mail, "subject received_at") | {"file": _add_file(archive, mail.raw, f"mail/{mail.pk}.eml")}
        for mail in mail_from(customer).order_by("id")
    ]


def _unsent(customer: User, archive: ZipFile) -> list[dict[str, Any]]:
    """Leaves out what they typed in the desk, if they were once on the team."""
    forms = customer.unsent_forms.exclude(page__startswith=reverse("desk:queue")).order_by("id")
    return [
        fields_of(form, "page fields updated_at")
        | {
            "files": [
                _add_file(archive, each.file, f"unsent/{each.pk}-{each.name}") for each in form.kept_files
            ]
        }
        for form in forms
    ]


def _followed_issues(customer: User) -> list[dict[str, Any]]:
    """An issue is another customer's ticket, so only the title that staff published is exported."""
    return [
        fields_of(follower, "news language created_at")
        | {"title": follower.title or follower.issue.public_title}
        for follower in Follower.objects.filter(customer=customer).select_related("issue").order_by("id")
    ]


def _add_file(archive: ZipFile, file: FieldFile, path: str) -> str:
    try:
        with file.open("rb") as source, archive.open(path, "w") as target:
            shutil.copyfileobj(source, target)
    except OSError as error:
        raise Unavailable(
            f"“{path}” could not be copied from the storage, so nothing was exported."
        ) from error
    return path
