import mimetypes

import nh3
from django.conf import settings
from django.core.mail import EmailMessage, EmailMultiAlternatives
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from support.languages import active, speaking
from support.models import Product
from support.prepared import prepared
from tickets import extensions
from tickets.mail import threads
from tickets.mail.links import rating_url, solved_url
from tickets.models import Attachment, Channel, Follower, Message, OutgoingMail, Party, Ticket

ATTACHED_BYTES = 15 * 1024 * 1024  # a third more once encoded, and many servers take no more than 25 MB
# Exchange's way of asking for no absence notice.
AUTOMATIC = {"Auto-Submitted": "auto-generated", "X-Auto-Response-Suppress": "OOF, AutoReply"}
# On each tag, since many mail programs drop a stylesheet.
CELL = {"style": "border: 1px solid #d9d9d9; padding: 4px 8px"}
STYLES = {
    "table": {"style": "border-collapse: collapse"},
    "th": CELL,
    "td": CELL,
    "pre": {"style": "white-space: pre-wrap"},
}


def compose(mail: OutgoingMail) -> EmailMessage:
    if mail.follower:
        with speaking(mail.follower.language_of_news):
            return _issue_news(mail.follower)
    if mail.message:
        with speaking(mail.message.ticket.language):
            return _reply(mail.message)
    return EmailMessage(
        " ".join(mail.subject.split()), mail.body, to=[mail.recipient.email], headers=AUTOMATIC
    )


def fullest_text(message: Message, language: str) -> str:
    """Renders a message's mail with every optional line, since we cannot know which ones it went out with."""
    links = dict.fromkeys(["solved_url", "rating_url"], settings.SITE_URL)
    context = {"message": message, "takes_replies": True, "too_large": _split_by_size(message)[1], **links}
    context["is_strangers_word"] = message.ticket.channel == Channel.WIDGET
    context["citations"] = [
        each | {"help_url": settings.SITE_URL, "folds_title": folds}
        for folds in ([False] if language == settings.LANGUAGE_CODE else [False, True])
        for each in message.citations
    ]
    with speaking(language):
        return render_to_string("mail/reply.txt", context)


def _issue_news(follower: Follower) -> EmailMessage:
    """Tells a follower how an issue ended. The mail holds only the public title, and none if withdrawn."""
    product = follower.issue.product
    name = f"follower-{follower.pk}.{follower.created_at:%Y%m%d%H%M%S%f}"
    context = {"follower": follower, "product": product, "url": settings.SITE_URL + reverse("portal:new")}
    sender = _sender(product)
    return EmailMessage(
        subject=_news_subject(follower),
        body=render_to_string("mail/news.txt", context),
        from_email=sender,
        reply_to=[sender] if sender else [],
        to=[follower.customer.email],
        headers={"Message-ID": threads.header_id(name), "Content-Language": active(), **AUTOMATIC},
    )


def _news_subject(follower: Follower) -> str:
    subjects: dict[str, str] = {
        Follower.News.RESOLVED: _("Resolved: %(title)s"),
        Follower.News.CLOSED: _("Closed: %(title)s"),
        Follower.News.WITHDRAWN: _("Withdrawn: %(title)s"),
    }
    return subjects[follower.news] % {"title": follower.title or _("an issue that you follow")}


def _reply(message: Message) -> EmailMessage:
    ticket = message.ticket
    headers = threads.headers_for(message) | {"Content-Language": active()}
    if message.author_role != Party.STAFF:
        headers |= AUTOMATIC | {"Auto-Submitted": "auto-replied"}
    sender, was_mailed = _sender(ticket.product), ticket.channel == Channel.MAIL
    attached, too_large = _split_by_size(message)
    context = {
        "message": message,
        "solved_url": solved_url(ticket, message) if message.offers_solution else "",
        "rating_url": rating_url(ticket) if ticket.is_finished else "",
        "takes_replies": bool(sender) or was_mailed,
        "too_large": too_large,
        "citations": extensions.source_links(ticket)(message.citations),
        "is_strangers_word": ticket.is_strangers_word,
    }
    email = EmailMultiAlternatives(
        subject=f"{'Re: ' if was_mailed else ''}[#{ticket.pk}] {_subject(ticket)}",
        body=render_to_string("mail/reply.txt", context),
        from_email=sender,
        reply_to=[sender] if sender else [],
        to=[ticket.requester.email],
        headers=headers,
    )
    email.attach_alternative(
        render_to_string("mail/reply.html", context | {"html": _html(message)}), "text/html"
    )
    for attachment in attached:
        with attachment.file.open() as file:
            email.attach(attachment.name, file.read(), _content_type(attachment))
    return email


def _subject(ticket: Ticket) -> str:
    """A stranger could otherwise have us mail a line of their choice to any address."""
    if ticket.is_strangers_word:
        return _("Your request about %(product)s") % {"product": " ".join(ticket.product.name.split())}
    return ticket.subject


def _html(message: Message) -> SafeString:
    """A mail has no address of its own, so a link within the site needs the site's."""
    html = nh3.clean(
        message.as_html(),
        url_relative=("rewrite_with_base", settings.SITE_URL),
        set_tag_attribute_values=STYLES,
    )
    return mark_safe(html)


def _sender(product: Product) -> str | None:
    mailbox = getattr(product, "mailbox", None)
    return mailbox.sender if mailbox else None


def _split_by_size(message: Message) -> tuple[list[Attachment], list[Attachment]]:
    """Splits the attachments into those that go with the mail and those that are left to the portal."""
    attached, too_large, room = [], [], ATTACHED_BYTES
    for attachment in _attachments(message.pk):
        if attachment.size <= room:
            attached.append(attachment)
            room -= attachment.size
        else:
            too_large.append(attachment)
    return attached, too_large


@prepared
def _attachments(message_id: int) -> QuerySet[Attachment]:
    return Attachment.objects.filter(message=message_id)


def _content_type(attachment: Attachment) -> str:
    """Any other type goes as plain bytes, which no mail program rewrites or shows as a page."""
    guess = mimetypes.guess_type(attachment.name)[0]
    is_safe = guess in ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
    return guess if guess and is_safe else "application/octet-stream"
