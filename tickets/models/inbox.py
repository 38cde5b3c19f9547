from datetime import datetime, timedelta
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from simple_history.models import HistoricalRecords

from support import credentials
from support.leases import LeasedModel, LeasedQuerySet
from support.models import Product, User
from tickets.models.messages import Message
from tickets.models.tickets import Ticket

CREDENTIAL = RegexValidator(credentials.MAIL.pattern, credentials.MAIL.bad_name)
ONE_LINE = RegexValidator(r"[\x00-\x1f\x7f\x85\u2028\u2029]", "Keep this to one line.", inverse_match=True)
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# Raise it when a release changes the fingerprint that a mail gets, so that copies of stored mail stay known.
FINGERPRINT_VERSION = 2


def a_month_ago() -> datetime:
    return timezone.now() - timedelta(days=30)


class Mailbox(models.Model):
    """A product's support address: its mail goes out from here, and is fetched from here."""

    class Security(models.TextChoices):
        TLS = "tls", "TLS"
        STARTTLS = "starttls", "STARTTLS"
        NONE = "none", "None: for a server on this machine"

    product = models.OneToOneField(Product, on_delete=models.CASCADE, related_name="mailbox")
    address = models.EmailField(unique=True, help_text="Customers write to it, and replies come from it.")
    sender_name = models.CharField(
        max_length=100, blank=True, validators=[ONE_LINE], help_text="Such as “Sync Support”."
    )
    enabled = models.BooleanField("fetch mail", default=True, help_text="Untick to pause. Nothing is missed.")
    host = models.CharField(
        "IMAP server",
        max_length=253,
        blank=True,
        validators=[ONE_LINE],
        help_text="Leave it empty if your mail server pipes each mail to ingest_mail.",
    )
    port = models.PositiveIntegerField(default=993, validators=[MaxValueValidator(65535)])
    security = models.CharField(max_length=10, choices=Security, default=Security.TLS)
    username = models.CharField(
        max_length=254, blank=True, validators=[ONE_LINE], help_text="If it is not the address."
    )
    credential = models.CharField(
        max_length=100,
        blank=True,
        validators=[CREDENTIAL],
        help_text="The environment variable that holds the password, such as MAIL_SECRET_SYNC.",
    )
    folder = models.CharField(max_length=200, default="INBOX", validators=[ONE_LINE])
    read_since = models.DateTimeField(
        "take mail received since",
        default=a_month_ago,
        help_text="Older mail is left alone. What is there before the first connection goes to staff as "
        "history: the AI does not answer it, and nobody is mailed.",
    )
    history = HistoricalRecords()

    class Meta:
        verbose_name_plural = "mailboxes"

    def __str__(self) -> str:
        return self.address

    def clean(self) -> None:
        self.address = self.address.lower()
        if self.host and not self.credential:
            raise ValidationError({"credential": "Name the variable that holds the password."})
        if self.host and self.security == self.Security.NONE and self.host not in THIS_MACHINE:
            raise ValidationError({"security": "The password would cross the network unencrypted."})

    @property
    def sender(self) -> str:
        name = self.sender_name.replace("\\", "\\\\").replace('"', '\\"')
        return f'"{name}" <{self.address}>' if name else self.address


class PollQuerySet(LeasedQuerySet["Poll"]):
    def failing(self) -> "PollQuerySet":
        return self.filter(mailbox__enabled=True).exclude(error="")


class Poll(LeasedModel):
    """How far a mailbox has been read. It is a row of its own, so that saving in Admin cannot undo it."""

    LEASE = timedelta(minutes=5)  # renewed with each mail

    mailbox = models.OneToOneField(Mailbox, on_delete=models.CASCADE, primary_key=True, related_name="poll")
    due_at = models.DateTimeField(default=timezone.now)
    numbering = models.TextField(blank=True, help_text="The folder and UIDVALIDITY that last_uid counts in.")
    last_uid = models.PositiveBigIntegerField(default=0)
    connected_at = models.DateTimeField(null=True, help_text="When the folder was first opened.")
    last_history_uid = models.PositiveBigIntegerField(default=0, help_text="The newest mail at that time.")
    caught_up_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=300, blank=True)

    objects = PollQuerySet.as_manager()  # type: ignore[misc]

    def __str__(self) -> str:
        return f"Poll of mailbox {self.pk}"


def stored_name(instance: models.Model, filename: str) -> str:
    name = uuid4().hex
    return f"mail/{name[:2]}/{name}"


class IncomingMail(models.Model):
    """Each mail as it arrived, and what became of it."""

    class State(models.TextChoices):
        HELD = "held"
        TAKEN = "taken", "Taken in"
        AUTOMATIC = "automatic"
        BOUNCE = "bounce"
        DISMISSED = "dismissed"

    product = models.ForeignKey(Product, on_delete=models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=64, help_text="The same for each copy of a mail.")
    fingerprint_version = models.PositiveSmallIntegerField(default=FINGERPRINT_VERSION)
    raw = models.FileField(upload_to=stored_name)
    is_whole = models.BooleanField(default=True, help_text="Of a mail over the limit, only the headers.")
    is_history = models.BooleanField(default=False, help_text="It came before the mailbox was connected.")
    sender = models.CharField(max_length=254, blank=True, db_index=True)
    also_to = models.CharField(max_length=300, blank=True, help_text="Its other recipients.")
    subject = models.CharField(max_length=200, blank=True)
    header_id = models.CharField("Message-ID", max_length=255, blank=True, db_index=True)
    likeness = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="The same for mails that say the same."
    )
    received_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    cause = models.CharField(max_length=300, blank=True)
    decided_by = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")
    # Not CASCADE: without this row, the next copy of the mail would be taken in again.
    message = models.OneToOneField(Message, on_delete=models.SET_NULL, null=True, related_name="source")
    ticket = models.ForeignKey(Ticket, on_delete=models.SET_NULL, null=True, related_name="+")
    bounced_address = models.CharField(max_length=254, blank=True, db_index=True)

    class Meta:
        verbose_name_plural = "incoming mail"
        indexes = [models.Index(fields=["state", "-id"], name="incoming_mail_by_state")]
        constraints = [
            models.UniqueConstraint(fields=["fingerprint", "product"], name="one_copy_for_a_product")
        ]

    def __str__(self) -> str:
        return f"Incoming mail {self.pk}"

    @property
    def may_be_retried(self) -> bool:
        returns_our_mail = self.state == self.State.BOUNCE and self.ticket_id
        return self.is_whole and self.state != self.State.TAKEN and not returns_our_mail
