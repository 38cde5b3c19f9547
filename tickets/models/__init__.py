# ruff: noqa: F401
from tickets.models.attachments import Attachment
from tickets.models.digests import Announcement, Subscription
from tickets.models.erasures import Erasure
from tickets.models.events import CLOSED_IN_SILENCE, Event
from tickets.models.following import Follower, IssueOffer
from tickets.models.idempotency import IdempotencyKey
from tickets.models.inbox import IncomingMail, Mailbox, Poll
from tickets.models.messages import Message
from tickets.models.outbox import OutgoingMail
from tickets.models.ratings import Rating, RatingRequest
from tickets.models.search import SearchEntry
from tickets.models.strangers import AddressCode, Tally
from tickets.models.teamwork import QueuedHandBack, SavedReply, Tag, Viewer
from tickets.models.tickets import (
    KNOWN_ISSUES,
    STRANGERS_WORDS,
    UNFINISHED,
    Channel,
    Handler,
    HandoffReason,
    Party,
    Priority,
    Status,
    Ticket,
)
from tickets.models.unsent import UnsentFile, UnsentForm
