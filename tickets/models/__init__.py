from tickets.models.attachments import Attachment
from tickets.models.digests import Announcement, Subscription
from tickets.models.erasures import Erasure
from tickets.models.following import Follower, IssueOffer
from tickets.models.inbox import IncomingMail, Mailbox, Poll
from tickets.models.outbox import OutgoingMail
from tickets.models.ratings import Rating, RatingRequest
from tickets.models.search import SearchEntry
from tickets.models.teamwork import SavedReply, Tag, Viewer
from tickets.models.tickets import (
    CLOSED_IN_SILENCE,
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
    "CLOSED_IN_SILENCE",
    "KNOWN_ISSUES",
    "UNFINISHED",
    "Announcement",
    "Attachment",
    "Channel",
    "Erasure",
    "Event",
    "Follower",
    "Handler",
    "HandoffReason",
    "IdempotencyKey",
    "IncomingMail",
    "IssueOffer",
    "Mailbox",
    "Message",
    "OutgoingMail",
    "Party",
    "Poll",
    "Priority",
    "Rating",
    "RatingRequest",
    "SavedReply",
    "SearchEntry",
    "Status",
    "Subscription",
    "Tag",
    "Ticket",
    "Viewer",
]
