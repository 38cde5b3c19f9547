"""A ticket's messages as parts/message.html shows them, in the desk and in the portal."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from support import languages
from support.models import User
from support.prepared import prepared
from support.templatetags.text import time_tag
from tickets import extensions
from tickets.models import Attachment, Message, Party, Ticket

Bubble = dict[str, Any]  # plain values: a template is slow to call a model's methods, a hundred times over


def bubbles(
    ticket: Ticket, messages: Iterable[Message], *, customer_name: str, staff_name: Callable[[User], str]
) -> Iterator[Bubble]:
    """The caller supplies the names, because a customer is never shown a staff address."""
    files, zone = defaultdict(list), timezone.get_current_timezone()
    language = languages.active()  # The page's: English in the desk, and the ticket's in the portal.
    not_people: dict[str, tuple[str, str, str]] = {
        Party.AI: (_("Assistant"), pgettext("short for artificial intelligence", "AI"), "ai"),
        Party.SYSTEM: (_("Automatic notice"), "i", "plain"),
    }
    with_links = extensions.source_links(ticket)
    for attachment in _attachments(ticket.pk):
        files[attachment.message_id].append(attachment)
    for message in messages:
        role, writer = message.author_role, staff_name(message.author) if message.author else ""
        if role == Party.STAFF:
            name, initial, tone = writer, writer[:1].upper(), "warning" if message.internal else "success"
        elif role == Party.CUSTOMER:
            name, initial, tone = customer_name, str(ticket.requester)[:1].upper(), "plain"
        else:
            name, initial, tone = not_people[role]
        is_dictated = role == Party.CUSTOMER and message.author_id != ticket.requester_id
        yield {
            "id": str(message.pk),
            "role": role,
            "name": name,
            "initial": initial,
            "tone": tone,
            "written_down_by": writer if is_dictated else "",
            "is_note": message.internal,
            "time": time_tag(message.created_at.astimezone(zone), language),
            "html": message.as_html(language),
            "verbatim": message.verbatim,
            "quoted": message.quoted,
            "files": files[message.pk],
            "citations": with_links(message.citations),
        }


@prepared
def _attachments(ticket_id: int) -> QuerySet[Attachment]:
    return Attachment.objects.filter(message__ticket=ticket_id).order_by("id")
