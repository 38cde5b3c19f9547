"""What the desk itself tells a customer on their ticket."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from support.markdown import escape
from support.notices import NoticeKind

RECEIVED = NoticeKind("received", _("We have your message, and a member of our team will reply."))
TAKEN_OVER = NoticeKind("taken_over", _("A member of our team has taken over and will reply here."))
RESOLVED_BY_STAFF = NoticeKind(
    "resolved_by_staff", _("Our team has marked this as resolved. If you still need help, just reply.")
)
CLOSED_MEANWHILE = NoticeKind(
    "closed_meanwhile",
    _(
        "This ticket was closed just after your last message. "
        "If you still need help, reply, and we will take it up on a new ticket."
    ),
)

# The customer has stopped answering.
REMINDER = NoticeKind(
    "reminder",
    _("We have not heard from you since our last message. Do you still need help? If so, just reply."),
)
REMINDER_BEFORE_CLOSING = NoticeKind(
    "reminder_before_closing",
    ngettext_lazy(
        "We have not heard from you since our last message. Do you still need help? If so, just reply. "
        "Otherwise we will close this ticket in %(days)d day.",
        "We have not heard from you since our last message. Do you still need help? If so, just reply. "
        "Otherwise we will close this ticket in %(days)d days.",
        "days",
    ),
)
CLOSED_FOR_SILENCE = NoticeKind(
    "closed_for_silence",
    _("We have closed this ticket, as we did not hear back. If you still need help, just reply."),
)

# These are about known issues. Staff wrote the title, so an address in it may be a link.
ISSUE_OFFERED = NoticeKind(
    "issue_offered",
    _(
        "This may be an issue that we are working on: “%(title)s”. "
        "If so, say so on the ticket's page, and we will write when it is resolved."
    ),
    title=escape,
)
ISSUE_LINKED = NoticeKind(
    "issue_linked", _("We are working on “%(title)s”, and will write when it is resolved."), title=escape
)
ISSUE_RESOLVED = NoticeKind(
    "issue_resolved",
    _("“%(title)s” is now resolved. If you still have the problem, reply here."),
    title=escape,
)
ISSUE_CLOSED = NoticeKind(
    "issue_closed", _("“%(title)s” is now closed. If you still have the problem, reply here."), title=escape
)
ISSUE_WITHDRAWN = NoticeKind(
    "issue_withdrawn",
    _("This is no longer listed as a known issue, so we will treat your ticket on its own."),
)
ISSUE_KEPT_OPEN = NoticeKind(
    "issue_kept_open",
    _(
        "Thank you. This is a known issue, so our team keeps the ticket open until it is solved for "
        "everyone. You need do nothing more."
    ),
)
