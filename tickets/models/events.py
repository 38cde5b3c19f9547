from django.db import models
from django.db.models import Q
from django.utils import timezone

from support.models import User
from tickets.models.tickets import Party, Ticket


class Event(models.Model):
    """One line of a ticket's timeline. Written under the ticket's lock, so ids follow the order of events."""

    class Kind(models.TextChoices):
        OPENED = "opened", "opened the ticket"
        CUSTOMER_WROTE = "customer_wrote", "wrote"
        REPLIED = "replied", "replied"
        NOTED = "noted", "added a note"
        ASSIGNED = "assigned", "assigned it to"
        PRIORITISED = "prioritised", "set the priority to"
        LANGUAGE_SET = "language_set", "set the language to"
        HANDED_OFF = "handed_off", "passed it to staff"
        HANDED_BACK = "handed_back", "handed it to the AI"
        DRAFT_ASKED = "draft_asked", "asked the AI to draft a reply"
        DRAFT_DISCARDED = "draft_discarded", "discarded the AI's draft"
        MARKED = "marked", "marked the diagnosis"
        UNMARKED = "unmarked", "took the mark off the diagnosis"
        ARTICLE_ASKED = "article_asked", "asked the AI to draft an article"
        GAP_DISMISSED = "gap_dismissed", "dismissed it from the knowledge gaps"
        GAP_RESTORED = "gap_restored", "restored it to the knowledge gaps"
        APPROVAL_ASKED = "approval_asked", "asked staff to approve"
        APPROVED = "approved", "approved"
        REJECTED = "rejected", "refused"
        WITHDRAWN = "withdrawn", "withdrew its request for"
        ADDRESS_LEFT = "address_left", "took it from a stranger in the widget, who only typed the address"
        IDENTITY_CONFIRMED = "identity_confirmed", "signed in, which confirms who they are"
        IDENTITY_DOUBTED = "identity_doubted", "asks for a new sign-in: anyone could have sent this mail"
        PUBLISHED = "published", "published it as the known issue"
        UNPUBLISHED = "unpublished", "withdrew the known issue"
        LINKED = "linked", "linked it to the known issue"
        LINK_DECLINED = "link_declined", "said that it is not the known issue"
        UNLINKED = "unlinked", "unlinked it from the known issue"
        RESOLVED = "resolved", "resolved it"
        CLOSED = "closed", "closed it"
        REOPENED = "reopened", "reopened it"
        THANKS_DISMISSED = "thanks_dismissed", "dismissed the reply as thanks"
        THANKS_READ = "thanks_read", "read the reply as thanks, and left the ticket as it was"
        THANKS_CLOSED = "thanks_closed", "closed it, as it was only thanks"
        SPAM = "spam", "marked it as spam"
        NOT_SPAM = "not_spam", "took it out of spam"
        FOLLOWED_UP = "followed_up", "followed it up in"
        TAGGED = "tagged", "added the tag"
        UNTAGGED = "untagged", "removed the tag"
        REMINDED = "reminded", "reminded the customer"
        RATED = "rated", "rated the help"
        RESENT = "resent", "sent a mail again"
        MAIL_DISMISSED = "mail_dismissed", "dismissed the warning about an undelivered mail"
        BOUNCED = "bounced", "could not deliver a mail:"

    ticket = models.ForeignKey(Ticket, on_delete=models.CASCADE, related_name="events", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    actor = models.ForeignKey(User, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    actor_role = models.CharField(max_length=10, choices=Party)
    detail = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["ticket", "id"], name="event_timeline")]

    def __str__(self) -> str:
        return (
            f"{self.actor or self.get_actor_role_display()} {self.get_kind_display()} {self.detail}".strip()
        )


# A filter for tickets. Nothing else closes one in the desk's own name, and a closed ticket stays closed.
CLOSED_IN_SILENCE = Q(events__kind=Event.Kind.CLOSED, events__actor_role=Party.SYSTEM)
