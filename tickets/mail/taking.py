"""Makes a message of a person's mail: a reply, a new ticket, or history."""

from django.db.models import Q

from support.errors import Refused
from support.limits import shorten
from support.models import Role, User
from tickets import access, actions, notices
from tickets.actions.history import import_mail
from tickets.mail import relays, robots, threads
from tickets.mail.content import content_of
from tickets.mail.earlier import earlier_messages
from tickets.mail.reading import Letter
from tickets.models import Channel, HandoffReason, IncomingMail, Message, Ticket

NAME_CHARACTERS = 150


class Intake:
    """Takes in one mail in two steps, either of which raises `Refused` if the mail is to be held."""

    def __init__(self, mail: IncomingMail, letter: Letter) -> None:
        """Reads the mail. Folding a quote takes time, so the caller holds no lock yet."""
        own = relays.own_addresses()
        if not letter.sender:
            raise Refused("Its From header does not hold exactly one valid address.")
        if letter.sender in own:
            raise Refused("It comes from the desk's own address, so an answer would come straight back.")
        if not mail.decided_by and (cause := robots.why_doubtful(letter, own_addresses=own)):
            raise Refused(cause)
        if len(letter.recipients) > 1:  # a single one is the desk, by whatever alias
            others = [address for address in letter.recipients if address not in {*own, letter.sender}]
            mail.also_to = shorten(", ".join(others), 300)

        self.mail, self.letter = mail, letter
        self.ticket, names_our_mail = threads.find(letter, mail.product)
        self.content = content_of(letter, earlier_messages(letter, self.ticket))
        if not mail.is_history:
            actions.prepare_to_open(self.content.subject, self.content.body)
        # This is true if the sender has seen mail that we sent to their address.
        self.answers_our_mail = names_our_mail and not letter.is_relayed

    def save(self) -> None:
        """Writes the message. The sender writes as a customer, whatever their role: From proves nothing."""
        mail, letter, ticket = self.mail, self.letter, self.ticket
        mail.state, mail.cause = IncomingMail.State.TAKEN, ""
        if ticket and (copy := _copy_on(ticket, mail)):
            mail.ticket = copy.ticket
            return
        sender = User.objects.for_email(letter.sender)
        if not sender.is_active:
            raise Refused("Its sender's account is switched off.")
        if sender.on_team and letter.references and not ticket and not mail.decided_by:
            raise Refused(
                "It is a reply from a staff address. Staff answer in the desk, since From can be forged."
            )

        if mail.is_history:
            message = import_mail(
                actor=sender,
                product=mail.product,
                written_at=mail.received_at,
                answers=ticket,
                **vars(self.content),
            )
        elif ticket:
            message = self._reply(ticket, sender)
        else:
            message = self._open(sender)
        mail.message, mail.ticket = message, message.ticket
        if letter.sender_name and not sender.name and (self.answers_our_mail or not sender.last_login):
            _name_if_nameless(sender, letter.sender_name[:NAME_CHARACTERS])

    def _reply(self, ticket: Ticket, sender: User) -> Message:
        self.mail.likeness = robots.reply_likeness(self.content.body)
        if not self.mail.decided_by and robots.repeats_itself(self.mail, ticket):
            raise Refused(f"It says what two earlier mails on #{ticket.pk} said, as an auto-responder would.")
        seen = threads.last_seen(self.letter.references, ticket) if self.answers_our_mail else None
        message = actions.write_as_customer(
            ticket=ticket,
            actor=sender,
            body=self.content.body,
            quoted=self.content.quoted,
            files=self.content.files,
            channel=Channel.MAIL,
            answers_our_mail=self.answers_our_mail,
            seen_at=seen.created_at if seen else None,
        )
        if message.ticket != ticket:
            _acknowledge(message)
        return message

    def _open(self, sender: User) -> Message:
        self.mail.likeness = robots.likeness(self.letter, self.content.body)
        may_be_a_loop = not self.mail.decided_by and robots.may_be_a_loop(self.mail)
        ticket = actions.open_ticket(
            actor=sender,
            product=self.mail.product,
            channel=Channel.MAIL,
            for_staff=HandoffReason.MAIL_LOOP if may_be_a_loop else None,
            **vars(self.content),
        )
        message = ticket.messages.earliest("id")
        if not may_be_a_loop:
            _acknowledge(message)
        return message


def _copy_on(ticket: Ticket, mail: IncomingMail) -> IncomingMail | None:
    """Each product gets its own copy of a mail that names several, but a ticket needs the reply only once."""
    actions.lock(ticket)  # or two copies that arrive together would both find nothing
    taken = IncomingMail.objects.filter(fingerprint=mail.fingerprint, state=IncomingMail.State.TAKEN)
    return taken.filter(Q(ticket=ticket) | Q(ticket__follows=ticket)).first()


def _acknowledge(first: Message) -> None:
    """Says that the mail has arrived, unless the AI is about to answer or has said that it will not."""
    ticket = first.ticket
    if not ticket.is_with_ai and not access.public_messages(ticket).exclude(pk=first.pk).exists():
        actions.post_notice(ticket=ticket, body=notices.RECEIVED())


def _name_if_nameless(sender: User, name: str) -> None:
    """Anyone can send a mail from any address, so it renames nobody and names nobody on the team."""
    nameless = User.objects.select_for_update(no_key=True).filter(pk=sender.pk, role=Role.CUSTOMER, name="")
    # An address as a name would pass for another customer wherever the desk shows names.
    if "@" not in name and (customer := nameless.first()):
        customer.name, customer.name_is_from_mail = name, True
        customer.save(update_fields=["name", "name_is_from_mail"])
