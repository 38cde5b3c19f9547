"""What our code, and not the model, says in a chat or in answer to Ask."""

from django.utils.translation import gettext_lazy as _

from support.markdown import escape
from support.notices import NoticeKind, as_written

# These answer Ask, or come before an answer.
NO_ANSWER = NoticeKind("no_answer", _("I could not find an answer to that in our articles."))
NOT_AVAILABLE = NoticeKind("not_available", _("The assistant cannot answer just now, but our team can."))
NEEDS_ACCOUNT = NoticeKind(
    "needs_account", _("I cannot see your account from here. On a ticket, we can look into this for you.")
)
NOT_SURE = NoticeKind("not_sure", _("*I am not sure that this answers your question.*"))
FROM_THE_WEB = NoticeKind("from_the_web", _("This draws on pages from the web, not on our own articles."))

# The customer sees one of these while the agent works.
READING = NoticeKind("reading_articles", _("Reading our articles"))
SEARCHING_AGAIN = NoticeKind("searching_again", _("Searching our articles in other words"))
PREPARING_WEB_SEARCH = NoticeKind("preparing_web_search", _("Preparing a web search"))
SEARCHING_THE_WEB = NoticeKind("searching_the_web", _("Searching the web"))
CHECKING_ISSUES = NoticeKind("checking_issues", _("Checking known issues and your open tickets"))
CLARIFYING = NoticeKind("clarifying", _("Working out what to ask"))
CLASSIFYING = NoticeKind("classifying", _("Working out who should see this"))
CHECKING_ANSWER = NoticeKind("checking_answer", _("Checking an answer against its sources"))
DRAFTING = NoticeKind("drafting", _("Drafting your ticket"))
PREPARING_DRAFT = NoticeKind("preparing_draft", _("Getting the draft ready for you"))
ENDING = NoticeKind("ending_chat", _("Ending the chat"))

# The chat waits for an answer to one of these.
SAME_AS_TICKET = NoticeKind(
    "same_as_ticket", _("You have an open ticket about “%(title)s”. Is this the same problem?"), title=escape
)
SAME_AS_ISSUE = NoticeKind(
    "same_as_issue", _("We are already working on “%(title)s”. Is this the same problem?"), title=escape
)
MAY_I_SEARCH = NoticeKind(
    "may_i_search",
    # Translators: Keep the backticks, which stop the query from becoming a link.
    _("May I search the web for `%(query)s`? Nothing else from this chat goes with it."),
    query=as_written,
)
REVIEW_DRAFT = NoticeKind(
    "review_draft",
    _("Here is a draft of your ticket. Change anything you like; nothing is sent until you confirm."),
)
GAVE_UP = NoticeKind(
    "gave_up",
    _(
        "I can't take this further, but our team can. "
        "Here is a draft of your ticket. Change anything you like; nothing is sent until you confirm."
    ),
)
DRAFT_FOR_ACCOUNT = NoticeKind(
    "draft_for_account",
    _(
        "I cannot see your account from here. On a ticket, we can look into this for you. "
        "Here is a draft of your ticket. Change anything you like; nothing is sent until you confirm."
    ),
)
LEAVE_AN_ADDRESS = NoticeKind(
    "leave_an_address",
    _(
        "Send us this ticket with your address, and we will write when it is resolved. "
        "Here is a draft of your ticket. Change anything you like; nothing is sent until you confirm."
    ),
)

# These are recorded as the customer's words when they press a button.
PRESSED_HELPED = NoticeKind("pressed_helped", _("That solved it."))
PRESSED_NOT_HELPED = NoticeKind("pressed_not_helped", _("That did not help."))
PRESSED_SEARCH = NoticeKind("pressed_search", _("Yes, search the web."))
PRESSED_NO_SEARCH = NoticeKind("pressed_no_search", _("No, do not search the web."))
PRESSED_SAME = NoticeKind("pressed_same", _("Yes, that is my problem."))
# Translators: "Mine" is the customer's problem.
PRESSED_DIFFERENT = NoticeKind("pressed_different", _("No, mine is different."))
# Translators: "It" is the draft of a ticket.
PRESSED_DISCARD = NoticeKind("pressed_discard", _("Do not send it."))

# The ticket that was offered cannot take the chat after all.
ISSUE_GONE = NoticeKind("issue_gone", _("That issue has since been resolved or withdrawn."))
TICKET_RESOLVED = NoticeKind("ticket_resolved", _("Your ticket #%(number)d has since been resolved."))
TICKET_CLOSED = NoticeKind("ticket_closed", _("Your ticket #%(number)d has since been closed."))
NOT_ADDED = NoticeKind("not_added", _("I could not add this to your ticket #%(number)d just now."))

# The chat ends with one of these.
GLAD_IT_HELPED = NoticeKind("glad_it_helped", _("Glad that it helped."))
FILED = NoticeKind("filed", _("Your ticket is #%(number)d."))
ADDED_TO_TICKET = NoticeKind("added_to_ticket", _("I have added this to your ticket #%(number)d."))
FOLLOWING_ISSUE = NoticeKind("following_issue", _("We will email you as soon as it is resolved."))
DISCARDED = NoticeKind("draft_discarded", _("No ticket was opened."))
ENDED_BY_CUSTOMER = NoticeKind("ended_by_customer", _("You ended this chat. No ticket was opened."))
ENDED_BY_AGENT = NoticeKind(
    "ended_by_agent", _("I have ended this chat, and no ticket was opened. You can open one at any time.")
)
EXPIRED = NoticeKind("chat_expired", _("This chat has expired. No ticket was opened."))
SWITCHED_OFF = NoticeKind(
    "switched_off", _("The assistant has been switched off. You can still open a ticket.")
)
