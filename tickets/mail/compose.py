from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.urls import reverse

from tickets.mail.links import solved_url
from tickets.models import Follower, Message, OutgoingMail, Party


def compose(mail: OutgoingMail) -> EmailMessage:
    if mail.follower:
        return _news(mail.follower)
    if mail.message:
        return _reply(mail.message)
    return EmailMessage(
        mail.subject, mail.body, to=[mail.recipient.email], headers={"Auto-Submitted": "auto-generated"}
    )


def _news(follower: Follower) -> EmailMessage:
    """Of the issue's ticket it holds the public title alone, and not even that once it is withdrawn."""
    product = follower.issue.product
    name = f"follower-{follower.pk}.{follower.created_at:%Y%m%d%H%M%S%f}"
    context = {"follower": follower, "product": product, "url": settings.SITE_URL + reverse("portal:new")}
    return EmailMessage(
        subject=f"{follower.get_news_display()}: {follower.title or 'an issue that you follow'}",
        body=render_to_string("mail/news.txt", context),
        to=[follower.customer.email],
        headers={
            "Message-ID": f"<{name}@{urlsplit(settings.SITE_URL).hostname}>",
            "Auto-Submitted": "auto-generated",
        },
    )


def _reply(message: Message) -> EmailMessage:
    ticket = message.ticket
    host = urlsplit(settings.SITE_URL).hostname
    # The opening time keeps ids apart from those of an earlier installation on the same host.
    thread = f"ticket-{ticket.pk}.{ticket.created_at:%Y%m%d%H%M%S%f}"
    headers = {"Message-ID": f"<message-{message.pk}.{thread}@{host}>", "References": f"<{thread}@{host}>"}
    if message.author_role != Party.STAFF:
        headers["Auto-Submitted"] = "auto-replied"
    context = {"message": message, "solved_url": solved_url(ticket) if message.offers_solution else ""}
    return EmailMessage(
        subject=f"[#{ticket.pk}] {ticket.subject}",
        body=render_to_string("mail/reply.txt", context),
        to=[ticket.requester.email],
        headers=headers,
    )
