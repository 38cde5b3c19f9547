from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from support import languages, limits
from support.errors import Refused
from support.models import Category, Product, User
from tickets import access, signals
from tickets.actions.core import add_message, check_write_rate, clean_body, record
from tickets.attachments.storing import Files, atomic_with_files
from tickets.models import Channel, Event, Handler, HandoffReason, Party, Ticket
from tickets.strangers import quotas
from tickets.strangers.addresses import take_address


@atomic_with_files()
def open_ticket(
    *,
    actor: User,
    product: Product,
    subject: str,
    body: str,
    channel: Channel,
    category: Category | None = None,
    quoted: str = "",
    files: Files = (),
    caller_email: str | None = None,
    email: str = "",
    follows: Ticket | None = None,
    for_staff: HandoffReason | None = None,
    language: str = "",
) -> Ticket:
    """The AI gets the ticket first, unless staff open it for a caller or `for_staff` gives a reason.

    A stranger gives an `email`, and the ticket is opened for that address, unconfirmed.
    `language` is a hint, such as the page's or the chat's. It counts if the text does not show a language.
    """
    subject, body = _clean_subject(subject), clean_body(body, files)
    if category and category.product_id != product.pk:
        raise Refused(
            _("“%(name)s” is not a category of %(product)s.") % {"name": category.name, "product": product}
        )
    requester = author = actor
    if caller_email:
        access.require_team(actor)
        requester, for_staff = User.objects.for_email(caller_email), HandoffReason.OPENED_BY_STAFF
    else:
        # One at a time for each customer, or parallel requests would all slip under the daily limits.
        User.objects.select_for_update(no_key=True).get(pk=actor.pk)
        check_write_rate(actor)
    # A follow-up repeats its ticket's subject, so that of a stranger's ticket is no more confirmed than it.
    left_by = follows.left_by if follows and follows.is_strangers_word else None
    if actor.is_stranger:
        quotas.take_room_for(files, stranger=actor)
        requester, for_staff = take_address(stranger=actor, typed=email, product=product, for_staff=for_staff)
        author, left_by = requester, actor

    ticket = Ticket.objects.create(
        product=product,
        category=category,
        requester=requester,
        identity_confirmed=not (caller_email or left_by or channel == Channel.MAIL),
        left_by=left_by,
        channel=channel,
        subject=subject,
        language=_language(subject, body, hint=language or (follows.language if follows else "")),
        follows=follows,
        handler=Handler.HUMAN if for_staff else Handler.AI,
        handoff_reason=for_staff or "",
    )
    add_message(ticket, body, author=author, role=Party.CUSTOMER, files=files, quoted=quoted)
    role = Party.STAFF if caller_email else Party.CUSTOMER
    # A stranger's event has no actor, or it would count as a write by the address's owner.
    record(ticket, Event.Kind.OPENED, actor=None if actor.is_stranger else actor, role=role)
    if actor.is_stranger:
        record(ticket, Event.Kind.ADDRESS_LEFT, actor=None, role=Party.SYSTEM, detail=requester.email)
    if for_staff and not caller_email:
        record(ticket, Event.Kind.HANDED_OFF, actor=None, role=Party.SYSTEM, detail=f"({for_staff.label})")
    signals.opened.send(Ticket, ticket=ticket, actor=actor)
    return ticket


def prepare_to_open(subject: str, body: str) -> None:
    """Does the slow part of opening a ticket. Call it before the transaction."""
    _language(subject, body, hint="")


def _clean_subject(subject: str) -> str:
    name = pgettext("a form's field", "subject")
    return " ".join(limits.clean_text(subject, name=name, limit=limits.SUBJECT_CHARACTERS).split())


def _language(subject: str, body: str, *, hint: str) -> str:
    """The body decides before the subject, which is often an error message or another ticket's."""
    return languages.choose(body, f"{subject}\n{body}", hint=hint)
