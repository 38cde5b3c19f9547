from tickets.models import care, inbox, teamwork  # noqa: F401
from tickets.models.attachments import Attachment
from tickets.models.erasures import Erasure
from tickets.models.following import Follower, IssueOffer
from tickets.models.outbox import OutgoingMail
from tickets.models.search import SearchEntry
from tickets.models.tickets import (
    KNOWN_ISSUES,
    UNFINISHED,
    Channel,
    Event,
    Handler,
    HandoffReason,
    IdempotencyKey,
    Message,
    Party,
    Priority,
    Status,
    Ticket,
)

__all__ = [
    "KNOWN_ISSUES",
    "UNFINISHED",
    "Attachment",
    "Channel",
    "Erasure",
    "Event",
    "Follower",
    "Handler",
    "HandoffReason",
    "IdempotencyKey",
    "IssueOffer",
    "Message",
    "OutgoingMail",
    "Party",
    "Priority",
    "SearchEntry",
    "Status",
    "Ticket",
]
